"""Waits for another thread or process."""

import time

PATIENCE_SECONDS = 120


def eventually(condition, explain=lambda: "", seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"It never happened. {explain()}"
        time.sleep(0.02)
    return result
