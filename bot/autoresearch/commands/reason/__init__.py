"""reason: drafts, critiques and blind votes, until one answer keeps winning."""
