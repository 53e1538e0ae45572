"""Reads a results table, and says how the run went. It asks no model."""
