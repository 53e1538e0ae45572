"""loop: improves a metric by changing, measuring, and keeping or reverting."""
