"""From bytes to records: lines, their form, the hash chain and the signatures."""
