"""How each provider addresses a request and frames the response."""

import base64
import json
import re
import struct
import zlib
from urllib.parse import unquote


class Anthropic:
    route = re.compile(r"/v1/messages")
    content_type = "text/event-stream"

    def complete(self, body, _match):
        """The body as the Anthropic API would have had it."""
        return body

    def frame(self, event):
        return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()

    def error(self, error):
        details = {"details": {"error_code": error.error_code}} if error.error_code else {}
        return {"type": "error", "error": {"type": error.type, "message": error.message, **details}}


class Vertex(Anthropic):
    route = re.compile(
        r"(?:/v1)?/projects/[^/]+/locations/[^/]+/publishers/anthropic/models/(.+):streamRawPredict"
    )

    def complete(self, body, match):
        return body | {"model": unquote(match[1])}


class Bedrock:
    route = re.compile(r"/model/(.+)/invoke-with-response-stream")
    content_type = "application/vnd.amazon.eventstream"

    def complete(self, body, match):
        return body | {"model": unquote(match[1]), "stream": True}

    def frame(self, event):
        if event["type"] == "error":
            headers = {":message-type": "exception", ":exception-type": event["error"]["type"]}
            return _aws_message(headers, {"message": event["error"]["message"]})
        chunk = {"bytes": base64.b64encode(json.dumps(event).encode()).decode()}
        return _aws_message({":message-type": "event", ":event-type": "chunk"}, chunk)

    def error(self, error):
        return {"message": error.message}


def dialect_for(path):
    for dialect in (Anthropic(), Vertex(), Bedrock()):
        if match := dialect.route.fullmatch(path):
            return dialect, match
    return Anthropic(), None


def _aws_message(headers, payload):
    """Two lengths and their checksum, then string headers (type 7), the payload and a checksum of it all."""
    packed = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in headers.items()
    )
    rest = packed + json.dumps(payload).encode()
    lengths = struct.pack(">II", len(rest) + 16, len(packed))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + rest
    return message + struct.pack(">I", zlib.crc32(message))
