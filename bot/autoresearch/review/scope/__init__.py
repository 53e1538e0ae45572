"""Decides what is new, and packs it into batches within the budget."""
