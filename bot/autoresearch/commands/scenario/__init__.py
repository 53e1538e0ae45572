"""scenario: edge cases over twelve dimensions, until no new ones come."""
