"""Runs and calls as people read them. Apart from the charts, these are made from a published report."""
