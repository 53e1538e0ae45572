"""Credentials in any commit of a change."""
