"""From paths to a report: search, recognise, check, and the findings that span files."""
