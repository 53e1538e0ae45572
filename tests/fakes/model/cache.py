"""The prompt cache: exact prefixes, written at marks and found by looking back from them."""

import json
import math
import time
from dataclasses import dataclass

from tests.fakes.model.request import blocks_of, fingerprint, unmarked

MIN_TOKENS = 1024
LOOKBACK_BLOCKS = 20
LIFETIME_SECONDS = 300


@dataclass(frozen=True)
class Boundary:
    """The end of a block."""

    prefix: str
    tokens: int
    marked: bool


class PromptCache:
    def __init__(self):
        self._expiry = {}

    def bill(self, body):
        """The request's input counts, and the prefixes to `keep` once its response has begun."""
        boundaries = list(_boundaries(body))
        marks = [
            at for at, boundary in enumerate(boundaries) if boundary.marked and boundary.tokens >= MIN_TOKENS
        ]
        reachable = [found for at in marks for found in boundaries[max(0, at - LOOKBACK_BLOCKS) : at + 1]]
        hits = [found for found in reachable if self._expiry.get(found.prefix, 0) > time.monotonic()]
        read = max((hit.tokens for hit in hits), default=0)
        cached = boundaries[marks[-1]].tokens if marks else 0
        counts = {
            "input_tokens": boundaries[-1].tokens - cached,
            "cache_creation_input_tokens": cached - read,
            "cache_read_input_tokens": read,
        }
        return counts, [boundaries[at].prefix for at in marks] + [hit.prefix for hit in hits]

    def keep(self, prefixes):
        self._expiry.update(dict.fromkeys(prefixes, time.monotonic() + LIFETIME_SECONDS))


def _boundaries(body):
    config = body.get("output_config", {})
    schema = [config["format"]["schema"]] if "format" in config else []
    parts = [(None, block) for block in [*body.get("tools", []), *schema, *blocks_of(body.get("system", []))]]
    # Changing either of these loses the messages, but not what comes before them.
    steering = (body.get("tool_choice", {"type": "auto"}), config.get("effort"))
    parts += [
        ((turn["role"], steering), block) for turn in body["messages"] for block in blocks_of(turn["content"])
    ]
    prefix, size = body["model"], 0
    for number, (scope, block) in enumerate(parts, start=1):
        [plain] = unmarked([block])
        prefix = fingerprint(prefix, scope, plain)
        size += len(
            (plain["text"] if plain.get("type") == "text" else json.dumps(plain, ensure_ascii=False)).encode()
        )
        marked = "cache_control" in block or ("cache_control" in body and number == len(parts))
        yield Boundary(prefix, math.ceil(size / 4), marked)
