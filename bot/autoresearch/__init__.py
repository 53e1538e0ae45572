"""Autoresearch. Every Python module here is internal; docs/architecture.md lists what is public."""
