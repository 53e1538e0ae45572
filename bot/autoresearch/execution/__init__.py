"""Runs a repository's own commands, within limits or in a sandbox, and reads what its tests report."""
