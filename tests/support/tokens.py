"""Makes up a credential of every known format, so that none stands in this repository."""

import base64
import json
import random
import re
import string
from typing import NamedTuple

ALPHABETS = {
    "A": string.ascii_letters + string.digits,
    "U": string.ascii_uppercase + "234567",
    "B": string.ascii_letters + string.digits + "+/",
    "W": string.ascii_letters + string.digits + "-_",
    "H": "0123456789abcdef",
    "D": "123456789",
}


def _part(claims):
    return base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")


# By the scanner's rule. `{A36}` stands for 36 characters of that alphabet. The last such part is the secret.
FORMATS = {
    "anthropic-key": ["sk-ant-api03-{W93}AA"],
    "aws-access-key": ["AKIA{U16}", "ABIA{U16}"],
    "aws-secret-key": ["aws_secret_access_key = {A40}"],
    "azure-storage-key": ["AccountName=shop;AccountKey={B86}=="],
    "digitalocean-token": ["dop_v1_{H64}"],
    "discord-token": ["M{A23}.{A6}.{A27}"],
    "discord-webhook": ["https://discord.com/api/webhooks/{D18}/{W68}"],
    "docker-token": ["dckr_pat_{W27}"],
    "github-token": ["ghp_{A36}", "github_pat_{A22}_{A59}", "ghs_{D6}_eyJ{A30}.eyJ{A30}.{A40}"],
    "gitlab-token": [
        "glpat-4{A19}",
        "glpat-{W52}.01.170k3x9qz",
        "GR1348941{A20}",
        "glcbt-64_{A20}",
        "glimt-4{A24}",
        "glptt-{H40}",
        "glagent-4{A49}",
        "gloas-{H64}",
    ],
    "google-api-key": ["AIza{A35}"],
    "google-client-secret": ["GOCSPX-{A28}"],
    "hugging-face-token": ["hf_{A34}"],
    "json-web-token": [f"{_part({'alg': 'HS256'})}.{_part({'sub': 'shop'})}.{{A43}}"],
    "mailchimp-key": ["{H32}-us14"],
    "npm-token": ["npm_{A36}"],
    "openai-key": ["sk-{A20}T3BlbkFJ{A20}", "sk-svcacct-{W64}"],
    "private-key": ["-----BEGIN PRIV" + "ATE KEY-----\\n{A64}\\n{A64}\\n-----END PRIV" + "ATE KEY-----"],
    "pypi-token": ["pypi-AgEIcHlwaS5vcmc{W80}", "pypi-AgENdGVzdC5weXBpLm9yZw{W80}"],
    "sendgrid-key": ["SG.{A22}.{A43}"],
    "shopify-token": ["shpat_{H32}"],
    "slack-token": [
        "xoxb-{D10}-{D12}-{A24}",
        "xapp-1-A{U10}-{D12}-{H64}",
        "https://hooks.slack.com/services/T{U8}/B{U8}/{A24}",
        "https://hooks.slack.com/triggers/T{U8}/{D13}/{H32}",
    ],
    "square-secret": ["sq0csp-{A43}"],
    "stripe-key": ["sk_live_{A24}"],
    "stripe-webhook-secret": ["whsec_{A32}"],
    "telegram-token": ["{D9}:{A35}"],
    "url-password": ["postgres://app:7{A20}@db.shop.io/orders"],
    "vault-token": ["hvs.{A90}"],
}


class Token(NamedTuple):
    rule: str
    text: str
    secret: str


def make_token(rng, rule, form):
    parts = []

    def fill(found):
        parts.append("".join(rng.choices(ALPHABETS[found[1]], k=int(found[2]))))
        return parts[-1]

    return Token(rule, re.sub(r"\{([A-Z])(\d+)\}", fill, form), parts[-1])


def make_tokens(seed):
    rng = random.Random(seed)
    return [make_token(rng, rule, form) for rule, forms in FORMATS.items() for form in forms]


def _bare(text):
    return re.sub(r"[^a-z0-9]", "", text.lower())


def leaked(tokens, text):
    """The rules of those that show in the text, even if cut short, escaped, wrapped or in another case."""
    bare = _bare(text)
    secrets = ((token.rule, _bare(token.secret)) for token in tokens)
    return sorted({rule for rule, secret in secrets if secret[:14] in bare or secret[-14:] in bare})
