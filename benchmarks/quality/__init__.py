"""Measures reviews against labelled pull requests."""
