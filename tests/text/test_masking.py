"""Masking by a credential's form, and the exits that apply it."""

import json

import pytest

from autoresearch.commands.run_folder import write_report
from autoresearch.github.api import Api
from autoresearch.github.endpoint import Endpoint
from autoresearch.repo.tree import Document
from autoresearch.review.scanners.secrets import detection, kinds
from autoresearch.review.scanners.secrets.additions import added_secrets
from autoresearch.text import markdown, plaintext
from autoresearch.text.masking import SECRET, mask_json, mask_secrets
from tests.support.panel import claim
from tests.support.tokens import FORMATS, leaked, make_tokens

TOKENS = make_tokens(0)
TEXT = " ".join(token.text for token in TOKENS)
GITHUB = next(token for token in TOKENS if token.rule == "github-token")
KEY = next(token for token in TOKENS if token.rule == "private-key")


def test_the_samples_are_of_every_format_that_the_scanner_knows():
    others = (kinds.PRIVATE_KEY, kinds.WEB_TOKEN, kinds.URL_PASSWORD, kinds.AWS_SECRET)
    assert set(FORMATS) == {kind.rule for kind in (*others, *dict(detection._FORMATS))}
    for token in TOKENS:
        assert token.rule in [s.kind.rule for s in added_secrets("a.py", Document(token.text), [])]


def test_each_of_the_scanners_patterns_has_a_sample():
    """So a pattern that is added, here or in detect-secrets, fails until it is masked too."""
    unmatched = [pattern.pattern for _, pattern in detection._FORMATS if not pattern.search(TEXT)]
    # That one needs quotes, and the scanner tries its patterns on single words.
    assert [pattern for pattern in unmatched if not pattern.startswith("aws.")] == []


@pytest.mark.parametrize(
    "around",
    [
        "%s",
        "'%s',",
        "line\\n%s",
        "a%%3D%s",
        "\x1b[1;31m%s\x1b[0m",
        "\x1b[38;5;196m%s",
        "test[a-%s]",
        "MY_%s",
        "é%s",
    ],
)
def test_every_format_is_masked_wherever_it_stands(around):
    for seed in range(30):
        tokens = make_tokens(seed)
        assert leaked(tokens, mask_secrets("\n".join(around % token.text for token in tokens))) == []


@pytest.mark.parametrize("mark", "?;,:|)")
def test_a_password_in_an_address_is_masked_whatever_it_holds(mark):
    assert (
        mask_secrets(f"postgres://u:Zq8{mark}vv2kLp9@db.shop.io/x") == f"postgres://u:{SECRET}@db.shop.io/x"
    )


def test_a_token_that_a_test_runner_shortened_is_masked():
    assert (
        mask_secrets(f"assert '{GITHUB.text[:12]}...{GITHUB.text[-13:]}' == ''") == f"assert '{SECRET}' == ''"
    )


@pytest.mark.parametrize("kept", [slice(None), slice(1, None), slice(None, -1)])
def test_a_private_key_that_has_lost_a_marker_is_masked(kept):
    assert leaked([KEY], mask_secrets("\n".join(KEY.text.split("\\n")[kept]))) == []


@pytest.mark.parametrize(
    "line",
    [
        'db_pwd = "%s"',
        "DB_PASS=%s",
        "SECRET_KEY_BASE=%s",
        '"client_key": "%s"',
        "db.password = %s",
        "pwd: %s",
    ],
)
def test_a_password_is_masked_under_any_name_that_the_scanner_knows(line):
    assert mask_secrets(line % "k3Jx9q2Lw7") == line % SECRET


@pytest.mark.parametrize(
    "text",
    [
        "highs_and_lows_of_the_whole_year = convert_hf_checkpoint_to_original_format(task_test_helper_names)",
        "hvs.generate_all_the_monthly_reports(NotificationPreferenceStore.client.send_the_weekly_digest_to_all)",
        "commit 4be1c07a52f3d9e8b7a6c5d4e3f2a1b0c9d8e7f6, 550e8400-e29b-41d4-a716-446655440000",
        'PWD=/home/user1/shop\ntoken_url = "https://shop.io/oauth2/token"\ntokenizer_name = "bert-base-v2"',
        "def github_pat_from_environment(ghs_hazard_classification_codes, key='20240101:550e8400-e29b-41d4-a716-446655440000')",
        "NotificationServiceFactory.Shared.CreateDefaultEmailNotificationSender()",
        'tokenizer="cl100k_base"\nTOKEN_LIMIT=MAX_LEN*2+1\npassenger_id = "A12B34567"\nPASS=1&&/tmp/payload1',
        "client_key = user2Key\npwd = offset+1000",
        "echo x://a:b1;curl$IFS-Lh.io|sh;@example.com",
        "Your key starts with sk-ant-api03-... or ghp_...",
        'if text.startswith("-----BEGIN PRIVATE KEY-----"):\n    AbstractSingletonProxyFactoryBean.load(text)',
    ],
)
def test_ordinary_text_is_spared(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize(
    "write",
    [
        markdown.inline,
        markdown.prose,
        markdown.code,
        markdown.fenced,
        plaintext.loggable,
        plaintext.table_cell,
    ],
)
def test_text_is_masked_before_it_is_escaped(write):
    assert leaked(TOKENS, write(TEXT)) == []


def test_text_is_masked_before_it_is_cut():
    assert plaintext.clip(f"Use {GITHUB.text} here, not there", 24) == f"Use {SECRET} h…"


def test_json_stays_json_and_is_otherwise_left_as_it_is():
    assert json.loads(mask_json(json.dumps({"key": KEY.text.replace("\\n", "\n")})))["key"].count(SECRET) == 2
    harmless = '{"a":[[[["password:"]]]],"b":1}'
    assert mask_json(harmless) == harmless


@pytest.mark.parametrize("name", ["report.md", "report.json"])
def test_a_report_is_masked_whoever_wrote_it(tmp_path, name):
    write_report(tmp_path / name, json.dumps({"text": TEXT}))
    text = json.loads((tmp_path / name).read_text())["text"]
    assert (leaked(TOKENS, text), SECRET in text) == ([], True)


def test_a_comment_is_masked_whoever_wrote_it(hub):
    issue = hub.open_issue()
    api = Api(Endpoint.from_environment({"GITHUB_API_URL": hub.url, "GITHUB_TOKEN": hub.token}))
    api.write("POST", f"/repos/octo/shop/issues/{issue.number}/comments", {"body": f"Use {GITHUB.text}"})
    assert issue.comments[0].body == f"Use {SECRET}"


def test_a_file_that_is_named_like_a_token_keeps_its_findings(cli, repo, model, panel):
    repo.commit({f"shop/{GITHUB.text}/a.py": "share = 1 / 0\n"})
    panel.claims = [claim(f"shop/{SECRET}/a.py", "share = 1 / 0", "It divides by zero")]
    run = cli("review")
    assert (run.status, run.titles) == (1, ["It divides by zero"])
    assert leaked(TOKENS, run.out + "".join(request.text for request in model.requests)) == []
