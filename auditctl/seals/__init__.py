"""Seals: signed, dated records of files and their verdicts, as in-toto Statements in DSSE envelopes."""
