"""fix: mends one error at a time, and keeps only what is shown to help."""
