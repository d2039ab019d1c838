"""Fuzzes the readers with atheris. Run `python -m tests.tools.fuzz TARGET`; without a target, it lists them."""
