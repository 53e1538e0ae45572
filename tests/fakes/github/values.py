"""Ids and times, as GitHub writes them."""

import itertools
import time
from datetime import UTC, datetime

# GitHub's ids have outgrown 32 bits. One sequence for all kinds makes an id used on the wrong route a 404.
next_id = itertools.count(3_000_000_001).__next__


def timestamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def now():
    return timestamp(time.time())
