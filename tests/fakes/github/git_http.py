"""Serves fetches and pushes with `git http-backend`."""

import base64
import subprocess

from .repository import GIT_ENVIRONMENT
from .wire import Response


def serve_git(hub, received):
    credentials = received.headers.get_all("Authorization", [])
    # What a client gets when it adds its own header to the one that actions/checkout left behind.
    if len(credentials) > 1:
        return Response(400, b'Duplicate header: "Authorization"\n', {"Content-Type": "text/plain"})
    token = hub.tokens.get(_secret(credentials[0])) if credentials else None
    if not (token and token.valid):
        return Response(401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
    name, _, path = received.path[1:].partition(".git/")
    repository = hub.visible(name, token)
    if repository is None:
        return Response(404, b"Repository not found.\n", {"Content-Type": "text/plain"})
    if token.suspended or not token.reads("contents"):
        return Response(403, b"Access to repository not granted.\n", {"Content-Type": "text/plain"})
    if "git-receive-pack" in f"{path}?{received.query_string}" and "contents" not in token.write:
        return Response(403, b"Write access to repository not granted.\n", {"Content-Type": "text/plain"})
    return _run_backend(repository, received, f"/{path}")


def _secret(header):
    scheme, _, value = header.partition(" ")
    user, _, secret = (
        base64.b64decode(value).decode().partition(":") if scheme.lower() == "basic" else [""] * 3
    )
    return secret if user == "x-access-token" else None


def _run_backend(repository, received, path):
    settings = ["uploadpack.allowAnySHA1InWant=true", "uploadpack.allowFilter=true", "http.receivepack=true"]
    # A fork's branch is not a branch of this repository: only refs/pull/N/head leads to it.
    forks = [pull for pull in list(repository.pulls.values()) if pull.fork]
    settings += [f"uploadpack.hideRefs=refs/heads/{pull.head}" for pull in forks]
    environment = GIT_ENVIRONMENT | {
        "GIT_PROJECT_ROOT": str(repository.git_dir),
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
