"""Finds the secrets in a line. Only detect-secrets' matching is used, which verifies nothing online."""

import re
from collections.abc import Iterator
from functools import partial

from detect_secrets.plugins import (
    aws,
    azure_storage_key,
    discord,
    gitlab_token,
    high_entropy_strings,
    jwt,
    keyword,
    mailchimp,
    openai,
    pypi_token,
    sendgrid,
    slack,
    square_oauth,
    stripe,
    telegram_token,
)

from autoresearch.review.scanners.secrets import kinds
from autoresearch.review.scanners.secrets.clues import FORMAT_MARK, KEYWORD, URL_PASSWORD, WORD
from autoresearch.review.scanners.secrets.kinds import SecretKind
from autoresearch.text.credentials import AWS_SECRET_KEY
from autoresearch.text.encoded import ESCAPE, Unescaped
from autoresearch.text.literals import Literals
from autoresearch.text.plausibility import (
    could_be_password,
    could_be_url_password,
    is_placeholder,
    reads_as_name,
)

_DETECTORS = {
    SecretKind("aws-access-key", "AWS access key"): aws.AWSKeyDetector(),
    SecretKind("azure-storage-key", "Azure storage key"): azure_storage_key.AzureStorageKeyDetector(),
    SecretKind("discord-token", "Discord bot token"): discord.DiscordBotTokenDetector(),
    SecretKind("gitlab-token", "GitLab token"): gitlab_token.GitLabTokenDetector(),
    SecretKind("mailchimp-key", "Mailchimp API key"): mailchimp.MailchimpDetector(),
    SecretKind("openai-key", "OpenAI API key"): openai.OpenAIDetector(),
    SecretKind("pypi-token", "PyPI token"): pypi_token.PypiTokenDetector(),
    SecretKind("sendgrid-key", "SendGrid API key"): sendgrid.SendGridDetector(),
    SecretKind("slack-token", "Slack token"): slack.SlackDetector(),
    SecretKind("square-secret", "Square OAuth secret"): square_oauth.SquareOAuthDetector(),
    SecretKind("stripe-key", "Stripe live key"): stripe.StripeDetector(),
    SecretKind("telegram-token", "Telegram bot token"): telegram_token.TelegramBotTokenDetector(),
}
_FORMATS = [
    *kinds.FORMATS,
    *((kind, pattern) for kind, detector in _DETECTORS.items() for pattern in detector.denylist),
]
_REST = re.compile(r"[\w-]*", re.ASCII)
_WEB_TOKEN = re.compile(r"(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{20,}", re.ASCII)
_LOCAL_HOST = re.compile(r"[^.]*|127\..*|0\.0\.0\.0|.*\.(?:local|localhost|test|invalid)")
_UNQUOTED = re.compile(r"(?:\.(?:env|ini|cfg|conf|cnf|properties|ya?ml|sh|npmrc|pypirc)|Dockerfile)(?:\.|$)")
_UNLISTED_KEYWORD = re.compile(r"token|access[_-]?key|api-key|passphrase", re.IGNORECASE)
_CHECKSUM = re.compile(r"sha-?\d|hash|digest|checksum|integrity|base64,|public|h1:", re.IGNORECASE)
_KEYWORDS = keyword.KeywordDetector()
_RANDOM = high_entropy_strings.Base64HighEntropyString()
_LONGEST_RANDOM = 200
# Some of detect-secrets' patterns are quadratic, so a long word is tried in overlapping stretches.
_STRETCH = 2048
_BASE64 = re.compile(r"[A-Za-z0-9+/]{120}")
_DATED_UUID = re.compile(r"\d+:\w{8}(?:-\w{4}){3}-\w{12}")
_HUGGING_FACE_LENGTH = 37
_SHORTEST_SLACK = 20
# What a writer types to fill a token. Digits alone could be an account's number.
_COUNTING = re.compile(r"1234567890?abcdef|abcdefghij", re.IGNORECASE)
_ONE_CASE = re.compile(r"[a-z_]+")

_Candidates = Iterator[tuple[SecretKind, str]]


def _starts_a_word(kind: SecretKind, word: str, start: int) -> bool:
    """Encoded data holds every short prefix sooner or later."""
    before = word[max(start - 100, 0) : start]
    if kind.rule == "telegram-token" and before.endswith("/bot"):
        return True
    return not (
        before[-1:].isalnum() or before.endswith("+") or _BASE64.fullmatch(before + word[start : start + 20])
    )


