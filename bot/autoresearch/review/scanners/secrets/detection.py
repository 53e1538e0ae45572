"""Finds the secrets in a line. Only detect-secrets' matching is used, which verifies nothing online."""

import re
from collections.abc import Iterator
from itertools import islice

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
from autoresearch.review.scanners.secrets.clues import KEYWORD, URL_PASSWORD, WORD
from autoresearch.review.scanners.secrets.kinds import SecretKind
from autoresearch.text.credentials import AWS_SECRET_KEY
from autoresearch.text.plausibility import could_be_password, is_placeholder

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
# Comparing every pair of one line's secrets would be quadratic.
_MOST_COMPARED = 100


def _known_formats(line: str) -> Iterator[tuple[SecretKind, str]]:
    for word in WORD.findall(line):
        for kind, pattern in _FORMATS:
            for found in pattern.finditer(word):
                start = found.start()
                rest = _REST.match(word, found.end())
                assert rest
                # Encoded data holds every short prefix sooner or later.
                in_data = start and (word[start - 1].isalnum() or word[start - 1] == "+")
                if not in_data and not (kind.rule == "aws-access-key" and rest[0]):
                    yield kind, found[0] + rest[0]
        tokens = filter(jwt.JwtTokenDetector.is_formally_valid, _WEB_TOKEN.findall(word))
        yield from ((kinds.WEB_TOKEN, token) for token in tokens)
    yield from ((kinds.AWS_SECRET, value) for value in AWS_SECRET_KEY.findall(line))


def _passwords(path: str, line: str) -> Iterator[tuple[SecretKind, str]]:
    for password, host in URL_PASSWORD.findall(line):
        if not is_placeholder(host):
            yield kinds.KEYWORD if _LOCAL_HOST.fullmatch(host) else kinds.URL_PASSWORD, password
    patterns = keyword.CONFIG_DENYLIST_REGEX_TO_GROUP if _UNQUOTED.search(path) else None
    for found in KEYWORD.finditer(line):
        # The detector is slow on long lines, and reports only the first match in each.
        nearby = _UNLISTED_KEYWORD.sub("secret", found[0]) + line[found.end() : found.end() + 300]
        for value in _KEYWORDS.analyze_string(nearby, patterns):
            yield kinds.KEYWORD, value.partition(" #")[0].strip()


def _random_strings(line: str) -> Iterator[tuple[SecretKind, str]]:
    if _CHECKSUM.search(line):
        return
    for value in _RANDOM.analyze_string(line):
        is_random = len(value) <= _LONGEST_RANDOM and _RANDOM.calculate_shannon_entropy(value) > 4.5
        if is_random and could_be_password(value):
            yield kinds.ENTROPY, value


def secrets_in(path: str, line: str) -> list[tuple[SecretKind, str]]:
    """Each value once, as the most specific kind that it fits."""
    kept: dict[str, SecretKind] = {}
    candidates = (
        *_known_formats(line),
        *((kind, value) for kind, value in _passwords(path, line) if could_be_password(value)),
        *_random_strings(line),
    )
    for kind, value in candidates:
        overlaps = any(value in other or other in value for other in islice(kept, _MOST_COMPARED))
        if not (overlaps or is_placeholder(value)):
            kept.setdefault(value, kind)
    return [(kind, value) for value, kind in kept.items()]
