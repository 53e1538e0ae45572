"""security's arguments and reports."""
