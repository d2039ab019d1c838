"""The kinds of evidence: a folder a family, imported only when one is met. `registry` lists them."""
