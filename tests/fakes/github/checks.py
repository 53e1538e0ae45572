"""Routes for check runs."""

from .payloads import check_run_payload, is_bot
from .rest import FORBIDDEN, Route, found, invalid, page_of
from .state import CheckRun
from .wire import Refusal, json_response

STATUSES = ("queued", "in_progress", "completed")
# Only GitHub itself sets "stale".
CONCLUSIONS = ("success", "failure", "neutral", "skipped", "cancelled", "timed_out", "action_required")
LEVELS = ("notice", "warning", "failure")
# Documented as characters, but counted in bytes.
MAX_TEXT_BYTES = 65_535
MAX_ANNOTATIONS = 50
MAX_ANNOTATION_TITLE = 255
MAX_ACTIONS = 3
MAX_ACTION_CHARACTERS = {"label": 20, "identifier": 20, "description": 40}


def create_run(hub, request):
    fields = request.fields
    if not is_bot(request.token.login):
        raise Refusal(403, "You must authenticate via a GitHub App.")
    _require(fields, "name", "head_sha")
    if request.repository.commit(fields["head_sha"]) != fields["head_sha"]:
        raise Refusal(422, f"No commit found for SHA: {fields['head_sha']}")
    _check_run(fields)
    run = CheckRun(app=request.token.login, name=fields["name"], head_sha=fields["head_sha"])
    _apply(run, fields)
    request.repository.check_runs.append(run)
    return json_response(201, check_run_payload(request.repository, run))


def update_run(hub, request, run_id):
    run = found(run for run in request.repository.check_runs if run.id == int(run_id))
    if run.app != request.token.login:
        raise Refusal(403, FORBIDDEN)
    _check_run(request.fields)
    _apply(run, request.fields)
    return json_response(200, check_run_payload(request.repository, run))


def list_runs(hub, request, ref):
    sha = request.repository.commit(ref)
    if sha is None:
        raise Refusal(422, f"No commit found for SHA: {ref}")
    query = request.query
    runs = [run for run in request.repository.check_runs if run.head_sha == sha]
    if query.get("filter", "latest") == "latest":
        runs = {(run.app, run.name): run for run in runs}.values()
    payloads = [
        check_run_payload(request.repository, run)
        for run in sorted(runs, key=lambda run: run.id, reverse=True)
        if query.get("check_name", run.name) == run.name and query.get("status", run.status) == run.status
    ]
    return page_of(hub, request, payloads, key="check_runs")


def _apply(run, fields):
    output = fields.get("output", {})
    for name in ("name", "external_id", "details_url"):
        setattr(run, name, fields.get(name, getattr(run, name)))
    for name in ("title", "summary", "text"):
        setattr(run, name, output.get(name, getattr(run, name)))
    run.annotations.extend(output.get("annotations", []))
    if "conclusion" in fields:
        run.status, run.conclusion = "completed", fields["conclusion"]
    elif "status" in fields:
        run.status, run.conclusion = fields["status"], None


def _check_run(fields):
    _expect(fields.get("status", "queued") in STATUSES, "status", f"must be one of {STATUSES}")
    if "conclusion" in fields or "completed_at" in fields or fields.get("status") == "completed":
        _expect(fields.get("conclusion") in CONCLUSIONS, "conclusion", f"must be one of {CONCLUSIONS}")
    if "output" in fields:
        _check_output(fields["output"])
    actions = fields.get("actions", [])
    _expect(len(actions) <= MAX_ACTIONS, "actions", f"holds at most {MAX_ACTIONS} items")
    for action in actions:
        for name, limit in MAX_ACTION_CHARACTERS.items():
            _expect(0 < len(action.get(name, "")) <= limit, name, f"takes 1 to {limit} characters")


def list_suites(hub, request, sha):
    """One suite for each branch at the commit, created when that was pushed."""
    repository = request.repository
    branches = repository.git(
        "for-each-ref", f"--points-at={sha}", "--format=%(refname:short)", "refs/heads"
    ).split()
    suites = [{"head_sha": sha, "created_at": repository.pushed_at(branch)} for branch in branches]
    return json_response(200, {"total_count": len(suites), "check_suites": suites})


def _check_output(output):
    _require(output, "title", "summary")
    _limit_bytes(output, "summary", "text")
    annotations = output.get("annotations", [])
    _expect(len(annotations) <= MAX_ANNOTATIONS, "annotations", f"holds at most {MAX_ANNOTATIONS} items")
    for annotation in annotations:
        _require(annotation, "path", "start_line", "end_line", "annotation_level", "message")
        _limit_bytes(annotation, "message", "raw_details")
        start, end = annotation["start_line"], annotation["end_line"]
        _expect(0 < start <= end, "start_line", "must be between 1 and end_line")
        _expect(annotation["annotation_level"] in LEVELS, "annotation_level", f"must be one of {LEVELS}")
        _expect(len(annotation.get("title", "")) <= MAX_ANNOTATION_TITLE, "title", "is too long")
        for column in annotation.keys() & {"start_column", "end_column"}:
            _expect(start == end, column, "is allowed only on a single line")


def _require(fields, *names):
    for name in names:
        _expect(fields.get(name), name, "is missing")


def _limit_bytes(fields, *names):
    for name in names:
        size = len(fields.get(name, "").encode())
        _expect(size <= MAX_TEXT_BYTES, name, f"exceeds a maximum bytesize of {MAX_TEXT_BYTES}")


def _expect(condition, field, complaint):
    if not condition:
        raise invalid("CheckRun", field, f"{field} {complaint}")


ROUTES = [
    Route("POST", "/check-runs", create_run, needs=("checks",)),
    Route("PATCH", r"/check-runs/(\d+)", update_run, needs=("checks",)),
    Route("GET", "/commits/(.+)/check-runs", list_runs, reads=("checks",)),
    Route("GET", "/commits/(.+)/check-suites", list_suites, reads=("checks",)),
]
