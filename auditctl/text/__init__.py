"""Text for people: wording, quotations from evidence, and the finding and masking of secrets."""
