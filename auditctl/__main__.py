"""Lets the command run as `python -m auditctl`."""

from auditctl.cli.main import main

main()
