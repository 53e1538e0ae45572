"""Reads a pull request, and turns a wanted state into the fewest writes."""
