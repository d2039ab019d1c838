"""Signed findings of agentic-security, each in a file of its own."""
