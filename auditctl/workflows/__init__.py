"""The work of the commands that belong to one kind, such as `journal tree`. Each is one function."""
