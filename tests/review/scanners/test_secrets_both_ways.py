"""Secrets that are hidden must be found and masked, and what only looks like one must not block."""

import base64
import hashlib
import json
import random
import string
import textwrap
from urllib.parse import quote

import pytest

from autoresearch.repo.tree import Document
from autoresearch.review.scanners.secrets import contents
from autoresearch.review.scanners.secrets.additions import added_secrets
from autoresearch.text import masking
from autoresearch.text.masking import SECRET, mask_secrets
from autoresearch.values import digest
from tests.review.scanners.test_secrets import HEADER, KEY, KEY_LINES, LINE, TOKEN, noise
from tests.support.tokens import FORMATS, make_token

PASSWORD = "k3Jx" + "9q2Lw7"
HEX = hashlib.sha256(b"shop").hexdigest()
GOOGLE = "AI" + "za" + noise(35, 3)
AWS = "AK" + "IA" + noise(16).upper()
FOOTER = HEADER.replace("BEGIN", "END")
HOOK = "https://hooks.slack.com/trig" + f"gers/T04KQ9/7418529630741/{HEX[:32]}"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + random.Random(0).randbytes(20_000)
FILLER = "".join(f'  "package-{number}": "^1.2.{number}", {" " * 200}\n' for number in range(14_000))


def encode(text, encoding="utf-8"):
    return base64.b64encode(text.encode(encoding)).decode()


def web_token(**claims):
    parts = [base64.urlsafe_b64encode(json.dumps(part).encode()) for part in ({"alg": "HS256"}, claims)]
    return ".".join([*(part.decode().rstrip("=") for part in parts), noise(43)])


def graded(text, path="a.py"):
    return [(s.kind.rule, s.kind.severity) for s in added_secrets(path, Document(text), [])]


def placed(scan):
    return [(hit.rule, hit.path, hit.line) for hit in scan.hits]


def firebase(name):
    return f'const app = {{\n  {name}: "{GOOGLE}",\n  authDomain: "shop.firebaseapp.com",\n}};\n'


def signed_link(year):
    return f"https://b.s3.amazonaws.com/a?X-Amz-Credential={AWS}%2Fx&X-Amz-Date={year}0101T000000Z&X-Amz-Expires=300"


@pytest.mark.parametrize(
    ("rule", "around", "hidden"),
    [
        ("private-key", "kind: Secret\ndata:\n  tls.key: %s\n", encode(KEY)),
        ("private-key", "key: |\n  %s\nrun: it\n", "\n  ".join(textwrap.wrap(encode(KEY), 76))),
        ("private-key", "config: %s", encode(f"client-key-data: {encode(KEY)}\n")),
        ("github-token", '{"auth": "%s"}', encode(f"ann:{TOKEN}")),
        ("github-token", "pwsh -EncodedCommand %s", encode(f"$t = '{TOKEN}'", "utf-16-le")),
        ("github-token", 'bytes.fromhex("%s")', TOKEN.encode().hex()),
        ("github-token", '{"log": "one\\n%s"}', TOKEN),
        ("github-token", '"one\\\\t%s\\\\n"', TOKEN),
        ("github-token", '"\\u001b[31m%s"', TOKEN),
        ("github-token", "?next=a%%3D%s", TOKEN),
        ("github-token", '"%s"', TOKEN.replace("_", "\\u005f")),
        ("github-token", "<a>%s</a>", TOKEN.replace("_", "&#95;")),
        ("github-token", "%s", "gh" + "p_" + "".join(random.Random(1).choices(string.ascii_letters, k=36))),
        ("github-token", "%s", "gh" + "p_" + "a1B2" * 9),
        ("github-token", "a/" * 3000 + "%s", TOKEN),
        ("hugging-face-token", "MY_%s", "hf" + f"_{noise(34)}"),
        ("gitlab-token", "%s", "gl" + f"pat-{noise(60)}.01.1a0k3x9qz"),
        ("telegram-token", "https://api.telegram.org/bot%s/getMe", f"581937462:{noise(35)}"),
        ("slack-token", HOOK[:-32] + "%s", HEX[:32]),
        ("slack-token", HOOK[:-32].replace("/", "\\/") + "%s", HEX[:32]),
        ("keyword", '"Server=db.shop.io;User Id=app;Password=%s;Encrypt=true"', PASSWORD),
        ("keyword", '"Driver={x};Uid=app;Pwd=%s"', PASSWORD),
        ("keyword", '"host=db dbname=shop password=%s"', PASSWORD),
        ("keyword", '"jdbc:mysql://db/shop?user=app&password=%s&ssl=true"', PASSWORD),
        ("keyword", 'get("https://api.shop.io/v1?api_key=%s")', HEX),
        ("keyword", 'const key = process.env.JWT_SECRET || "%s";', HEX),
        ("keyword", 'const key =\n  process.env["JWT_SECRET"] ??\n  "%s";', HEX),
        ("keyword", 'key = os.environ.get("SECRET_KEY", "%s")', PASSWORD),
        ("keyword", 'key = os.getenv(\n    "SECRET_KEY",\n    default="%s",\n)', HEX),
        ("keyword", 'key = os.getenv("API_TOKEN") or "%s"', HEX),
        ("keyword", "run --with ${DB_PASSWORD:-%s}", PASSWORD),
        ("keyword", 'ENV.fetch("SECRET_KEY_BASE") { "%s" }', HEX),
        ("keyword", "define('DB_PASSWORD', '%s');", PASSWORD),
        ("keyword", "<server><password>%s</password></server>", PASSWORD),
        ("keyword", '<add key="ApiKey" value="%s" />', HEX),
        ("keyword", "FROM a\nENV DB_PASSWORD %s\n", PASSWORD),
        ("url-password", "postgres://app:%s@db.shop.io/a", "qTzKwBnRxe" + "LpVdHsMgYcWjfA"),
        ("url-password", "postgres://app:%s@db.shop.io/a", "p%40ss" + PASSWORD),
        ("keyword", 'password := "%s"', PASSWORD),
        ("keyword", 'var dbPassword string = "%s"', PASSWORD),
        ("keyword", 'password: str = "%s"', PASSWORD),
        ("keyword", 'password: str | None = "%s"', PASSWORD),
        ("keyword", 'password: SecretStr = SecretStr("%s")', PASSWORD),
        ("keyword", 'const API_KEY: &\'static str = "%s";', PASSWORD),
        ("keyword", '    "password = \\"%s\\"\\n",', PASSWORD),
    ],
    ids=lambda value: value[:24],
)
def test_a_hidden_secret_is_found_and_masked(rule, around, hidden):
    assert [found for found, _ in graded(around % hidden)] == [rule]
    masked = mask_secrets(around % hidden)
    assert SECRET in masked and not any(part in masked for part in hidden.split())
    assert masked.count("\n") == (around % hidden).count("\n")


