"""The kinds of secret, and the formats that detect-secrets lacks or knows only in an older form."""

import re
from typing import NamedTuple

from autoresearch.settings.severity import Severity


class SecretKind(NamedTuple):
    rule: str
    name: str
    severity: Severity = Severity.HIGH
    guessable: bool = False
    """A person may have chosen it, so a hash of it could be cracked."""
    in_tests: Severity | None = None
    """For what projects routinely make up for their tests."""


class Secret(NamedTuple):
    kind: SecretKind
    value: str
    line: int
    pieces: tuple[str, ...] = ()
    """All the lines of a private key or an encoded text, of which `value` is one."""
    decoded: frozenset[str] = frozenset()
    """The values inside an encoded text."""


PRIVATE_KEY = SecretKind("private-key", "Private key", in_tests=Severity.MEDIUM)
WEB_TOKEN = SecretKind("json-web-token", "JSON web token", in_tests=Severity.LOW)
URL_PASSWORD = SecretKind("url-password", "Password in a URL", guessable=True, in_tests=Severity.LOW)
KEYWORD = SecretKind("keyword", "Password or key", Severity.MEDIUM, guessable=True, in_tests=Severity.LOW)
ENTROPY = SecretKind("entropy", "Random-looking string", Severity.LOW)

_FORMATS = {
    SecretKind("anthropic-key", "Anthropic API key"): r"sk-ant-[a-z]+\d\d-[\w-]{32,}",
    SecretKind("github-token", "GitHub token"): (
        r"gh[pousr]_[\w-]{36,}+(?:\.[\w-]++){0,2}|ghs_\d+_[\w-]++(?:\.[\w-]++){2}|github_pat_\w{60,}"
    ),
    SecretKind("openai-key", "OpenAI API key"): r"sk-(?:proj|svcacct|admin)-[\w-]{40,}",
    SecretKind("npm-token", "npm token"): r"npm_[A-Za-z0-9]{36,}",
    SecretKind("hugging-face-token", "Hugging Face token"): r"hf_[A-Za-z0-9]{34,}",
    SecretKind("google-client-secret", "Google OAuth client secret"): r"GOCSPX-[\w-]{28,}",
    SecretKind("google-api-key", "Google API key", in_tests=Severity.MEDIUM): r"AIza[\w-]{35}",
    SecretKind("stripe-webhook-secret", "Stripe webhook secret"): r"whsec_[A-Za-z0-9]{32,}",
    SecretKind("slack-token", "Slack token"): (
        r"xapp-\d-\w+-\d+-[a-f0-9]{32,}|https://hooks\.slack\.com/(?:triggers|workflows)(?:/\w++){2,3}/\w{16,}"
    ),
    SecretKind(
        "discord-webhook", "Discord webhook"
    ): r"discord(?:app)?\.com/api/webhooks/\d{16,20}/[\w-]{60,}",
    SecretKind("gitlab-token", "GitLab token"): (
        r"gl(?:pat|dt|ft|soat|rt|rtr|cbt|imt|ptt|agent|oas)-[\w-]{27,300}+(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}\b"
    ),
    SecretKind("digitalocean-token", "DigitalOcean token"): r"do[opr]_v1_[a-f0-9]{64}",
    SecretKind("docker-token", "Docker Hub token"): r"dckr_(?:pat|oat)_[\w-]{27,}",
    SecretKind("shopify-token", "Shopify token"): r"shp(?:at|ca|pa|ss)_[a-f0-9]{32}",
    SecretKind("vault-token", "Vault token"): r"hv[sb]\.[\w-]{24,}",
}
FORMATS = [(kind, re.compile(form, re.ASCII)) for kind, form in _FORMATS.items()]
AWS_SECRET = SecretKind("aws-secret-key", "AWS secret access key", Severity.CRITICAL)
