"""A module for each language: how its tests are found, set up, selected and read."""
