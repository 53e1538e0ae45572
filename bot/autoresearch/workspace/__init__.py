"""Checkouts in which the project's code runs, edits to them, and what may be edited."""
