"""Stored records: one current schema for each format, and its migrations."""
