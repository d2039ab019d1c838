"""Runs work on several cores."""
