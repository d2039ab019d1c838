"""The types that all other parts share: the report, rules, findings, views and errors."""
