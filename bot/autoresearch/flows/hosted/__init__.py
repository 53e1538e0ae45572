"""The App's jobs."""
