"""The prefix that all calls of an exploration share: the request, and a first look at the repository."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autoresearch.core import globs
from autoresearch.core.errors import UsageError
from autoresearch.evidence.excerpts import changed_lines, heading
from autoresearch.evidence.subject import Subject
from autoresearch.evidence.tools import repository_tools
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.listings import PROMPTS, file_names, listing, shown, within
from autoresearch.lab.saturation.arguments import SaturationArguments
from autoresearch.model.prompts import A, Prefix
from autoresearch.repo.exclusions import Exclusions

_CODE_CHARACTERS = 48_000
_DIFF_CHARACTERS = 24_000
_MOST_FILES, _MOST_LINES = 40, 400


@dataclass(frozen=True)
class Dossier:
    subject: Subject | None
    text: str
    code: str
    """The files that are shown, with their lines numbered."""

    def prefix(self, role: str, answer: type[A], web_searches: int = 0) -> Prefix[A]:
        system = PROMPTS.render("exploring.md.j2", role=role.strip(), tools=self.subject is not None)
        tools, version = (repository_tools(self.subject), self.subject.head.oid) if self.subject else ((), "")
        return Prefix(system, self.text, answer, tools, version, web_searches)


def _in_scope(subject: Subject, scope: tuple[str, ...]) -> list[str]:
    paths = [path for path in subject.head.blobs if not scope or globs.matches(scope, path)]
    if not paths:
        raise UsageError("No file matches the scope.", "Write it from the repository's root, as in `src/**`.")
    return sorted(paths, key=lambda path: (path.count("/"), path))


def _code(subject: Subject, paths: list[str]) -> str:
    exclusions = Exclusions(subject.rules, subject.settings.paths, paths)
    wanted = (path for path in paths if not exclusions.reason(path))
    return within(_CODE_CHARACTERS, (listing(subject.head, path, 1, _MOST_LINES) for path in wanted))


def _changes(subject: Subject) -> Iterator[str]:
    for file in subject.change.files[:_MOST_FILES]:
        yield "\n".join([heading(file), *(changed_lines(subject, file) if file.reviewable else ())])


def dossier(arguments: SaturationArguments, assignment: Assignment, more: Mapping[str, str]) -> Dossier:
    """`more` is further text of others', by heading. The caller bounds its length."""
    subject = assignment.subject if assignment.subject and assignment.subject.head.blobs else None
    given = {
        f"The {arguments.free_text}": shown(arguments.task),
        "More context": shown(arguments.text("context")),
        "What people have said about it": assignment.thread,
        **more,
    }
    code = ""
    if subject:
        paths = _in_scope(subject, arguments.scope)
        first = paths if arguments.scope else [path for path in paths if path.lower().startswith("readme")]
        code = _code(subject, first[:_MOST_FILES])
        given["The change under discussion"] = within(_DIFF_CHARACTERS, _changes(subject))
        given["The files in scope" if arguments.scope else "The repository's files"] = file_names(paths)
    texts = {title: text for title, text in given.items() if text.strip()}
    return Dossier(subject, PROMPTS.render("dossier.md.j2", texts=texts, code=code), code)
