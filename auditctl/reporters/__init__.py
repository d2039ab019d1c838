"""Turns a report into text, a file a format. Text from evidence passes through `inert` in every one."""
