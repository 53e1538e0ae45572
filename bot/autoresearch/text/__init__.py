"""Decoding, masking and escaping."""
