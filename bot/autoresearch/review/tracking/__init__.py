"""The only code that matches findings, drops them or changes their status."""
