"""Benchmarks on the simulators' output. They are no tests: run `python -m tests.bench.speed` or `.limits`."""
