"""Reads shell commands with tree-sitter's Bash grammar, and matches them against the entries of a policy."""
