"""One pull request: load it, review it, and publish the result."""
