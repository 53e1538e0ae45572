"""Slash commands, from a comment to its reply."""
