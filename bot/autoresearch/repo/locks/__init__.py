"""What a lock file pins: each package's version, where it comes from, and its hashes."""