@pytest.mark.parametrize("text", ["ENV TOKEN a1;./install", "<token>a1|./install</dev/null"])
def test_a_command_is_not_masked_as_a_setting(text):
    assert mask_secrets(text) == text


def test_a_key_in_an_address_is_found_and_masked():
    text = f"?key={quote(KEY)}"
    assert graded(text) == [("private-key", "HIGH")]
    assert not any(line in mask_secrets(text) for line in KEY_LINES)


@pytest.mark.parametrize(
    "text",
    [
        f"tls.crt: {encode(KEY.replace('RSA PRIVATE KEY', 'CERTIFICATE'))}",
        f"auth: {encode('ann:gh' + 'p_' + 'X' * 36)}",
        f'"image/png": "{base64.b64encode(PNG).decode()}"',
        '"Server=db;User Id=app;Password={password};"',
        '"Server=db;User Id=app;Password=${DB_PASSWORD_1};"',
        "connect(host=name, password=user2Key);",
        'key = process.env.JWT_SECRET || "";',
        'name = os.environ.get("TOKENIZER", "cl100k_base")',
        'names = ["token", "sha256sum"]',
        'sort_key: str = "column1"',
        "https://api.shop.io/items?page_token=a8f3k2j9x7",
        "![](https://codecov.io/gh/a/b/graph/badge.svg?token=a8f3k2j9x7)",
        "convert_hf_BertLMHeadModelToONNXRuntimeGraphFP16(model)",
        "def convert_hf_checkpointToOriginalFormatWithAllTheWeights2(model):",
        "from models import load_hf_pretrainedcheckpointwithalloftheweights",
        "ghs_hazard_classification_codes_for_every_region_2 = {}",
        "hvs.GENERATE_ALL_THE_MONTHLY_REPORTS",
        'ENV.fetch("SECRET_KEY_BASE") { generate_key64 }',
        "<password>${env.DB_PASSWORD_1}</password>",
        '<input name="password" value="{{pass1}}" />',
        "ENV DB_PASSWORD $PASSWORD_1",
        "postgres://app:thePasswordOfTheOrdersDatabase@db.shop.io/a",
        "postgres://app:__DB_PASS2__@db.shop.io/a",
        "https://ann:p%40ssw0rd@proxy.shop.io",
        "redis://default:s3cr3t@cache.shop.io",
        "gl" + "pat-0123456789abcdefghij",
        "AK" + "IA1234567890ABCDEF",
        "https://hooks.slack.com/serv" + "ices/T123/B456/a1b2c3",
        f'HEAD = "{HEADER}"\nbody = getPrivateKeyFromEnvironmentOrDefaultLocation()\n',
        'url = "postgres://app:#{config.password}@db.shop.io/a"',
        'url = f"postgres://app:v1{settings.password}@db.shop.io/a"',
    ],
    ids=lambda value: value[:24],
)
def test_names_references_and_harmless_data_give_nothing(text):
    assert graded(text) == []


