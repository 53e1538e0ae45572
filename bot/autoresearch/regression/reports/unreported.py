"""Finds the tests that the change's tree has and no report does. Comparing the sides cannot show those."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from autoresearch.ecosystems.interface import is_sample
from autoresearch.ecosystems.registry import ecosystem_of
from autoresearch.regression.definitions import TestFile
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.not_run import imports_from, is_allowed, is_end_to_end, projects_of
from autoresearch.regression.reports.ci_edits import is_ci_file
from autoresearch.regression.reports.freshness import changed_files
from autoresearch.regression.reports.unaffected import spared_among
from autoresearch.repo.paths import is_within
from autoresearch.repo.target import ReviewTarget
from autoresearch.text import globs
from autoresearch.workspace.suite import WHOLE, SuiteRun

_RUNNER_SETTINGS = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.cfg|pytest\.ini|conftest\.py|Makefile|package\.json|pom\.xml"
    r"|build\.gradle(?:\.kts)?|\.mocharc\.\w+|(?:jest|vite|vitest)\.config\.\w+)$"
)
# With the rest of its line, and the list that starts there.
_LEAVES_OUT = re.compile(
    r"""(?:ignore|exclude|norecursedirs|deselect|["' ]not )[^\n\[]{0,300}+"""
    r"(?:\[[^\]]{0,1000}|(?<==)(?:\n[ \t].{0,300}){1,30})?",
    re.IGNORECASE,
)
_SECTION = re.compile(r"^(?=\[)", re.MULTILINE)
_OTHER_TOOL = re.compile(r"lint|ruff|flake8|mypy|black|isort|prettier|coverage|paths-ignore", re.IGNORECASE)
_RUNNER = re.compile(r"\b(?:pytest|jest|vitest|mocha)\b")
_TAG = re.compile(r"""(?:\bmark\.|@Tag\(")(\w++)""")
# A skip, a tag or a table can take a test out of a report, or give it another name there.
_PLAIN_TEST = re.compile(r"""(?:async )?def test|func Test(?!Main)|(?:test|it)\( ?["']|@Test [^@{]*+\{""")
_CONDITION = re.compile(r"^[ \t]*+if\b(?! __name__)", re.MULTILINE)
_NOT_BUILT = re.compile(r"^//go:build|^__test__ = False|^xdescribe|^describe\.skip", re.MULTILINE)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w++", text))


def _about_tests(path: str, text: str) -> str:
    """What a linter or a packager leaves out says nothing of which tests run."""
    if path.endswith((".toml", ".cfg", ".ini")):
        untitled, *sections = _SECTION.split(text)
        return untitled + "".join(each for each in sections if "test" in each.partition("]")[0])
    return "\n".join(line for line in text.split("\n") if not _is_for_another_tool(line))


def _is_for_another_tool(line: str) -> bool:
    found = _LEAVES_OUT.search(line)
    before = line[: found.start() + len("ignore")] if found else ""
    return bool(_OTHER_TOOL.search(before) and not _RUNNER.search(before))


def _spelling(text: str) -> str:
    """Reporters join and space a name's words in their own ways."""
    return re.sub(r"[\W_]+", " ", f" {text} ").lower()


def _plain_tests_missing(file: TestFile, reported: str) -> set[str]:
    """Not those within other definitions, and none if a condition may be around them."""
    texts = [each.text for each in file.definitions]
    return {
        each.name
        for each in ([] if _CONDITION.search(file.rest) else file.definitions)
        if _PLAIN_TEST.match(each.text) and f"{_spelling(each.name)}$" not in reported
        if not any(each.text in text[1:] for text in texts)
    }


class UnreportedTests:
    def __init__(self, target: ReviewTarget, edits: TestEdits, run: SuiteRun) -> None:
        """`run` has all of the change's reports."""
        self._target, self._edits, self._run = target, edits, run
        self._sources, self._tree = edits.head, edits.head.tree
        self._silent = set(edits.head.silent_in([run]))
        self._heard = [path for path in edits.head.modules if path not in self._silent]

    def missed(self) -> list[str]:
        """Whole files that the change can affect, and single tests that it adds."""
        files = [path for path in sorted(self._silent) if self._is_expected(path)]
        return [*self._affected(files), *self._added()]

    @cached_property
    def _projects(self) -> dict[str, str]:
        return {path: root or "." for path, root in projects_of(self._tree, self._sources.modules).items()}

    @cached_property
    def _heard_folders(self) -> set[str]:
        heard = (path for path in self._heard if self._sources.declared_in(path))
        return {str(folder) for path in heard for folder in PurePosixPath(path).parents}

    @cached_property
    def _unplaced(self) -> str:
        cases = self._run.cases.values()
        return "".join(_spelling(c.id) for c in cases if c.id != WHOLE and not self._sources.files_of(c))

    @cached_property
    def _in_ci(self) -> set[str]:
        return _words(" ".join(map(self._tree.text, filter(is_ci_file, self._tree.blobs))))

    @cached_property
    def _settings_files(self) -> list[str]:
        return [path for path in self._tree.blobs if is_ci_file(path) or _RUNNER_SETTINGS.search(path)]

    @cached_property
    def _in_settings(self) -> set[str]:
        return _words(" ".join(map(self._tree.text, self._settings_files)))

    @cached_property
    def _left_out(self) -> set[str]:
        texts = (_about_tests(path, self._tree.text(path)) for path in self._settings_files)
        return _words(" ".join(found for text in texts for found in _LEAVES_OUT.findall(text)))

    def _is_expected(self, path: str) -> bool:
        text, stem = self._tree.text(path), PurePosixPath(path).stem
        names = [_spelling(each.name) for each in self._sources.read(path).definitions]
        return bool(self._sources.declared_in(path) and names) and not (
            self._is_waived(path)
            or path in self._run.cases
            or _NOT_BUILT.search(text)
            or is_end_to_end(path, self._tree)
            or any(name.strip() and name in self._unplaced for name in (*names, _spelling(stem)))
            or {stem.partition(".")[0], *_TAG.findall(text)} & self._left_out
            or self._is_in_a_folder_left_out(path)
            or self._is_inherited(path)
        )

    def _is_waived(self, path: str) -> bool:
        return is_allowed(self._target, [path]) or globs.matches(self._target.settings.paths.ignore, path)

    def _is_inherited(self, path: str) -> bool:
        """Its tests are reported under the classes that extend it."""
        if not (classes := re.findall(r"\bclass (\w++)", self._tree.text(path))):
            return False
        extends = re.compile(rf"(?:extends|class \w++\([\w., ]*?) ?\b(?:{'|'.join(classes)})\b")
        return any(extends.search(self._tree.text(other)) for other in self._heard)

    def _is_in_a_folder_left_out(self, path: str) -> bool:
        """By name, or because the settings name only the folders beside it."""
        silent = [str(each) for each in PurePosixPath(path).parents if str(each) not in self._heard_folders]
        if not silent or self._projects[path] in silent:
            return is_sample(self._projects[path])
        above, name = posixpath.split(silent[-1])
        if is_sample(silent[-1].rpartition("/")[2]) or _words(name) <= self._left_out:
            return True
        beside = (posixpath.basename(f) for f in self._heard_folders if posixpath.dirname(f) == above)
        is_chosen = [_words(each) <= self._in_settings for each in beside if each != "."]
        return bool(is_chosen) and all(is_chosen) and not _words(name) <= self._in_ci

    def _affected(self, files: list[str]) -> list[str]:
        changed = changed_files(self._edits) if files else set()
        if changed <= {*self._sources.modules, *self._edits.base.modules}:
            return [path for path in files if changed and imports_from(self._tree, [path], changed)]
        spared = spared_among(self._target, {self._projects[path] for path in files})
        return [path for path in files if not any(is_within(path, folder) for folder in spared)]

    def _added(self) -> Iterator[str]:
        """Only in a file whose older tests are all reported, which shows that we know what to look for."""
        edited = [path for path in self._heard if path in self._edits.edited and ecosystem_of(path)]
        cases = self._run.cases.values() if edited else ()
        # Its own name comes last, but for any parameters.
        reported = "$".join(_spelling(name) for c in cases for name in (*c.names, c.id)) + "$"
        failed = {error.file for error in self._run.errors}
        for path in (path for path in edited if path not in failed and not self._is_waived(path)):
            before, after = self._edits.base.read(path), self._sources.read(path)
            missing = sorted(_plain_tests_missing(after, reported))
            if not (self._edits.adds_a_skip or any(name in before.by_name for name in missing)):
                yield from (f"{path}::{name}" for name in missing)
