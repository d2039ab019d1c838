"""Describes the answer of each command for people: a published report goes in, and blocks come out."""
