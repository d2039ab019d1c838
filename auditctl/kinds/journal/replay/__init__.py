"""From records to the history of a run: its calls, effects, token ledger, links and ending."""
