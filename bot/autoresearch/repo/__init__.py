"""Reads git objects: changes, files and symbols."""
