"""The keys that the person running the command trusts. None comes from the evidence or from a file beside it."""
