"""Cost and speed, measured against the loopback fakes. Run `python -m benchmarks`."""
