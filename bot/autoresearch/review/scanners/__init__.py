"""The scanners that need no key. They report what a change introduced, and take no orders from it."""
