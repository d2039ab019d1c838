"""agentic-security portfolio state: an export, a store, a retention log, or a backend directory."""
