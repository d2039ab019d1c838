"""An agent's own, unsigned record of a run: from Claude Code, from Codex, or as OpenTelemetry spans."""
