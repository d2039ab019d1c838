"""Checks that several kinds share. They take values and bytes, do no I/O and know no kind."""
