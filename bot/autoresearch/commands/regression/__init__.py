"""regression's reports."""