@pytest.mark.parametrize("body", ["X" * 64, "x" * 64 + "\n" + "x" * 64, "A" * 64, f"MII{noise(61)}\n..."])
def test_a_private_key_in_a_guide_gives_nothing(body):
    assert graded(f"{HEADER}\n{body}\n{FOOTER}\n") == []
    assert graded(KEY.replace("\n", f"\n{body}\n", 1)) == [("private-key", "HIGH")]


@pytest.mark.parametrize(
    ("harmless", "guilty", "severity"),
    [
        (firebase("apiKey"), firebase("geminiKey"), "HIGH"),
        (f"VITE_FIREBASE_API_KEY={GOOGLE}", f'const ai = {{ apiKey: "{GOOGLE}" }};', "HIGH"),
        (
            f"![a](https://a.io/1.png?jwt={web_token(exp=1_700_000_000, path=signed_link(2999))})",
            f"![a](https://a.io/1.png?jwt={web_token(exp=99_000_000_000)})",
            "HIGH",
        ),
        (web_token(iss="supabase", role="anon"), web_token(iss="supabase", role="service_role"), "HIGH"),
        (signed_link(2023), signed_link(2999), "HIGH"),
        (f"api_key: pk_live_{noise(24)}", f"api_key: {noise(24)}", "MEDIUM"),
        (
            f"kind: SealedSecret\nspec:\n  encryptedData:\n    password: {noise(700)}\n",
            f"spec:\n  encryptedData:\n    a: b\n  stringData:\n    password: {noise(80)}\n",
            "MEDIUM",
        ),
    ],
    ids=lambda value: value[:24],
)
def test_what_cannot_be_a_live_credential_is_low(harmless, guilty, severity):
    assert [grade for _, grade in graded(harmless, "a.yaml")] == ["LOW"]
    assert [grade for _, grade in graded(guilty, "a.yaml")] == [severity]


def test_a_public_key_blocks_where_a_server_uses_it_too(scanned):
    scan = scanned({"a.js": firebase("apiKey"), "b.py": f'genai.configure(api_key="{GOOGLE}")\n'})
    assert [(hit.path, hit.severity) for hit in scan.hits] == [("b.py", "HIGH")]


def test_keys_made_for_tests_do_not_block_in_any_folder_for_tests(scanned):
    folders = ("fixtures", "lib/spec", "src", "tests")
    scan = scanned({f"{name}/a.key": f"{HEADER}\n{noise(64, name)}\n{FOOTER}\n" for name in folders})
    assert [hit.severity for hit in scan.hits] == ["MEDIUM", "MEDIUM", "HIGH", "MEDIUM"]


def test_each_format_is_found_in_two_thousand_values():
    rng = random.Random(0)
    tokens = [
        make_token(rng, rule, forms[n % len(forms)]) for rule, forms in FORMATS.items() for n in range(2000)
    ]
    found = added_secrets("a.txt", Document("\n".join(token.text for token in tokens)), [])
    rules = {(secret.line, secret.kind.rule) for secret in found}
    assert [token.rule for line, token in enumerate(tokens, 1) if (line, token.rule) not in rules] == []


def test_hidden_secrets_fail_the_gate_and_reach_no_prompt(cli, repo, model, panel):
    others = ["gh" + "p_" + noise(36, seed) for seed in (7, 8)]
    files = {"tls.yaml": f"data:\n  tls.key: {encode(KEY)}\n", "log.json": json.dumps([f"a\n{others[0]}"])}
    repo.commit(files, message=f"Add the settings\n\nTried with {others[1]}")
    run = cli("review")
    blocking = sorted(finding["path"] for finding in run.json["findings"] if finding["blocking"])
    assert (run.status, blocking) == (1, ["(commit message)", "log.json", "tls.yaml"])
    shown = run.out + "".join(request.text for request in model.requests)
    assert model.requests and not any(value in shown for value in (*others, encode(KEY)[60:100]))


