"""Finds a repository's suites, at its root and in its subfolders."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from autoresearch.ecosystems.command_line import names_folder
from autoresearch.ecosystems.interface import Ecosystem, SuiteCommands, is_sample
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.registry import ECOSYSTEMS
from autoresearch.ecosystems.scripts import MAKEFILES, ScriptCall, calls_in
from autoresearch.repo.paths import is_within

_MAKE_TEST = re.compile(r"^(?:[\w./-]++ ++)*?test(?: ++[\w./-]++)*+ *+:(?!=)", re.MULTILINE)
# A Makefile that finds its projects by itself names none of them.
_FINDS_FOLDERS = re.compile(r"\$\((?:wildcard|foreach|shell find)|\bfind \.|\bfor \w+ in ")
_MAKE = SuiteCommands("make", "", "make test")
_CHORES = {"make", "mkdir", "rm", "echo", "touch"}


def is_reached(root: Project, folder: str, language: Ecosystem, suites: Iterable[SuiteCommands]) -> bool:
    """Whether one of these suites answers for that language's project in that folder."""
    return any(
        folder == suite.folder
        or language.reaches(root.at(suite.folder), folder.removeprefix(f"{suite.folder}/"))
        for suite in suites
        if suite.language == language.name and is_within(folder, suite.folder)
    )


def is_made(root: Project, folder: str) -> bool:
    """Whether `make test` answers for the project in that folder."""
    recipes = "\n".join(map(root.read, MAKEFILES))
    return folder == "." or names_folder(recipes, folder) or bool(_FINDS_FOLDERS.search(recipes))


def _suites(root: Project, language: Ecosystem, changed: Collection[str]) -> Iterator[SuiteCommands]:
    found: list[SuiteCommands] = []
    for folder in (".", *root.folders_with(language.manifests)):
        is_wanted = not is_sample(folder) or any(is_within(path, folder) for path in changed)
        if (
            is_wanted
            and not is_reached(root, folder, language, found)
            and (suite := language.detect(root.at(folder)))
        ):
            for each in (suite, *suite.others):
                found.append(replace(each, others=(), folder=folder, language=language.name))
                yield found[-1]


def _beside_make(root: Project, found: list[SuiteCommands]) -> list[SuiteCommands]:
    """`make test` may be the real suite, a second one, or only a way to start the one that was found."""
    programs = {language.name: language.beside_make for language in ECOSYSTEMS}
    own = [suite for suite in found if suite.folder == "."]
    if not all(programs[suite.language] for suite in own):
        return found
    theirs = "|".join(programs[suite.language] for suite in own)
    calls = list(calls_in("make test", ScriptCall((), ".", {}), root.read))
    names = {posixpath.basename(call.words[0]) for call in calls} - _CHORES
    is_only_a_start = bool(names) and all(re.fullmatch(theirs, name) for name in names)
    job = root.test_job(lambda call: call.words[0] == "make" and "test" in call.words)
    is_in_a_workflow = any(suite.job for suite in own)
    if job and not is_in_a_workflow:
        return [suite for suite in found if suite not in own]
    return found if is_only_a_start or (is_in_a_workflow and not job) else [*found, _MAKE]


def _only_starts(root: Project, found: list[SuiteCommands]) -> bool:
    """Whether all that `make test` runs is in the folders of these suites, or is given one of them."""
    calls = list(calls_in("make test", ScriptCall((), ".", {}), root.read))[1:]
    ours = [
        any(is_within(c.folder, s.folder) or names_folder(" ".join(c.words), s.folder) for s in found)
        for c in calls
    ]
    rest = {call.words[0] for call, is_ours in zip(calls, ours, strict=True) if not is_ours}
    return any(ours) and rest <= {"make", *_CHORES}


def detect(root: Project, changed: Collection[str] = ()) -> list[SuiteCommands]:
    """A sample counts only if `changed` has a file of it. `make test` stands in for a suite at the root."""
    found = [suite for language in ECOSYSTEMS for suite in _suites(root, language, changed)]
    has_make_test = any(_MAKE_TEST.search(root.read(name)) for name in MAKEFILES)
    if has_make_test and any(suite.folder == "." for suite in found):
        found = _beside_make(root, found)
    if has_make_test and all(suite.folder != "." for suite in found) and not _only_starts(root, found):
        # A Makefile that does more than start the projects in subfolders knows best how to run them.
        return [_MAKE, *(s for s in found if not is_made(root, s.folder))]
    return sorted(found, key=lambda suite: suite.folder != ".")


def files_of_suite(suite: SuiteCommands, paths: Iterable[str]) -> list[str]:
    """Of these, those in its folder that are named as tests, in its language if that is known."""
    languages = [language for language in ECOSYSTEMS if suite.language in ("", language.name)]
    pattern = re.compile("|".join(language.test_modules for language in languages))
    return [path for path in paths if is_within(path, suite.folder) and pattern.search(path)]
