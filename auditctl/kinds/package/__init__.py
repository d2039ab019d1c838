"""OpenAI4S Session packages: the archive, its manifest, its documents, then what went wrong in the session."""
