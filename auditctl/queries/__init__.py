"""The questions that can be asked of evidence of any kind. Each is one function, and none knows a format."""
