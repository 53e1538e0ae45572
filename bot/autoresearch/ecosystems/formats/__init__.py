"""The formats in which runners report their results."""
