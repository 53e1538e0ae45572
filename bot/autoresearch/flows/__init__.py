"""Whole jobs, shared by every entry point: they join commands, git and GitHub."""
