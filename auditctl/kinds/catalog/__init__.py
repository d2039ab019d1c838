"""vaibify agent-action catalogs, and the gate that judges the requests of an agent by them."""
