"""What the signed documents of causal-continuity-engine share: their JSON, their types and their signatures."""
