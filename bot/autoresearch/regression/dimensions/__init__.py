"""The dimensions other than test results. Each measures both sides, and returns a Dimension."""
