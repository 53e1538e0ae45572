"""ship's reports."""
