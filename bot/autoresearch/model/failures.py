"""What a failed request means for the user."""

import re
from dataclasses import dataclass

from autoresearch.model.access import DEFAULT_URL, Access
from autoresearch.model.errors import Cause, ModelError, setting, too_large
from autoresearch.model.names import predates_api_version
from autoresearch.settings.model import ModelSettings, Provider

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
    "accessDeniedException": 403,
    "not_found_error": 404,
    "resourceNotFoundException": 404,
    "request_too_large": 413,
}
# 424 is Bedrock's for a failure inside the model, and 499 a proxy's for a request that it dropped.
_PASSING_STATUSES = {408, 409, 424, 425, 429, 499}
# No Messages API gives these: something else is at that address, or in the way.
_FOREIGN_STATUSES = {405, 407, 501, 505, 511}
_SPENT = re.compile(r"credit balance|usage (limits|threshold)|spend(ing)? (cap|limit)")
_REPLAYED = re.compile(r"thinking`? block|text content blocks must")


class TransientError(Exception):
    """A failure that another attempt may not meet."""

    def __init__(
        self, detail: str, retry_after: float = 0, *, unreached: bool = False, reported: bool = False
    ) -> None:
        super().__init__(detail)
        self.retry_after = retry_after
        self.unreached = unreached
        """Nothing so far shows that the API is at this address."""
        self.reported = reported
        """The service itself said that the request failed."""
        self.billed = False
        """The attempt counts against the cap."""


class RejectedReplayError(ModelError):
    """The API did not take back a turn that it wrote."""


@dataclass(frozen=True)
class ErrorResponse:
    status: int
    kind: str
    code: str
    message: str
    retry_after: float
    final: bool
    """The server says that another attempt is no use."""


@dataclass(frozen=True)
class Diagnosis:
    settings: ModelSettings
    access: Access
    is_fallback: bool = False

    def explain(self, error: ErrorResponse) -> ModelError | TransientError:
        in_stream = error.status == 200
        status = _STATUS_OF_TYPE.get(error.kind, 500) if in_stream else error.status
        detail = self.quote(f"{error.kind if in_stream else f'HTTP {status}'}: {error.message}")
        # Most causes have no code of their own.
        words = error.message.lower()
        spent = status in (400, 403, 429) and _SPENT.search(words)
        if status == 402 or spent or error.code.endswith("spend_limit_reached"):
            remedy = "Add credit or raise the account's spend limit, then run it again."
            return ModelError(Cause.QUOTA, f"The model account's quota is spent ({detail}).", remedy)
        if status in _FOREIGN_STATUSES:
            return self.bad_address(f"does not lead to a Messages API ({detail})")
        if status not in _PASSING_STATUSES and status < 500:
            return self._rejection(status, words, detail)
        if error.final:
            problem = f"The model's API failed, and says that trying again will not help ({detail})."
            return ModelError(Cause.REJECTED, problem, "Check the account's limits and the service's status.")
        return TransientError(detail, error.retry_after, reported=True)

    def _rejection(self, status: int, words: str, detail: str) -> ModelError:
        name, change = self.settings.name, f"Change {setting(self._name_setting)}"
        if "retention" in words:
            problem = f"The model `{name}` needs data retention, which this account has off ({detail})."
            return ModelError(Cause.BAD_MODEL, problem, f"{change}, or turn retention on for the workspace.")
        if re.search(
            "workspace" if self.access.workspace_id else "workspace[-_ ]id|scoped to a workspace", words
        ):
            return self.bad_workspace(detail)
        if status in (401, 403):
            return self.bad_credentials(detail)
        if status == 413 or re.search("too long|context (limit|window)", words):
            return too_large()
        too_old = predates_api_version(name) or re.search("(anthropic|api)[-_ ]version", words)
        if status == 400 and self.settings.provider is Provider.BEDROCK and too_old:
            return ModelError(
                Cause.BAD_MODEL,
                "On Bedrock, Claude 4.6 and older do not take the API version that Anthropic's SDK sends, "
                f"and `{name}` was rejected ({detail}).",
                f"{change} to a newer model, such as `global.anthropic.{ModelSettings().name}`.",
            )
        report = f"Check {setting('model')}; if it is right, report this as a bug."
        rejected = f"The model's API rejected the request ({detail})."
        if _REPLAYED.search(words):
            return RejectedReplayError(Cause.REJECTED, rejected, report)
        if status in (404, 410) or re.search(r"\bmodel\b", words):
            problem = f"The model `{name}` is retired, unknown or not usable as set up ({detail})."
            return ModelError(
                Cause.BAD_MODEL, problem, f"{change}, or check {self._url_variable} if it is set."
            )
        if re.search(r"schema|output_config|\btools\b", words):
            problem = f"The model's API does not take the answer schema, tools or effort as sent ({detail})."
            remedy = f"{change} or `model.effort`, or check that any gateway forwards them."
            return ModelError(Cause.REJECTED, problem, remedy)
        return ModelError(Cause.REJECTED, rejected, report)

    def bad_workspace(self, detail: str) -> ModelError:
        fault = "does not work with the workspace id" if self.access.workspace_id else "needs a workspace id"
        return ModelError(
            Cause.AUTH,
            f"The model's key {fault} ({detail}).",
            "Set ANTHROPIC_WORKSPACE_ID, or the Action's input `anthropic-workspace-id`, to the workspace's "
            "id in the Claude Console. Or use a key that is scoped to one workspace.",
        )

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
        return ModelError(Cause.BAD_ADDRESS, f"The address of the model's API {fault}.", remedy)

    def bad_tls(self, detail: str) -> ModelError:
        remedy = (
            f"Check {self._url_variable}. If a proxy or gateway has a certificate authority of its own, "
            "name its certificate in SSL_CERT_FILE."
        )
        problem = f"No secure connection to the model's API could be made ({self.quote(detail)})."
        return ModelError(Cause.BAD_ADDRESS, problem, remedy)

    def unreached(self, detail: str) -> ModelError:
        """Anthropic's own address cannot be mistyped, so there it is the network, which may come back."""
        if self.settings.provider is Provider.ANTHROPIC and self.access.base_url.rstrip("/") in (
            "",
            DEFAULT_URL,
        ):
            return self.outage(detail)
        error = self.bad_address(f"never answered ({detail})")
        # It may also be a gateway that is down.
        error.temporary = True
        return error

    def outage(self, detail: str, retry_after: float = 0) -> ModelError:
        remedy = f"Run it again later; if this lasts, check the network and {self._url_variable}."
        return ModelError(Cause.OUTAGE, f"The model's API is unavailable ({detail}).", remedy, retry_after)

    def quote(self, text: str) -> str:
        """Someone else's words, on one short line and without our key, which some gateways echo."""
        for secret in filter(None, (self.access.api_key, self.access.auth_token)):
            text = text.replace(secret, "[key]")
        line = " ".join(text.split()).rstrip(".")
        return line if len(line) <= QUOTED_CHARS else line[: QUOTED_CHARS - 1] + "…"

    @property
    def _name_setting(self) -> str:
        return "model.fallback" if self.is_fallback else "model.name"

    @property
    def _url_variable(self) -> str:
        return _URL_VARIABLES[self.settings.provider]
