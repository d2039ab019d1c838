"""Reads files, directories, pipes and archives under limits. Nothing else opens evidence."""
