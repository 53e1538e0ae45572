"""A repository's settings, and the file that holds them."""
