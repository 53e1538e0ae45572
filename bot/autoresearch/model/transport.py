"""One streamed request through the SDK. Importing this module takes seconds, so do it late."""

import re
import socket
import threading
from contextlib import suppress
from typing import Any

import anthropic
import httpx2

from autoresearch.model.errors import Cause, ModelError
from autoresearch.model.failures import Diagnosis, TransientError
from autoresearch.model.halt import POLL_SECONDS, Halt
from autoresearch.model.response import Json, ModelResponse
from autoresearch.settings.schema import Provider

# Passed explicitly, or the SDK would take an empty ANTHROPIC_BASE_URL for an address.
DEFAULT_URL = "https://api.anthropic.com"

Client = anthropic.Anthropic | anthropic.AnthropicBedrock | anthropic.AnthropicVertex


class _PendingRequest:
    """What a request's own thread shares with the thread that waits for it."""

    def __init__(self) -> None:
        self.error: ModelError | TransientError | None = None
        self.response: httpx2.Response | None = None
        self.abandoned = False

    def abandon(self) -> None:
        """Hang up, so that the model stops writing at our expense. Only a shutdown wakes a blocked read."""
        self.abandoned = True
        if self.response and (stream := self.response.extensions.get("network_stream")):
            with suppress(OSError):
                stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)


class Transport:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self._diagnosis = diagnosis
        self._sign_in_errors = _sign_in_errors(diagnosis.settings.provider)
        try:
            self._client = self._connect()
        except httpx2.InvalidURL:
            raise diagnosis.bad_address("is not a valid URL") from None
        except self._sign_in_errors as error:
            raise diagnosis.bad_credentials(str(error)) from None
        if self._client.base_url.scheme not in ("http", "https") or not self._client.base_url.host:
            raise diagnosis.bad_address("is not an http or https URL")

    def send(self, body: Json, reply: ModelResponse, halt: Halt) -> None:
        """Stream the whole response into `reply`, or raise ModelError or TransientError."""
        request = _PendingRequest()
        # The SDK swallows pings, so a stream can block without end. A daemon can be left behind.
        thread = threading.Thread(target=self._stream, args=(_for_api(body), reply, request), daemon=True)
        thread.start()
        try:
            while thread.is_alive():
                halt.check_time()
                thread.join(POLL_SECONDS)
        finally:
            if thread.is_alive():
                request.abandon()
        if not reply.stop_reason:
            raise request.error or TransientError("the response ended early")

    def _connect(self) -> Client:
        if self._diagnosis.settings.provider is Provider.BEDROCK:
            return anthropic.AnthropicBedrock(max_retries=0)
        if self._diagnosis.settings.provider is Provider.VERTEX:
            return anthropic.AnthropicVertex(max_retries=0)
        access = self._diagnosis.access
        if not re.fullmatch(r"[!-~]+", access.secret):
            raise self._diagnosis.bad_credentials("the key holds a space or a character that no key has")
        credential: Json = {"api_key" if access.api_key else "auth_token": access.secret}
        return anthropic.Anthropic(**credential, base_url=access.base_url or DEFAULT_URL, max_retries=0)

    def _stream(self, body: Json, reply: ModelResponse, request: _PendingRequest) -> None:
        try:
            with self._client.messages.create(**body, stream=True) as stream:
                request.response = stream.response
                if not request.abandoned:
                    request.error = self._read(stream, reply)
        except anthropic.APIStatusError as error:
            request.error = self._explain(error)
        except anthropic.APIConnectionError as error:
            detail = self._diagnosis.quote(f"no connection: {error.__cause__ or error}")
            request.error = TransientError(detail)
        except self._sign_in_errors as error:
            request.error = self._diagnosis.bad_credentials(str(error))

    def _explain(self, error: anthropic.APIStatusError) -> ModelError | TransientError:
        wait = error.response.headers.get("retry-after", "")
        return self._diagnosis.explain(
            status=error.status_code,
            kind=str(error.type or "error"),
            code=error.error_code or "",
            message=str(error.api_message or error.body or "no explanation"),
            retry_after=float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else None,
        )

    def _read(
        self, stream: anthropic.Stream[Any], reply: ModelResponse
    ) -> ModelError | TransientError | None:
        if "html" in stream.response.headers.get("content-type", ""):
            return self._diagnosis.bad_address("answered with a web page")
        try:
            for event in stream:
                reply.add(event.to_dict(warnings=False))
        except (ValueError, KeyError, httpx2.DecodingError):
            return TransientError("the response was garbled")
        return None


def _sign_in_errors(provider: Provider) -> tuple[type[Exception], ...]:
    """What the provider's client raises for a missing region, project or credential."""
    from_sdk = (anthropic.AnthropicError, RuntimeError, ValueError)
    try:
        if provider is Provider.BEDROCK:
            import boto3  # type: ignore[import-untyped]  # noqa: F401 (the SDK would miss it only mid-request)
            from botocore.exceptions import BotoCoreError, ClientError  # type: ignore[import-untyped]

            return (*from_sdk, BotoCoreError, ClientError)
        if provider is Provider.VERTEX:
            from google.auth.exceptions import GoogleAuthError

            return (*from_sdk, GoogleAuthError)
    except ImportError:
        problem = f"The libraries for the provider `{provider}` are not installed."
        raise ModelError(Cause.AUTH, problem, "Install `autoresearch-bot[cloud]`.") from None
    return ()


def _for_api(body: Json) -> Json:
    """Move the constraints that the API rejects into descriptions. pydantic still enforces them."""
    config = body["output_config"]
    schema = anthropic.transform_schema(config["format"]["schema"])
    return body | {"output_config": config | {"format": config["format"] | {"schema": schema}}}
