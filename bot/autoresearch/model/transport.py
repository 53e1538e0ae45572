"""One streamed request through the SDK. Importing this module takes seconds, so do it late."""

import re
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import anthropic
import httpx2

from autoresearch.model.access import DEFAULT_URL
from autoresearch.model.errors import Cause, ModelError
from autoresearch.model.failures import Diagnosis, ErrorResponse, TransientError
from autoresearch.model.halt import POLL_SECONDS, Halt
from autoresearch.model.response import Json, ModelResponse
from autoresearch.model.retries import asked_wait
from autoresearch.settings.model import Provider

Client = anthropic.Anthropic | anthropic.AnthropicBedrock | anthropic.AnthropicVertex
_HEADER_VALUE = re.compile(r"[!-~]*")
_NOT_CONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_TLS_DROPPED = (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError, ssl.SSLWantReadError)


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
        self._answered = False
        """Whether this address has answered as the API does."""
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
            raise request.error or TransientError("the response ended early", unreached=not self._answered)

    def _connect(self) -> Client:
        if self._diagnosis.settings.provider is Provider.BEDROCK:
            return anthropic.AnthropicBedrock(max_retries=0)
        if self._diagnosis.settings.provider is Provider.VERTEX:
            return anthropic.AnthropicVertex(max_retries=0)
        access = self._diagnosis.access
        if not _HEADER_VALUE.fullmatch(access.secret):
            raise self._diagnosis.bad_credentials("the key holds a space or a character that no key has")
        if not _HEADER_VALUE.fullmatch(access.workspace_id):
            raise self._diagnosis.bad_workspace("it holds a space or a character that no id has")
        options: Json = {"api_key" if access.api_key else "auth_token": access.secret}
        if access.workspace_id:
            options["default_headers"] = {"anthropic-workspace-id": access.workspace_id}
        # The address is always passed, or the SDK would take an empty ANTHROPIC_BASE_URL for one.
        return anthropic.Anthropic(**options, base_url=access.base_url or DEFAULT_URL, max_retries=0)

    def _stream(self, body: Json, reply: ModelResponse, request: _PendingRequest) -> None:
        try:
            with self._client.messages.create(**body, stream=True) as stream:
                request.response = stream.response
                if not request.abandoned:
                    request.error = self._read(stream, reply)
        except anthropic.APIStatusError as error:
            request.error = self._explain(error)
        except (anthropic.APIConnectionError, httpx2.TransportError) as error:
            request.error = self._connection_failure(error)
        except self._sign_in_errors as error:
            # Getting a cloud's token takes a request too, and that can meet passing trouble of its own.
            if getattr(error, "retryable", False) or any(map(_is_network_error, _causes(error))):
                request.error = TransientError(
                    self._diagnosis.quote(f"signing in: {error}"), unreached=not self._answered
                )
            else:
                request.error = self._diagnosis.bad_credentials(str(error))

    def _connection_failure(self, error: Exception) -> ModelError | TransientError:
        causes = list(_causes(error))
        tls = next((cause for cause in causes if isinstance(cause, ssl.SSLError)), None)
        if tls and not isinstance(tls, _TLS_DROPPED) and not self._answered:
            return self._diagnosis.bad_tls(str(tls))
        never_made = any(isinstance(cause, _NOT_CONNECTED) for cause in causes)
        what = "no connection" if never_made else "the connection broke"
        detail = self._diagnosis.quote(f"{what}: {error.__cause__ or error}")
        return TransientError(detail, unreached=never_made and not self._answered)

    def _explain(self, error: anthropic.APIStatusError) -> ModelError | TransientError:
        self._answered = True
        headers = error.response.headers
        response = ErrorResponse(
            status=error.status_code,
            kind=str(error.type or "error"),
            code=error.error_code or "",
            message=str(error.api_message or error.body or "no explanation"),
            retry_after=asked_wait(headers),
            final=error.status_code != 200 and headers.get("x-should-retry") == "false",
        )
        return self._diagnosis.explain(response)

    def _read(
        self, stream: anthropic.Stream[Any], reply: ModelResponse
    ) -> ModelError | TransientError | None:
        content_type = stream.response.headers.get("content-type", "")
        if "html" in content_type:
            if self._answered:
                return TransientError("a web page came in place of the response")
            return self._diagnosis.bad_address("answered with a web page")
        self._answered |= "stream" in content_type
        try:
            for event in stream:
                reply.add(event.to_dict(warnings=False))
        except (ValueError, KeyError, httpx2.DecodingError):
            return TransientError("the response was garbled", unreached=not self._answered)
        return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: list[BaseException] = []
    while error and error not in seen:
        yield error
        seen.append(error)
        error = error.__cause__ or error.__context__


def _is_network_error(error: BaseException) -> bool:
    return isinstance(error, ConnectionError | TimeoutError | socket.gaierror)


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
