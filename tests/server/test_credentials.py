import base64
import json
import stat
from functools import cache

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from autoresearch.errors import ExplainedError, UsageError
from autoresearch.server.credentials import FILE_NAME, load_credentials, save_credentials
from autoresearch.state.credentials import Credentials
from tests.fakes.github.app import key_pair

ID, KEY, SECRET = "AUTORESEARCH_APP_ID", "AUTORESEARCH_PRIVATE_KEY", "AUTORESEARCH_WEBHOOK_SECRET"


@cache
def expected():
    return Credentials(app_id="12", private_key=key_pair()[0], webhook_secret="a long secret")


@pytest.fixture
def env():
    return {ID: " 12\n", KEY: key_pair()[0], SECRET: "a long secret\r\n"}


def pkcs8(key):
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    ).decode()


PASTED = {
    "as downloaded": lambda key: key,
    "CRLF": lambda key: key.replace("\n", "\r\n"),
    "literal breaks": lambda key: key.replace("\n", "\\n"),
    "literal CRLF, quoted": lambda key: json.dumps(key.replace("\n", "\r\n")),
    "escaped twice": lambda key: key.replace("\n", "\\\\n"),
    "on one line": lambda key: key.replace("\n", " "),
    "indented": lambda key: key.replace("\n", "\n    "),
    "base64": lambda key: base64.encodebytes(key.encode()).decode(),
    "PKCS 8": lambda key: pkcs8(serialization.load_pem_private_key(key.encode(), None)),
}


@pytest.mark.parametrize("way", PASTED)
def test_keys_as_people_paste_them(env, tmp_path, way):
    assert load_credentials(env | {KEY: PASTED[way](env[KEY])}, tmp_path) == expected()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_in_a_file(env, tmp_path, encoding):
    (tmp_path / "app.pem").write_text(env[KEY], encoding=encoding)
    assert load_credentials(env | {KEY: "", f"{KEY}_FILE": str(tmp_path / "app.pem")}, tmp_path) == expected()


def test_faults_in_the_environment_are_named_and_show_no_key(env, tmp_path):
    save_credentials(expected(), tmp_path)
    for change, complaint in [
        ({SECRET: " "}, f"lack {SECRET}\\."),
        ({ID: "", KEY: ""}, f"lack {ID} and {KEY}\\."),
        ({ID: "my-app"}, f"{ID} is not"),
        ({KEY: env[KEY].split("\n")[0]}, f"{KEY} does not hold"),
        ({KEY: env[KEY][:300] + env[KEY][364:]}, f"{KEY} does not hold"),
        ({KEY: "/keys/äpp.pem"}, f"path in {KEY}_FILE"),
        ({KEY: pkcs8(ec.generate_private_key(ec.SECP256R1()))}, "RSA"),
        ({f"{KEY}_FILE": "app.pem"}, "Both"),
        ({KEY: "", f"{KEY}_FILE": env[KEY]}, "cannot be read"),
    ]:
        with pytest.raises(UsageError, match=complaint) as raised:
            load_credentials(env | change, tmp_path)
        assert env[KEY].split("\n")[1] not in str(raised.value)


def test_saved_credentials_are_private_and_yield_to_the_environment(env, tmp_path):
    folder = tmp_path / "data"
    assert load_credentials({ID: ""}, folder) is None
    save_credentials(expected(), folder)
    assert [stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()] == [0o600]
    assert load_credentials({}, folder) == expected()
    assert load_credentials(env | {ID: "13"}, folder).app_id == "13"
    assert repr(expected()) == "Credentials(version=1, app_id='12')"


def test_the_first_version_of_the_file_opens_and_faults_in_it_are_named(tmp_path):
    def load(text):
        (tmp_path / FILE_NAME).write_text(text)
        return load_credentials({}, tmp_path)

    saved = {"version": 1, "app_id": "12", "private_key": key_pair()[0], "webhook_secret": "a long secret"}
    assert load(json.dumps(saved | {"unknown": 1})) == expected()
    for text, complaint in [
        ("", "damaged"),
        ("[]", "damaged"),
        (json.dumps(saved | {"webhook_secret": None}), "damaged"),
        (json.dumps(saved | {"webhook_secret": ""}), "webhook secret"),
        (json.dumps(saved | {"private_key": "x"}), "RSA"),
        ('{"version": 2}', "newer"),
    ]:
        with pytest.raises(ExplainedError, match=complaint):
            load(text)
