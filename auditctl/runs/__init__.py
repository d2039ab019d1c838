"""One model of a run and its calls, and all that is worked out from it. Nothing here knows a format."""
