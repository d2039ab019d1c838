"""Signed Session Capsules of causal-continuity-engine: validation, then the challenge."""
