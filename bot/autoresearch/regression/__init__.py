"""regression: runs the project's own tests on both sides of a change, and says STABLE or UNSTABLE."""
