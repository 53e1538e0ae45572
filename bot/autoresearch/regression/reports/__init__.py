"""Compares the JUnit reports that a project's own CI wrote for the base and for the change."""
