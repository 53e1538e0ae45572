"""A change goes in, and a decided review comes out. Start at pipeline.py."""
