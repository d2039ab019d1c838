"""agentic-security model routing: a decision, the route that a caller was told, or a chain of receipts."""
