"""Exploring until nothing new is found, as scenario, probe and improve do."""
