"""Signed continuity receipts of causal-continuity-engine: whether a project was fit to go on."""
