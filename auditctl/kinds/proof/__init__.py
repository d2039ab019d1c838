"""Signed proof envelopes of causal-continuity-engine: which verifiers ran for a claim, and how they ended."""
