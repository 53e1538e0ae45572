"""Events, each named as GitHub names it: the body of a webhook delivery, or a workflow's event file."""

from . import payloads


class Event(dict):
    """The payload, with the event's `name`."""

    def __init__(self, name, action, sender, /, **fields):
        super().__init__(action=action, sender=payloads.user_payload(sender), **fields)
        self.name = name


def pull_request(pull, action="opened", sender=None, **more):
    """`more` is for fields such as the `changes` of `edited`."""
    fields = {"number": pull.number, "pull_request": payloads.pull_payload(pull), **more}
    return _in(pull.repository, "pull_request", action, sender or pull.author, **fields)


def push(repository, branch="main", before="0" * 40, modified=()):
    fields = {"ref": f"refs/heads/{branch}", "after": repository.tip(branch), "deleted": False}
    fields |= {"before": before, "forced": False, "commits": [{"modified": list(modified)}]}
    return _in(repository, "push", None, "maintainer", **fields)


def schedule():
    """It may hold nothing but its cron line."""
    event = Event("schedule", None, "maintainer")
    event.clear()
    event["schedule"] = "23 4 * * 1"
    return event


def workflow_dispatch(repository, branch="main"):
    return _in(repository, "workflow_dispatch", None, "maintainer", ref=f"refs/heads/{branch}", inputs=None)


def issue_comment(issue, comment, action="created"):
    fields = {
        "issue": payloads.issue_payload(issue),
        "comment": payloads.issue_comment_payload(issue, comment),
    }
    return _in(issue.repository, "issue_comment", action, comment.editor or comment.author, **fields)


def pull_request_review_comment(pull, comment, action="created"):
    (thread,) = [thread for thread in pull.threads if comment in thread.comments]
    return _in(
        pull.repository,
        "pull_request_review_comment",
        action,
        comment.editor or comment.author,
        pull_request=payloads.pull_payload(pull),
        comment=payloads.review_comment_payload(pull, thread, comment),
    )


def pull_request_review_thread(pull, thread):
    """Says `resolved` or `unresolved`, as the thread now is."""
    comments = [payloads.review_comment_payload(pull, thread, comment) for comment in thread.comments]
    return _in(
        pull.repository,
        "pull_request_review_thread",
        "resolved" if thread.resolved else "unresolved",
        thread.resolved_by or "maintainer",
        pull_request=payloads.pull_payload(pull),
        thread={"node_id": thread.id, "comments": comments},
    )


def check_run(repository, run, action="rerequested", sender="maintainer"):
    suite = _suite(repository, run.head_sha)
    fields = {"check_suite": suite, "pull_requests": suite["pull_requests"]}
    return _in(
        repository,
        "check_run",
        action,
        sender,
        check_run=payloads.check_run_payload(repository, run) | fields,
    )


def check_suite(repository, head_sha, action="rerequested", sender="maintainer"):
    return _in(repository, "check_suite", action, sender, check_suite=_suite(repository, head_sha))


def merge_group(group, action="checks_requested"):
    fields = {
        "head_sha": group.head_sha,
        "head_ref": group.ref,
        "base_sha": group.base_sha,
        "base_ref": f"refs/heads/{group.pull.base}",
    }
    return _in(group.pull.repository, "merge_group", action, "maintainer", merge_group=fields)


def workflow_run(run, action="completed"):
    payload = payloads.workflow_run_payload(run)
    return _in(run.pull.repository, "workflow_run", action, run.pull.author, workflow_run=payload)


def installation(installed, action="created"):
    fields = {
        "installation": payloads.installation_payload(installed),
        "repositories": _brief(installed.repositories),
    }
    return Event("installation", action, "maintainer", **fields)


def installation_repositories(installed, added=(), removed=()):
    return Event(
        "installation_repositories",
        "added" if added else "removed",
        "maintainer",
        installation=payloads.installation_payload(installed),
        repository_selection="selected",
        repositories_added=_brief(added),
        repositories_removed=_brief(removed),
    )


def _in(repository, name, action, sender, /, **fields):
    return Event(name, action, sender, repository=payloads.repository_payload(repository), **fields)


def _suite(repository, head_sha):
    pulls = payloads.linked_pulls(repository, head_sha)
    return {
        "head_sha": head_sha,
        "head_branch": pulls[0]["head"]["ref"] if pulls else None,
        "pull_requests": pulls,
    }


def _brief(repositories):
    return [
        {"id": item.id, "name": item.name, "full_name": item.full_name, "private": True}
        for item in repositories
    ]
