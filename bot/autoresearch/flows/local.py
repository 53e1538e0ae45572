"""Reviews a change, or whole files, in the user's own repository."""

from contextlib import suppress
from dataclasses import replace

from autoresearch.core.changes import Change
from autoresearch.core.errors import UsageError
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.flows.memory import Memory
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.review import run_gates
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.flows.subjects import read_subject, scoped_subject
from autoresearch.flows.work_tree import read_work_tree
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.git import Git
from autoresearch.repo.history import (
    Remote,
    contains,
    is_on_a_main_branch,
    merge_base,
    required_commit,
    usual_base,
)
from autoresearch.repo.tree import Tree

_MOST_NAMED = 10


def _staleness(git: Git, ref: str, commit: str) -> list[str]:
    now = git.commit(ref)
    if now in (commit, None):
        return []
    paths = git.text("diff-tree", "-r", "--name-only", commit, str(now)).split("\n")
    named = ", ".join(f"`{path}`" for path in paths[:_MOST_NAMED] if path) or "none"
    return [
        f"Staleness warning: this describes {commit[:7]}, but {ref} moved to {str(now)[:7]} meanwhile. "
        f"Changed files: {named}{', and more' if len(paths) > _MOST_NAMED else ''}. Run it again."
    ]


def _run(
    git: Git, subject: Subject, head: str | None, against: object, runtime: Runtime, options: Options
) -> Outcome:
    ref = head or "HEAD"
    branch = git.text("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", ref, ok=(0, 128))
    memory = Memory(
        runtime.cache, str(git.folder), branch, against, "predict" if options.command == "predict" else ""
    )
    # A full review looks at every file again, and still knows what is open. A plain `predict` starts afresh.
    state = memory.recall() if options.incremental or options.command != "predict" else ReviewState()
    outcome = run_gates(subject, state, runtime, options, Standing())
    if outcome.state != state:
        memory.keep(outcome.state)
    return outcome.noting(*_staleness(git, ref, subject.change.head))


def _marked(subject: Subject, head: str | None) -> Subject:
    return replace(
        subject, foreign=bool(head) and not contains(subject.head.git, "HEAD", subject.change.head)
    )


def _commands(tree: Tree) -> object:
    """None if the settings cannot be read."""
    with suppress(UsageError):
        settings = read_settings(tree)
        return settings.regression, settings.ship.commands
    return None


def _has_foreign_commands(subject: Subject) -> bool:
    """Whether the base brings commands of its own, and is on neither the user's branch nor the main one."""
    git, base = subject.head.git, subject.rules.oid
    if base == subject.change.base or _commands(subject.rules) == _commands(subject.base):
        return False
    return not (contains(git, "HEAD", base) or is_on_a_main_branch(git, base))


def change_subject(
    git: Git, base: str | None, head: str | None, runtime: Runtime, options: Options
) -> Subject:
    """With no `head`, it is the work tree, uncommitted work included."""
    head_commit = required_commit(git, head or "HEAD")
    base = base or usual_base(git)
    base_commit = required_commit(git, base)
    fork = merge_base(git, base_commit, head_commit, Remote("origin"))
    messages = git.text(
        "log", "--no-show-signature", "--no-merges", "-20", "--format=%B", f"{fork}..{head_commit}", "--"
    )
    about = Change(base=fork, head=head_commit, files=(), description=messages)
    tree = Tree(git, head_commit) if head else read_work_tree(git)
    subject = read_subject(about, tree, Tree(git, base_commit), f"on {base}", runtime, options)
    return replace(subject, foreign=True) if _has_foreign_commands(subject) else _marked(subject, head)


def review_change(
    git: Git, base: str | None, head: str | None, runtime: Runtime, options: Options
) -> Outcome:
    base = base or usual_base(git)
    subject = change_subject(git, base, head, runtime, options)
    # A commit id names no lasting line of work, so all such bases share one record.
    against = git.text("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", base, ok=(0, 128))
    return _run(git, subject, head, against, runtime, options)


def _review_scope(
    git: Git, scope: tuple[str, ...], head: str | None, runtime: Runtime, options: Options
) -> Outcome:
    commit = required_commit(git, head or "HEAD")
    tree = Tree(git, commit) if head else read_work_tree(git)
    subject = _marked(scoped_subject(scope, commit, tree, tree, runtime, options), head)
    return _run(git, subject, head, scope, runtime, options)


def review_local(
    git: Git, scope: tuple[str, ...], base: str | None, head: str | None, runtime: Runtime, options: Options
) -> Outcome:
    """Whole files if there is a scope, else the change."""
    if scope and base:
        raise UsageError("A scope is whole files, and --base is for a change.", "Give one or the other.")
    return (
        _review_scope(git, scope, head, runtime, options)
        if scope
        else review_change(git, base, head, runtime, options)
    )
