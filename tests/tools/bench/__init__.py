"""Benchmarks on the simulators' output. They are no tests: run `python -m tests.tools.bench.speed` or `.limits`."""
