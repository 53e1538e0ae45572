"""Runs a repository's own commands, within limits or under bubblewrap."""
