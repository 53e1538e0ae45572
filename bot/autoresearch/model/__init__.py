"""Typed, cached and metered calls to a Messages API."""
