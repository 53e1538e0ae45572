"""The predict panel and the red team. Each returns candidate findings."""
