"""Slash commands: from a comment to an order, and from the order to its reply."""