def test_only_the_changes_own_messages_are_searched(repo, scanned):
    repo.git("checkout", "main")
    repo.commit(message=f"Use {TOKEN}")
    repo.git("checkout", "-b", "later")
    repo.commit({"a.txt": "a\n"}, message=f"Revert {HEX[:40]}\n\nSet it to gh" + "p_" + "X" * 36)
    assert scanned().hits == ()
    commit = repo.commit(message=f"Mend it\n\nUse {AWS}")
    assert [(hit.commit, hit.line, hit.severity) for hit in scanned().hits] == [(commit, 3, "HIGH")]


@pytest.mark.parametrize(
    ("path", "pack"),
    [
        ("a.ps1", lambda text: text.encode("utf-16")),
        ("a.txt", lambda text: text.encode("utf-16-be")),
        ("a.txt", lambda text: text.encode("utf-32")),
        ("a.db", lambda text: PNG + b"ann" + text.encode() + b"bob" + PNG),
        ("a.exe", lambda text: PNG + b"\0\0" + text.encode("utf-16-le") + b"\0\0" + PNG),
        ("a.ipynb", lambda text: json.dumps({"cells": [{"outputs": [{"text": f"Signed in\n{text}\n"}]}]})),
    ],
)
def test_a_token_is_found_in_any_kind_of_file_unless_it_is_old(repo, scanned, path, pack):
    old = "gh" + "p_" + noise(36, 5)
    repo.on_main({path: pack(old)})
    assert scanned({path: pack(f"{old} is the one")}).hits == ()
    assert [hit.identity for hit in scanned({path: pack(TOKEN)}).hits] == [digest(TOKEN)]


def test_an_old_secret_stays_old_when_the_encoded_text_around_it_changes(repo, scanned):
    repo.on_main({"a.yaml": f"env: {encode(f'A=1 {TOKEN}')}\n"})
    assert scanned({"a.yaml": f"env: {encode(f'A=22 {TOKEN}')}\n"}).hits == ()
    assert len(scanned({"a.yaml": f"env: {encode(f'A=22 {TOKEN} {AWS}')}\n"}).hits) == 1


def test_a_file_in_git_lfs_is_searched_if_it_is_here(repo, scanned):
    oid = hashlib.sha256(LINE.encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(LINE)}\n"
    absent = scanned({"data.csv": pointer})
    assert (absent.hits, absent.unread) == ((), ())
    repo.write({f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}": LINE})
    assert placed(scanned()) == [("github-token", "data.csv", 1)]


def test_all_that_changed_in_a_large_file_is_searched(repo, scanned):
    old = f"{FILLER}{AWS}\n"
    repo.on_main({"yarn.lock": old})
    moved = scanned({"yarn.lock": None, "web/yarn.lock": old.replace(AWS, f"id {AWS}")})
    assert (moved.hits, moved.unread) == ((), ())
    assert placed(scanned({"web/yarn.lock": old + LINE})) == [("github-token", "web/yarn.lock", 14_002)]
    assert placed(scanned({"web/yarn.lock": f"a\n{old}b\n{LINE}"})) == [
        ("github-token", "web/yarn.lock", 14_004)
    ]


def test_a_secret_is_found_wherever_a_large_file_is_divided(monkeypatch):
    monkeypatch.setattr(contents, "_WINDOW", 20_000)
    for separator in "\n,":
        tokens = ["gh" + "p_" + noise(36, seed) for seed in range(2000)]
        data = separator.join(tokens).encode()
        windows = contents.windows(data, 0, len(data))
        assert {s.value for w in windows for s in added_secrets("a", w.document, [])} == set(tokens)


def test_text_over_the_limit_is_named_unless_it_only_moved(repo, scanned, monkeypatch):
    monkeypatch.setattr(contents, "MAX_SEARCHED_BYTES", 2_500_000)
    repo.on_main({"a.lock": FILLER})
    assert scanned({"a.lock": None, "b.lock": FILLER, "a.png": PNG * 130}).unread == ()
    scan = scanned({"b.lock": FILLER + LINE})
    assert [path for path, _ in scan.unread] == ["b.lock"] and "secrets" not in scan.finished


def test_many_secrets_are_told_from_old_ones_and_masked(repo, scanned):
    values = [f"7{noise(11, seed)}" for seed in range(300)]
    repo.on_main({"old.txt": " ".join(values[:100])})
    scan = scanned({"a.py": "; ".join(f'password = "{value}"' for value in values)})
    assert scan.secrets == set(values) and len(scan.hits) == 200
    masking.hide(scan.secrets)
    assert mask_secrets(" ".join([*values, f"a{values[0]}"])) == f"{SECRET} " * 300 + f"a{values[0]}"
