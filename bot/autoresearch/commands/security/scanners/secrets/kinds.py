"""The kinds of secret, and the formats that detect-secrets lacks or knows only in an older form."""

import re
from typing import NamedTuple

from autoresearch.core.severity import Severity


class Kind(NamedTuple):
    rule: str
    name: str
    severity: Severity = Severity.HIGH
    guessable: bool = False
    """A person may have chosen it, so a hash of it could be cracked."""
    in_tests: Severity | None = None
    """For what projects routinely make up for their tests."""


class Secret(NamedTuple):
    kind: Kind
    value: str
    line: int
    pieces: tuple[str, ...] = ()
    """All the lines of a private key, of which `value` is one."""


PRIVATE_KEY = Kind("private-key", "Private key", in_tests=Severity.MEDIUM)
WEB_TOKEN = Kind("json-web-token", "JSON web token", in_tests=Severity.LOW)
URL_PASSWORD = Kind("url-password", "Password in a URL", guessable=True, in_tests=Severity.LOW)
KEYWORD = Kind("keyword", "Password or key", Severity.MEDIUM, guessable=True, in_tests=Severity.LOW)
ENTROPY = Kind("entropy", "Random-looking string", Severity.LOW)

_FORMATS = {
    Kind("anthropic-key", "Anthropic API key"): r"sk-ant-[a-z]+\d\d-[\w-]{32,}",
    Kind("github-token", "GitHub token"): (
        r"gh[pousr]_[\w-]{36,}+(?:\.[\w-]++){0,2}|ghs_\d+_[\w-]++(?:\.[\w-]++){2}|github_pat_\w{60,}"
    ),
    Kind("openai-key", "OpenAI API key"): r"sk-(?:proj|svcacct|admin)-[\w-]{40,}",
    Kind("npm-token", "npm token"): r"npm_[A-Za-z0-9]{36,}",
    Kind("hugging-face-token", "Hugging Face token"): r"hf_[A-Za-z0-9]{34,}",
    Kind("google-client-secret", "Google OAuth client secret"): r"GOCSPX-[\w-]{28,}",
    Kind("google-api-key", "Google API key", in_tests=Severity.MEDIUM): r"AIza[\w-]{35}",
    Kind("stripe-webhook-secret", "Stripe webhook secret"): r"whsec_[A-Za-z0-9]{32,}",
    Kind("slack-token", "Slack token"): r"xapp-\d-\w+-\d+-[a-f0-9]{32,}",
    Kind("digitalocean-token", "DigitalOcean token"): r"do[opr]_v1_[a-f0-9]{64}",
    Kind("docker-token", "Docker Hub token"): r"dckr_(?:pat|oat)_[\w-]{27,}",
    Kind("shopify-token", "Shopify token"): r"shp(?:at|ca|pa|ss)_[a-f0-9]{32}",
    Kind("vault-token", "Vault token"): r"hv[sb]\.[\w-]{24,}",
}
FORMATS = [(kind, re.compile(rf"(?<![A-Za-z0-9])(?:{form})", re.ASCII)) for kind, form in _FORMATS.items()]
AWS_SECRET = Kind("aws-secret-key", "AWS secret access key", Severity.CRITICAL)
