"""Lowers the secrets that cannot be live credentials: expired, public by design, or encrypted."""

import base64
import json
import re
from datetime import UTC, datetime
from functools import cached_property
from time import time
from typing import Any

from autoresearch.repo.tree import Document
from autoresearch.review.scanners.secrets.kinds import ENTROPY, KEYWORD, WEB_TOKEN, Secret, SecretKind
from autoresearch.settings.severity import Severity

_REACH = 600
_FIREBASE_FIELD = re.compile(
    r"auth_?Domain|messaging_?Sender_?Id|\.firebaseapp\.com|:\d+:web:", re.IGNORECASE
)
_API_KEY = re.compile(r"(?<![\w-])apiKey\W{1,24}(?:[\w.]{1,64} (?:\|\||\?\?)\W{1,24})?\Z")
_FOR_BROWSERS = re.compile(
    r"(?:firebase\w{0,16}key\W{1,8}|maps\.googleapis\.com/maps/api/js\?\S{0,200}key=)\Z", re.IGNORECASE
)
_MOBILE_FIELD = re.compile(r'(?:"current_key"\s{0,8}:\s{0,8}"|<key>API_KEY</key>\s{0,40}<string>)\Z')
_MOBILE_FILES = ("google-services.json", "GoogleService-Info.plist")
# Stripe's, Mapbox's and PostHog's keys for browsers.
_PUBLISHABLE = ("pk_live_", "pk_test_", "pk.eyJ", "phc_")
_SIGNED_AT = re.compile(r"X-Amz-Date=(\d{8}T\d{6}Z)")
_SIGNED_FOR = re.compile(r"X-Amz-Expires=(\d{1,9})")
_VALID_UNTIL = re.compile(r"[?&;]se=(\d{4}-\d\d-\d\d)")
_LINK_END = re.compile(r"""[\s"'<>)]""")
_SEALED_BLOCK = re.compile(r"( *+)encryptedData:\s*")
_CIPHERTEXT = re.compile(r"[A-Za-z0-9+/]{64,}+=*")
# A sealed value starts with the length of its 4096-bit session key.
_SEALED_VALUE = re.compile(r"Ag[A-D][A-Za-z0-9+/]{250}")
_DAY = 86_400


def _claims(token: str) -> dict[str, Any]:
    try:
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    except (ValueError, IndexError, RecursionError):
        return {}
    return claims if isinstance(claims, dict) else {}


def _seconds(text: str, form: str) -> float:
    try:
        return datetime.strptime(text, form).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return float("inf")


def _is_dead_link(before: str, after: str) -> bool:
    """For the parts of a link that Amazon or Azure signed."""
    link = _LINK_END.split(before)[-1] + _LINK_END.split(after)[0]
    if before.endswith("sig=") and (until := _VALID_UNTIL.search(link)):
        return _seconds(until[1], "%Y-%m-%d") + _DAY < time()
    if not before.endswith(("X-Amz-Credential=", "X-Amz-Security-Token=")):
        return False
    signed, lasts = _SIGNED_AT.search(link), _SIGNED_FOR.search(link)
    return bool(signed and lasts and _seconds(signed[1], "%Y%m%dT%H%M%SZ") + int(lasts[1]) < time())


def _low(kind: SecretKind, name: str) -> SecretKind:
    return kind._replace(name=name, severity=Severity.LOW, in_tests=None)


class Surroundings:
    def __init__(self, path: str, document: Document) -> None:
        self._path = path
        self._document = document

    @cached_property
    def _sealed_lines(self) -> set[int]:
        numbers, indent = set(), ""
        for number, line in enumerate(self._document.lines, 1):
            if indent and (line.startswith(indent) or not line.strip()):
                numbers.add(number)
            else:
                indent = f"{block[1]} " if (block := _SEALED_BLOCK.fullmatch(line)) else ""
        return numbers

    def _is_for_clients(self, before: str, after: str) -> bool:
        in_web_settings = _API_KEY.search(before) and _FIREBASE_FIELD.search(before + after)
        in_mobile_settings = self._path.endswith(_MOBILE_FILES) and _MOBILE_FIELD.search(before)
        return bool(in_web_settings or in_mobile_settings or _FOR_BROWSERS.search(before))

    def kind_of(self, secret: Secret, start: int) -> SecretKind:
        """`start` is where its value stands in the document."""
        kind, value, text = secret.kind, secret.value, self._document.text
        end = start + len(value)
        before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
        if kind is WEB_TOKEN:
            claims = _claims(value)
            if type(expiry := claims.get("exp")) in (int, float) and 0 < (expiry or 0) < time():
                return _low(kind, "Expired JSON web token")
            if claims.get("role") == "anon" and str(claims.get("iss")).startswith("supabase"):
                return _low(kind, "Public Supabase key")
        if kind.rule == "google-api-key" and self._is_for_clients(before, after):
            return _low(kind, "Public Google API key")
        if kind is KEYWORD and value.startswith(_PUBLISHABLE):
            return _low(kind, "Publishable key")
        is_ciphertext = kind is KEYWORD and _CIPHERTEXT.fullmatch(value)
        if is_ciphertext and (_SEALED_VALUE.match(value) or secret.line in self._sealed_lines):
            return _low(kind, "Encrypted value")
        if kind is not ENTROPY and before.endswith("=") and _is_dead_link(before, after):
            return _low(kind, "Expired signed link")
        return kind
