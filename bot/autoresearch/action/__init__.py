"""The GitHub Action's entry point and its dealings with the runner."""
