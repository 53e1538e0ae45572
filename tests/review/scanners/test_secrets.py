"""Secrets in a change's commits. Every value is made up here, so that none stands in this file."""

import random
import string

import pytest

from autoresearch.repo.tree import Document
from autoresearch.review.scanners.secrets.additions import added_secrets


def noise(length, seed=0):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


TOKEN = "gh" + "p_" + noise(36)
LINE = f'client = connect("{TOKEN}")\n'
PASSWORD = "hunt" + "er27"
HEADER = "-----BEGIN RSA PRIV" + "ATE KEY-----"
KEY_LINES = [noise(64, seed) for seed in range(1, 5)]
KEY = "\n".join([HEADER, *KEY_LINES, HEADER.replace("BEGIN", "END"), ""])


def found(text, path="a.py"):
    return [(secret.kind.rule, secret.value) for secret in added_secrets(path, Document(text), [])]


@pytest.mark.parametrize(
    ("rule", "text", "value"),
    [
        ("github-token", 'token = "%s"', TOKEN),
        ("github-token", "%s", "github" + "_pat_" + noise(22) + "_" + noise(59)),
        ("github-token", "%s", "gh" + "s_1234_eyJ" + ".".join(noise(40, n) for n in range(3))),
        ("anthropic-key", "KEY=%s", "sk-" + "ant-api03-" + noise(95)),
        ("aws-access-key", 'id = "%s"', "AK" + "IA" + noise(16).upper()),
        ("aws-secret-key", "aws_secret_access_key = %s", noise(40)),
        ("stripe-key", "charge('%s')", "sk_" + "live_" + noise(99)),
        ("slack-token", "# %s", "xox" + "b-8213974-9182734-" + noise(24)),
        ("url-password", "postgres://app:%s@db.shop.io/a", PASSWORD),
        ("keyword", 'db_password = "%s"', PASSWORD),
        ("keyword", '{"auth_token": "%s"}', noise(20)),
        ("entropy", 'seed = "%s"', noise(60)),
    ],
)
def test_a_secret_is_found_once_and_whole(rule, text, value):
    assert found(text % value) == [(rule, value)]


def test_values_need_no_quotes_in_settings_files():
    assert found(f"DB_PASSWORD={PASSWORD}", ".env") == [("keyword", PASSWORD)]
    assert found(f"password={PASSWORD}") == []


@pytest.mark.parametrize(
    "text",
    [
        "AK" + "IAIOSFODNN7EXAMPLE",
        "gh" + "p_" + "x" * 36,
        "gh" + "p_" + string.ascii_lowercase + string.digits,
        'api_key = "your-key-here-123"',
        'password = "${DB_PASSWORD_2}"',
        'secret = "db-credentials-v2"',
        'password = "run(x1)"',
        "postgres://user:password@db.shop.io/a",
        f'if text.startswith("{HEADER}"):',
        f'"integrity": "sha512-{noise(86)}"',
    ],
)
def test_placeholders_and_references_are_not_secrets(text):
    assert found(text) == []


def test_a_secret_keeps_its_identity_when_it_is_moved_and_deleted(repo, scanned):
    code = f'{LINE}password = "{PASSWORD}"\n'
    first = scanned({"a.py": code, "again.md": TOKEN})
    assert [(hit.severity, hit.is_fact, hit.commit) for hit in first.hits] == [
        ("HIGH", True, ""),
        ("MEDIUM", True, ""),
    ]
    moved = scanned({"a.py": None, "again.md": None, "b.py": "import os\n" * 30 + code})
    assert [hit.path for hit in moved.hits] == ["b.py", "b.py"]
    deleted = scanned({"b.py": "import os\n"})
    for hit, value in zip(deleted.hits, [TOKEN, PASSWORD], strict=True):
        assert value in repo.git("show", f"{hit.commit}:{hit.path}").split("\n")[hit.line - 1]
        assert "rotate" in hit.recommendation
    for scan in (first, moved, deleted):
        assert [hit.identity for hit in scan.hits] == [hit.identity for hit in first.hits]
        assert scan.secrets == {TOKEN, PASSWORD}
        assert TOKEN not in repr(scan) and PASSWORD not in repr(scan)


def test_a_passwords_identity_does_not_depend_on_its_value(repo, scanned):
    (first,) = scanned({"a.py": f'password = "{PASSWORD}"\n'}).hits
    repo.commit({"a.py": f'password = "{PASSWORD}9"\n'}, "--amend")
    assert [hit.identity for hit in scanned().hits] == [first.identity]


def test_a_private_key_is_one_hit_and_all_of_it_is_masked(scanned):
    scan = scanned({"deploy.pem": KEY})
    assert [(hit.rule, hit.severity) for hit in scan.hits] == [("private-key", "HIGH")]
    assert scan.secrets == set(KEY_LINES)


def test_a_key_made_for_tests_does_not_block(scanned):
    assert [hit.severity for hit in scanned({"tests/server.key": KEY}).hits] == ["MEDIUM"]


def test_what_came_from_the_base_is_not_reported(repo, scanned):
    repo.commit({"other.txt": "a\n"})
    repo.on_main({"a.py": LINE, "key.pem": KEY}, then="merge")
    assert scanned({"a.py": None, "b.py": f"import os\nkey = '{TOKEN}'\n", "copy.pem": KEY}).hits == ()


def test_a_secret_that_only_a_merge_added_is_found(repo, scanned):
    repo.commit({"other.txt": "a\n"})
    repo.on_main({"b.txt": "b\n"}, then="merge")
    merge = repo.commit({"b.txt": f"b\n{LINE}"}, "--amend")
    assert [(hit.commit, hit.line) for hit in scanned({"b.txt": "b\n"}).hits] == [(merge, 2)]


def test_uncommitted_work_is_scanned(repo, scanned):
    repo.write({"a.txt": LINE.encode("utf-16")})
    assert [hit.path for hit in scanned().hits] == ["a.txt"]


def test_a_scope_has_no_history(repo, scanned):
    repo.commit({"a.py": f'password = "{PASSWORD}"\n'})
    assert [hit.rule for hit in scanned({"a.py": LINE}, scope=("*.py",)).hits] == ["github-token"]


def test_only_the_settings_hide_a_known_format(repo, scanned):
    repo.configure("paths:\n  ignore: [private/]\n")
    files = {"private/a.pem": KEY, "yarn.lock": f'{LINE}a "{noise(60, 9)}"\n'}
    assert [(hit.path, hit.rule) for hit in scanned(files).hits] == [("yarn.lock", "github-token")]


@pytest.mark.parametrize(
    "code", [LINE[:-1] + "  # pragma: allowlist secret\n", "# pragma: allowlist nextline secret\n" + LINE]
)
def test_only_a_suppression_from_the_base_is_honoured(repo, scanned, code):
    assert [hit.suppressed for hit in scanned({"a.py": code}).hits] == [True]
    repo.on_main({"a.py": code})
    assert scanned({"a.py": code.replace("client", "hub")}).hits == ()
    assert [hit.suppressed for hit in scanned({"a.py": LINE}).hits] == [False]
