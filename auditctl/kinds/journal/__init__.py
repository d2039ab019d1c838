"""A signed, hash-chained run journal of the Symbiont runtime."""
