"""Writes documentation, and checks that what it refers to exists."""
