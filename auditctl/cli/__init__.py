"""The commands. Only this package prints or exits."""

# The exit codes that are not verdicts.
USAGE = 64
INTERNAL = 70
INTERRUPTED = 130
