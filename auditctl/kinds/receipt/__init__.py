"""agentic-security oracle receipts, as callers serialise them: alone, in a run, or in a list of results."""
