"""The scanners that need no key. They report what a change introduced, and take no orders from it."""

from autoresearch.review.scanners.scanning import scan

__all__ = ["scan"]
