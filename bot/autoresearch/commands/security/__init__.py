"""security: scanners that need no key, then a threat model and four red-team personas."""
