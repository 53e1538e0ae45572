"""The command line: parses arguments, calls a flow and prints its result."""
