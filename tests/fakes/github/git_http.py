"""Serves fetches with `git http-backend`. Tests push straight to the folder, so pushes are refused."""

import base64
import subprocess

from .repository import GIT_ENVIRONMENT
from .wire import Response


def serve_git(hub, received):
    credentials = received.headers.get_all("Authorization", [])
    # What a client gets when it adds its own header to the one that actions/checkout left behind.
    if len(credentials) > 1:
        return Response(400, b'Duplicate header: "Authorization"\n', {"Content-Type": "text/plain"})
    if not any(_authenticates(header, token) for header in credentials for token in hub.tokens):
        return Response(401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
    prefix = f"/{hub.repository.full_name}.git"
    if not received.path.startswith(f"{prefix}/"):
        return Response(404, b"Repository not found.\n", {"Content-Type": "text/plain"})
    return _run_backend(hub, received, received.path.removeprefix(prefix))


def _authenticates(header, token):
    scheme, _, value = header.partition(" ")
    expected = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    return scheme.lower() == "basic" and value == expected


def _run_backend(hub, received, path):
    settings = ["uploadpack.allowAnySHA1InWant=true", "uploadpack.allowFilter=true"]
    # A fork's branch is not a branch of this repository: only refs/pull/N/head leads to it.
    settings += [f"uploadpack.hideRefs=refs/heads/{pull.head}" for pull in hub.pulls.values() if pull.fork]
    environment = GIT_ENVIRONMENT | {
        "GIT_PROJECT_ROOT": str(hub.git_dir),
        "GIT_HTTP_EXPORT_ALL": "1",
        "PATH_INFO": path,
        "REQUEST_METHOD": received.method,
        "QUERY_STRING": received.query_string,
        "CONTENT_TYPE": received.headers.get("Content-Type", ""),
        "HTTP_CONTENT_ENCODING": received.headers.get("Content-Encoding", ""),
        "GIT_PROTOCOL": received.headers.get("Git-Protocol", ""),
    }
    command = ["git", *(word for setting in settings for word in ("-c", setting)), "http-backend"]
    output = subprocess.run(command, input=received.content, env=environment, capture_output=True).stdout
    head, _, content = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
    return Response(int(headers.pop("Status", "200")[:3]), content, headers)
