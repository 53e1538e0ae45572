"""plan: turns a goal into settings for loop, and shows that they work."""
