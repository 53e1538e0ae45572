"""The fake as tests see it, and the order in which it treats a request."""

import re
import threading
import traceback

from . import checks, comments, dependencies, pulls, queries, rest, reviews
from .contracts import check_rest, contracts_installed
from .faults import Failure, Hook, RateLimit
from .git_http import serve_git
from .repository import Repository
from .request import Request
from .state import ACTIONS_BOT, Pull, Token, next_id
from .wire import Refusal, Server, Violation, json_response

ROUTES = [*pulls.ROUTES, *reviews.ROUTES, *comments.ROUTES, *checks.ROUTES, *dependencies.ROUTES]
GIT_PATH = re.compile(r"/[^/]+/[^/]+\.git/")


class FakeGitHub:
    """Serves one repository inside a `with` block.

    `violations` lists the requests that no correct client sends, and the fake's own crashes.
    A `path_regex` is searched for in the path, without its query string.
    """

    def __init__(self, folder, full_name="octo/shop"):
        self._server = Server(self._answer)
        self._lock = threading.Lock()
        self._hooks, self._failures, self._limits = [], [], []
        self.url = self._server.url
        self.graphql_url = f"{self.url}/graphql"
        self.clone_url = f"{self.url}/{full_name}.git"
        self.repository = Repository(folder, full_name, self.url)
        self.git_dir = self.repository.git_dir
        self.tokens, self.pulls = {}, {}
        self.dependency_changes = None
        self.check_runs, self.requests, self.violations = [], [], []
        self.token = self.add_token(write={"pull_requests", "checks", "issues"})

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *exception):
        self._server.stop()

    @property
    def writes(self):
        """The requests that changed something, or tried to."""
        return [r for r in self.requests if (queries.is_mutation(r) if r.is_graphql else r.method != "GET")]

    def add_token(self, login=ACTIONS_BOT, write=("pull_requests", "checks", "issues", "contents")):
        secret = f"ghs_fake{next_id():032}"
        self.tokens[secret] = Token(login, frozenset(write))
        return secret

    def open_pull(
        self,
        head="feature",
        base="main",
        title="A change",
        body="",
        draft=False,
        author="contributor",
        fork=False,
    ):
        number = len(self.pulls) + 1
        self.repository.git("symbolic-ref", f"refs/pull/{number}/head", f"refs/heads/{head}")
        self.pulls[number] = Pull(
            repository=self.repository,
            number=number,
            head=head,
            base=base,
            title=title,
            body=body,
            draft=draft,
            author=author,
            fork=fork,
        )
        return self.pulls[number]

    def before(self, method, path_regex, callback, times=1):
        """Call `callback()` before handling a matching request."""
        self._hooks.append(Hook(method, path_regex, times, callback))

    def fail(self, method, path_regex, status=502, after_write=False, times=1):
        self._failures.append(Failure(method, path_regex, times, status, after_write))

    def rate_limit(self, method, path_regex, kind="secondary", status=403, wait=1, times=1):
        """Limit matching requests for `wait` seconds. None means a minute that no header announces."""
        self._limits.append(RateLimit(method, path_regex, times, kind, status, wait))

    def advance(self, seconds):
        """Shorten every running rate limit. Given to a client as its `sleep`, it saves the real wait."""
        for limit in self._limits:
            limit.ends_at -= seconds

    def _answer(self, received):
        if GIT_PATH.match(received.path):
            return serve_git(self, received)
        request = Request.decode(received, self.tokens)
        self.requests.append(request)
        try:
            response = self._handle(request)
        except Refusal as refusal:
            if isinstance(refusal, Violation):
                self.violations.append(f"{request.method} {request.path}: {refusal}")
            response = refusal.response
        except Exception:  # noqa: BLE001 - on this thread no test would see it
            self.violations.append(f"{request.method} {request.path}: {traceback.format_exc()}")
            response = json_response(500, {"message": "The fake crashed; see its violations"})
        request.status = response.status
        return response

    def _handle(self, request):
        with self._lock:
            hooks = [hook for hook in self._hooks if hook.fires(request)]
        # Outside the lock, so that a callback can make requests of its own.
        for hook in hooks:
            hook.callback()
        with self._lock:
            if request.token is None:
                raise Refusal(401, "Bad credentials")
            self._apply_limits(request)
            failure = next((failure for failure in self._failures if failure.fires(request)), None)
            if failure is None:
                return self._route(request)
            if failure.after_write:
                self._route(request)
            raise Refusal(failure.status, "Server Error")

    def _apply_limits(self, request):
        for limit in self._limits:
            limit.refuse_early_retry(request)
        for limit in self._limits:
            if limit.fires(request):
                raise limit.begin()

    def _route(self, request):
        if not isinstance(request.body, dict | None):
            raise Violation(400, "Body should be a JSON object")
        if request.is_graphql:
            return queries.execute(self, request)
        if contracts_installed():
            check_rest(request)
        return rest.dispatch(ROUTES, self, request)
