"""Takes personal data, as well as secrets, out of what we write. It adds and removes no line."""

import re
from ipaddress import IPv4Address
from typing import Any

from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import clip

_EMAIL = re.compile(r"(?<![\w.+%-])[+-]?+(\w[\w.+%-]{0,63}+)@((?:[A-Za-z0-9-]{1,63}+\.){1,8}+([a-z]{2,6}))\b")
_URL_USER = re.compile(r"://[^\s/]*\Z")
_MAIL_DOMAINS = {"com", "org", "net", "edu", "gov", "info", "dev", "app", "biz", "xyz", "cloud", "email"}
_PHONE = re.compile(r"(?<![\w.-])(?:\+\d{1,3}[ -])?(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4}(?![\w-]|\.\d)")
_ADDRESS = re.compile(r"(?<![\w.])(?<!==)(?<!ersion )(?<!ersion\W\W)(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d|/\d)")


def _mask_email(found: re.Match[str]) -> str:
    user, domain, ending = found.groups()
    in_url = _URL_USER.search(found.string, max(found.start() - 140, 0), found.start())
    if (
        in_url
        or user == "git"
        or domain.startswith("example.")
        or not (len(ending) == 2 or ending in _MAIL_DOMAINS)
    ):
        return found[0]
    return "[REDACTED_EMAIL]"


def _mask_address(found: re.Match[str]) -> str:
    try:
        address = IPv4Address(found[0])
    except ValueError:
        return found[0]
    names_no_host = (
        address.is_unspecified or address.is_loopback or address.is_link_local or address.is_reserved
    )
    return found[0] if names_no_host else "[REDACTED_IP]"


def mask_addresses(text: str) -> str:
    """For predict's report files. Elsewhere a host's address is often the very point of a finding."""
    return _ADDRESS.sub(_mask_address, text)


def redact(text: str) -> str:
    """For everything that we write: secrets, email addresses and phone numbers."""
    return _PHONE.sub("[REDACTED_PHONE]", _EMAIL.sub(_mask_email, mask_secrets(text)))


def redact_and_clip(text: str, length: int = 1500) -> str:
    """A model's words as we keep them. Redaction comes first, since a clipped secret would not match."""
    return clip(redact(text.encode(errors="replace").decode()).strip(), length)


def redact_data(value: Any) -> Any:
    """For JSON that untrusted code wrote: every string is redacted, and kept short."""
    if isinstance(value, dict):
        return {redact_data(key): redact_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(redact_data, value))
    return clip(redact(value), 2000) if isinstance(value, str) else value
