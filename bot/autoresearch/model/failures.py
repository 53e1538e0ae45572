"""What a failed request means for the user."""

import re
from dataclasses import dataclass

from autoresearch.model.access import Access
from autoresearch.model.errors import Cause, ModelError, setting, too_large
from autoresearch.settings.schema import ModelSettings, Provider

QUOTED_CHARS = 300

_URL_VARIABLES = {
    Provider.ANTHROPIC: "ANTHROPIC_BASE_URL",
    Provider.BEDROCK: "ANTHROPIC_BEDROCK_BASE_URL",
    Provider.VERTEX: "ANTHROPIC_VERTEX_BASE_URL",
}
_CLOUD_VARIABLES = {
    Provider.BEDROCK: "AWS_REGION and the AWS credentials (such as AWS_ACCESS_KEY_ID or AWS_PROFILE)",
    Provider.VERTEX: "CLOUD_ML_REGION, ANTHROPIC_VERTEX_PROJECT_ID and GOOGLE_APPLICATION_CREDENTIALS",
}
# An error inside a stream arrives under status 200, so only its type tells what it is.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "validationException": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}


class TransientError(Exception):
    """A failure that another attempt may not meet."""

    def __init__(self, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Diagnosis:
    settings: ModelSettings
    access: Access

    def explain(
        self, status: int, kind: str, code: str, message: str, retry_after: float | None
    ) -> ModelError | TransientError:
        """For an error that the server sent."""
        label = kind if status == 200 else f"HTTP {status}"
        status = _STATUS_OF_TYPE.get(kind, 500) if status == 200 else status
        detail = self.quote(f"{label}: {message}")
        # These 400s have no code of their own.
        complaint = message.lower() if status == 400 else ""
        spent = code.endswith("spend_limit_reached")
        if status == 402 or spent or re.search("credit balance|usage limits", complaint):
            remedy = "Add credit or raise the account's spend limit, then run it again."
            return ModelError(Cause.QUOTA, f"The model account's quota is spent ({detail}).", remedy)
        if status in (401, 403):
            return self.bad_credentials(detail)
        if status == 413 or re.search("too long|context (limit|window)", complaint):
            return too_large()
        if status == 404 or re.search(r"\bmodel\b|retention", complaint):
            return ModelError(
                Cause.BAD_MODEL,
                f"The model `{self.settings.name}` is retired, unknown or not usable as set up ({detail}).",
                f"Change {setting('model.name')}, or check {self._url_variable} if it is set.",
            )
        if status in (408, 409, 429) or status >= 500:
            return TransientError(detail, retry_after)
        remedy = f"Check {setting('model')}; if it is right, report this as a bug."
        return ModelError(Cause.REJECTED, f"The model's API rejected the request ({detail}).", remedy)

    def bad_credentials(self, detail: str) -> ModelError:
        own = "ANTHROPIC_API_KEY" if self.access.api_key else "ANTHROPIC_AUTH_TOKEN"
        return ModelError(
            Cause.AUTH,
            f"Signing in to the model's API failed ({self.quote(detail)}).",
            f"Check {_CLOUD_VARIABLES.get(self.settings.provider, own)}.",
        )

    def bad_address(self, fault: str) -> ModelError:
        """The address itself is not shown, as it may hold a password."""
        remedy = f"Correct or unset {self._url_variable}, and check any proxy on the way."
        return ModelError(Cause.OUTAGE, f"The address of the model's API {fault}.", remedy)

    def outage(self, detail: str) -> ModelError:
        remedy = f"Run it again later; if this lasts, check the network and {self._url_variable}."
        return ModelError(Cause.OUTAGE, f"The model's API is unavailable ({detail}).", remedy)

    def quote(self, text: str) -> str:
        """Someone else's words, on one short line and without our key, which some gateways echo."""
        for secret in filter(None, (self.access.api_key, self.access.auth_token)):
            text = text.replace(secret, "[key]")
        line = " ".join(text.split()).rstrip(".")
        return line if len(line) <= QUOTED_CHARS else line[: QUOTED_CHARS - 1] + "…"

    @property
    def _url_variable(self) -> str:
        return _URL_VARIABLES[self.settings.provider]
