"""Pursues a goal in plain words. Every decision here is a pure function; a flow runs the hops."""
