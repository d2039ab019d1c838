"""Coverage-guided fuzzing of each reader: `python -m tests.fuzz TARGET -max_total_time=300`, with the extra `fuzz`."""
