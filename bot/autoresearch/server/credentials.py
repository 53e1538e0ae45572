"""The App's id, key and webhook secret: from the environment, or from the file that set-up saved."""

import base64
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import safer
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

from autoresearch.errors import UsageError
from autoresearch.state.credentials import Credentials
from autoresearch.text.decoding import decode_text

FILE_NAME = "credentials.json"
_ID = "AUTORESEARCH_APP_ID"
_KEY = "AUTORESEARCH_PRIVATE_KEY"
_KEY_FILE = "AUTORESEARCH_PRIVATE_KEY_FILE"
_SECRET = "AUTORESEARCH_WEBHOOK_SECRET"
# GitHub takes the client id in place of the App's id.
_APP_ID = re.compile(r"[0-9]+|Iv[\w.]+", re.ASCII)
_PEM = re.compile(r"-----BEGIN (?:RSA )?PRIVATE KEY-----(.+?)-----END", re.DOTALL)
_LINE_BREAK = re.compile(r"\\+[nr]|\\|\s")


def load_credentials(env: Mapping[str, str], data_dir: Path) -> Credentials | None:
    """None if there are none at all. The environment and the file are never mixed."""
    given = {name: value for name in (_ID, _KEY, _KEY_FILE, _SECRET) if (value := env.get(name, "").strip())}
    return _from_environment(given) if given else _from_file(data_dir / FILE_NAME)


def save_credentials(credentials: Credentials, data_dir: Path) -> None:
    """The file appears whole or not at all, and only its owner can ever read it."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with safer.open(data_dir / FILE_NAME, "w", encoding="utf-8", temp_file=True) as file:
        file.write(credentials.model_dump_json())
        # safer would give the new file the mode of the one that it replaces.
        with suppress(FileNotFoundError):
            (data_dir / FILE_NAME).chmod(0o600)
    # GitHub shows the key only once, so it must outlast a power cut.
    with (data_dir / FILE_NAME).open("rb") as saved:
        os.fsync(saved.fileno())


def _from_environment(given: Mapping[str, str]) -> Credentials:
    if _KEY in given and _KEY_FILE in given:
        raise UsageError(f"Both {_KEY} and {_KEY_FILE} are set.", "Unset one of them.")
    key_name = _KEY_FILE if _KEY_FILE in given else _KEY
    if missing := [name for name in (_ID, key_name, _SECRET) if name not in given]:
        raise UsageError(
            f"The App's credentials lack {' and '.join(missing)}.",
            f"Set {_ID}, {_KEY} (or {_KEY_FILE}) and {_SECRET}, or none of them to use saved ones.",
        )
    if not _APP_ID.fullmatch(given[_ID]):
        raise UsageError(
            f"{_ID} is not an App's id.", "Use the number beside `App ID` on the App's settings page."
        )
    key = _read_key(given[_KEY_FILE]) if _KEY_FILE in given else given[_KEY]
    return Credentials(app_id=given[_ID], private_key=_pem(key, key_name), webhook_secret=given[_SECRET])


def _read_key(path: str) -> str:
    try:
        return decode_text(Path(path).expanduser().read_bytes())
    except OSError as error:
        # The value is not shown, since it may be the key itself.
        raise UsageError(
            f"The file that {_KEY_FILE} names cannot be read ({error.strerror}).",
            "Give the path of the .pem file, and let the server's user read it.",
        ) from None


def _from_file(path: Path) -> Credentials | None:
    restore = f"Restore it, or set {_ID}, {_KEY} and {_SECRET}."
    try:
        saved = Credentials.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UsageError(
            f"{path} cannot be read ({error.strerror}).", "Let the server's user read it."
        ) from error
    except ValueError as error:
        raise UsageError(f"{path} is damaged.", restore) from error
    if not (saved.app_id and saved.webhook_secret):
        raise UsageError(f"{path} lacks the App's id or its webhook secret.", restore)
    return saved.but(private_key=_pem(saved.private_key, str(path)))


def _pem(text: str, source: str) -> str:
    """A clean PEM, though the key was quoted, put in base64, or had its line breaks escaped or lost."""
    if "-----" not in text:
        with suppress(ValueError):
            text = base64.b64decode(text).decode()
    key = None
    if found := _PEM.search(text):
        with suppress(ValueError, TypeError, UnsupportedAlgorithm):
            key = serialization.load_der_private_key(base64.b64decode(_LINE_BREAK.sub("", found[1])), None)
    if not isinstance(key, RSAPrivateKey):
        raise UsageError(
            f"{source} does not hold a whole RSA private key.",
            f"Use the whole .pem file from the App's settings page, or put its path in {_KEY_FILE}.",
        )
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()
