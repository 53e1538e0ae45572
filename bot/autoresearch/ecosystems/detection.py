"""Finds a repository's suites, at its root and in its subfolders."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from autoresearch.ecosystems.command_line import names_folder
from autoresearch.ecosystems.interface import TEST_FOLDER, Ecosystem, SuiteCommands
from autoresearch.ecosystems.project import Project, is_within
from autoresearch.ecosystems.registry import ECOSYSTEMS
from autoresearch.ecosystems.scripts import MAKEFILES

_MAKE_TEST = re.compile(r"^(?:[\w./-]++ ++)*?test(?: ++[\w./-]++)*+ *+:(?!=)", re.MULTILINE)
# A Makefile that finds its projects by itself names none of them.
_FINDS_FOLDERS = re.compile(r"\$\((?:wildcard|foreach|shell find)|\bfind \.|\bfor \w+ in ")
_SAMPLES = re.compile(
    r"(?:^|/)(?:[_.][^/]+|examples?|samples?|templates?|docs?|benchmarks?|third[_-]?party|external|deps)/"
)


def is_sample(folder: str) -> bool:
    """Whether a project there is an example, a fixture or someone else's, and so no part of the product."""
    return bool(TEST_FOLDER.search(f"{posixpath.dirname(folder)}/") or _SAMPLES.search(f"{folder}/"))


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


def detect(root: Project, changed: Collection[str] = ()) -> list[SuiteCommands]:
    """A sample counts only if `changed` has a file of it. `make test` stands in for a suite at the root."""
    found = [suite for language in ECOSYSTEMS for suite in _suites(root, language, changed)]
    if all(suite.folder != "." for suite in found) and any(
        _MAKE_TEST.search(root.read(n)) for n in MAKEFILES
    ):
        # Where the Makefile runs the projects in subfolders, it knows best how.
        return [SuiteCommands("make", "", "make test"), *(s for s in found if not is_made(root, s.folder))]
    return sorted(found, key=lambda suite: suite.folder != ".")


def files_of_suite(suite: SuiteCommands, paths: Iterable[str]) -> list[str]:
    """Of these, those in its folder that are named as tests, in its language if that is known."""
    languages = [language for language in ECOSYSTEMS if suite.language in ("", language.name)]
    pattern = re.compile("|".join(language.test_modules for language in languages))
    return [path for path in paths if is_within(path, suite.folder) and pattern.search(path)]
