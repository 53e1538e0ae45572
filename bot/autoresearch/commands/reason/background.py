"""The task with what is needed to understand it, as every role but the critic reads it."""

from collections import Counter

from autoresearch.commands.reason.panel import GENERAL, PROMPTS
from autoresearch.core.plaintext import clipped
from autoresearch.evidence.excerpts import changed_lines, heading
from autoresearch.evidence.subject import Subject
from autoresearch.lab.assignment import Assignment

_THREAD_CHARACTERS = 30_000
_DESCRIPTION_CHARACTERS = 4_000
_DIFF_CHARACTERS = 30_000
_FILES_NAMED = 200


def _both_ends(thread: str) -> str:
    """A thread's start sets the question, and its end is where things stand."""
    if len(thread) <= _THREAD_CHARACTERS:
        return thread
    half = _THREAD_CHARACTERS // 2
    return f"{thread[:half]}\n(the middle is left out)\n{thread[-half:]}"


def _diff(subject: Subject) -> str:
    diff = ""
    for file in subject.change.files:
        if len(diff) > _DIFF_CHARACTERS:
            break
        diff += "\n".join([heading(file), *(changed_lines(subject, file) if file.reviewable else ()), ""])
    return diff if len(diff) <= _DIFF_CHARACTERS else f"{diff[:_DIFF_CHARACTERS]}\n(the rest is left out)"


def background(task: str, domain: str, assignment: Assignment) -> str:
    subject, description, diff = assignment.subject, "", ""
    if subject and subject.change.files:
        description = f"{subject.change.title}\n\n{subject.change.description}".strip()
        diff = _diff(subject)
    return PROMPTS.render(
        "task.md.j2",
        task=task,
        domain="" if domain == GENERAL else domain,
        thread=_both_ends(assignment.thread.strip()),
        description=clipped(description, _DESCRIPTION_CHARACTERS),
        diff=diff,
    )


def file_list(subject: Subject) -> str:
    """The tools cannot list files, so an author needs somewhere to start."""
    paths = sorted(subject.head.blobs, key=lambda path: (path.count("/"), path))
    folders = Counter(path.rpartition("/")[0] for path in paths[_FILES_NAMED:]).most_common(_FILES_NAMED // 2)
    return PROMPTS.render("repository.md.j2", paths=sorted(paths[:_FILES_NAMED]), folders=sorted(folders))
