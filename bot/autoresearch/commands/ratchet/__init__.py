"""Keep or revert: the loop of fix and loop, and what it reads and reports."""