def _is_token(kind: SecretKind, value: str, before: str) -> bool:
    last_part = value.rpartition("/")[2]
    if _COUNTING.search(last_part) or (kind.rule == "slack-token" and len(last_part) < _SHORTEST_SLACK):
        return False
    if kind.rule == "aws-access-key":
        return len(value) == 20
    is_too_long = kind.rule == "hugging-face-token" and len(value) > _HUGGING_FACE_LENGTH
    is_part_of_name = before == "_" and (is_too_long or _ONE_CASE.fullmatch(value))
    return not (is_part_of_name or _DATED_UUID.match(value) or reads_as_name(last_part))


def _in_word(word: str) -> _Candidates:
    for first in range(0, len(word), _STRETCH):
        last = first + 2 * _STRETCH
        for kind, pattern in _FORMATS if FORMAT_MARK.search(word, first, last) else ():
            at = first
            while (found := pattern.search(word, at, last)) and (start := found.start()) < first + _STRETCH:
                at = found.end()
                if _starts_a_word(kind, word, start) and (rest := _REST.match(word, at, last)):
                    at = rest.end()
                    if _is_token(kind, word[start:at], word[start - 1 : start]):
                        yield kind, word[start:at]


def _known_formats(line: str) -> _Candidates:
    for word in filter(FORMAT_MARK.search, WORD.findall(line)):
        yield from _in_word(word)
        yield from ((kinds.WEB_TOKEN, token) for token in _WEB_TOKEN.findall(word) if _is_web_token(token))
    if "secret" in line.lower():
        yield from ((kinds.AWS_SECRET, value) for value in AWS_SECRET_KEY.findall(line))


def _is_web_token(token: str) -> bool:
    try:
        return bool(jwt.JwtTokenDetector.is_formally_valid(token))
    except RecursionError:
        return False


def _passwords(path: str, line: str) -> Iterator[tuple[SecretKind, str]]:
    for password, host in URL_PASSWORD.findall(line):
        if could_be_url_password(password) and not is_placeholder(host):
            yield kinds.KEYWORD if _LOCAL_HOST.fullmatch(host) else kinds.URL_PASSWORD, password
    patterns = keyword.CONFIG_DENYLIST_REGEX_TO_GROUP if _UNQUOTED.search(path) else None
    for found in KEYWORD.finditer(line):
        # The detector is slow on long lines, and reports only the first match in each.
        nearby = _UNLISTED_KEYWORD.sub("secret", found[0]) + line[found.end() : found.end() + 300]
        for value in _KEYWORDS.analyze_string(nearby, patterns):
            if could_be_password(password := value.partition(" #")[0].strip()):
                yield kinds.KEYWORD, password


def _random_strings(line: str) -> Iterator[tuple[SecretKind, str]]:
    if _CHECKSUM.search(line):
        return
    for value in _RANDOM.analyze_string(line):
        is_random = len(value) <= _LONGEST_RANDOM and _RANDOM.calculate_shannon_entropy(value) > 4.5
        if is_random and could_be_password(value):
            yield kinds.ENTROPY, value


def _located(line: str, candidates: list[tuple[SecretKind, str]]) -> list[tuple[SecretKind, int, int]]:
    real = [(kind, value) for kind, value in dict.fromkeys(candidates) if not is_placeholder(value)]
    starts = Literals(value for _, value in real).first_positions(line) if real else {}
    return [(kind, starts[value], starts[value] + len(value)) for kind, value in real if value in starts]


def secrets_in(path: str, line: str) -> dict[tuple[SecretKind, str], int]:
    """Where each value first stands, the most specific kinds first. They may overlap."""
    plain = Unescaped(line) if ESCAPE.search(line) else None
    found = []
    for search in (_known_formats, partial(_passwords, path)):
        found += _located(line, list(search(line)))
        if plain:
            unescaped = _located(plain.text, list(search(plain.text)))
            found += [(kind, *plain.as_written(start, end)) for kind, start, end in unescaped]
    starts: dict[tuple[SecretKind, str], int] = {}
    for kind, start, end in found + _located(line, list(_random_strings(line))):
        starts.setdefault((kind, line[start:end]), start)
    return starts
