"""The table of programs, with a file for each family. `table` finds the row of a command."""
