"""Renderings of a review. Pure functions from results to text."""
