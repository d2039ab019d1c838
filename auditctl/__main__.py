"""Lets the command run as `python -m auditctl`."""

from __future__ import annotations

from auditctl.cli.main import main

main()
