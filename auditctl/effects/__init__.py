"""Works out what a call does from its words. Nothing here knows a run, touches the disk or runs a command."""
