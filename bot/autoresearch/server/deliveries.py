"""Checks and decodes a delivery's raw bytes."""

import hmac
import json
from typing import Any
from urllib.parse import parse_qs

# GitHub sends no event over 25 MB.
MAX_BYTES = 26 * 2**20


def is_signed(body: bytes, signature: str, secret: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode(errors="replace"))


def payload_from(body: bytes, media_type: str) -> Any:
    """Raises LookupError or ValueError for a body that holds no JSON."""
    if media_type == "application/x-www-form-urlencoded":
        return json.loads(parse_qs(body.decode())["payload"][0])
    return json.loads(body)
