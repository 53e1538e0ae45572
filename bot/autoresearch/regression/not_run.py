"""Finds the tests that were seen and not compared, and decides whether the verdict can do without them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from pathlib import PurePosixPath

from autoresearch.ecosystems.detection import is_made, is_reached
from autoresearch.ecosystems.interface import is_sample
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.registry import ecosystem_of
from autoresearch.errors import UsageError
from autoresearch.regression.affected import PROSE, unaffected
from autoresearch.regression.reach import CommandReach
from autoresearch.regression.sources import TestSources
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.paths import is_within
from autoresearch.repo.symbols.imports import Resolver, imported_as
from autoresearch.repo.symbols.outline import outline_of
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.text import globs
from autoresearch.text.plaintext import list_names
from autoresearch.text.redaction import redact
from autoresearch.workspace.plan import TestPlan, names_tests, project_of

_MOST_NAMED = 3
# For the languages and build tools that we cannot run yet: how their files end, and what marks a project.
_OTHER_MANIFESTS = {
    (".java", ".kt", ".scala", ".groovy"): r"build\.(?:sbt|xml|mill)",
    (".c", ".cc", ".cpp", ".cxx"): r"meson\.build",
    (".cs", ".fs", ".vb"): r".*\.(?:(?:cs|fs|vb)proj|sln)",
    (".rb",): r".*\.gemspec",
    (".t",): r"Makefile\.PL|Build\.PL|cpanfile|dist\.ini",
    (".php",): r"composer\.json",
    (".exs",): r"mix\.exs",
    (".dart",): r"pubspec\.yaml",
    (".swift",): r"Package\.swift",
    (".R",): r"DESCRIPTION",
}


def is_allowed(target: ReviewTarget, names: Iterable[str]) -> bool:
    return any(globs.matches(target.settings.regression.allow_not_run, name) for name in names if name)


def imports_from(tree: Tree, files: Iterable[str], changed: Collection[str]) -> str:
    """A changed file that these are, or that they import, however indirectly."""
    resolver, parts = Resolver(tree.blobs), defaultdict(list)
    for path in filter(ecosystem_of, tree.blobs):
        parts[imported_as(path)].append(path)
    pending, seen = list(files), set[str]()
    while pending:
        if (path := pending.pop()) in changed:
            return path
        if path not in seen:
            seen.add(path)
            imports = outline_of(path, tree.text(path)).imports
            reached = [
                imported_as(path),
                *(found for each in imports for found in resolver.targets(path, each)),
            ]
            folders = PurePosixPath(path).parents if path.endswith(".py") else ()
            reached += [str(folder / name) for folder in folders for name in ("__init__.py", "conftest.py")]
            pending += [file for name in reached for file in parts.get(name, ())]
    return ""


def projects_of(tree: Tree, paths: Iterable[str]) -> dict[str, str]:
    """For each test file, the folder of the nearest manifest of its language, if there is one."""

    @cache
    def roots(pattern: str) -> set[str]:
        manifests = (path for path in tree.blobs if re.fullmatch(pattern, posixpath.basename(path)))
        return {posixpath.dirname(path) or "." for path in manifests}

    found = {}
    for path in paths:
        language, others = (
            ecosystem_of(path),
            (p for ends, p in _OTHER_MANIFESTS.items() if path.endswith(ends)),
        )
        folders = roots("|".join([*map(re.escape, language.manifests if language else ()), *others]))
        found[path] = next(
            (folder for folder in map(str, PurePosixPath(path).parents) if folder in folders), ""
        )
    return found


def _coverage(root: Project, plan: TestPlan) -> Callable[[str, str], bool]:
    """Whether a command answers for a file of the project in a folder. Its runner may still leave it out."""
    if names_tests(plan.settings):
        return CommandReach(root, [*plan.tests, *filter(None, [plan.settings.e2e])]).includes
    by_make = any(suite.runner == "make" for suite in plan.suites)

    def is_covered(path: str, folder: str) -> bool:
        language = ecosystem_of(path)
        return (by_make and is_made(root, folder)) or bool(
            language and is_reached(root, folder, language, plan.suites)
        )

    return is_covered


def is_end_to_end(path: str, tree: Tree) -> bool:
    language = ecosystem_of(path)
    return bool(language and language.is_end_to_end(tree.text(path)))


def unrun_files(
    target: ReviewTarget, plan: TestPlan, sources: TestSources, silent: Collection[str]
) -> dict[str, list[str]]:
    """By project, the test files that no command runs. `silent` are the files that gave no results."""
    tree, projects = sources.tree, defaultdict[str, list[str]](list)
    for path, root in projects_of(tree, [*sources.modules, *sources.with_inline_tests]).items():
        # With no manifest it is a stray script, unless it is all that the repository has.
        if folder := root or (None if plan.tests else "."):
            projects[folder].append(path)
    silent, unrun = {*silent, *sources.with_inline_tests}, dict[str, list[str]]()
    is_covered = _coverage(project_of(tree), plan) if silent else None
    for folder, paths in sorted(projects.items()):
        if not is_covered or (
            is_sample(folder) and not any(is_within(p, folder) for p in target.change.by_path)
        ):
            continue
        heard = {ecosystem_of(path) for path in paths if path not in silent and sources.declared_in(path)}
        unrun[folder] = [
            path
            for path in paths
            if path in silent and ecosystem_of(path) not in heard and not is_covered(path, folder)
            if not (is_allowed(target, [path]) or globs.matches(target.settings.paths.ignore, path))
        ]
    return {folder: paths for folder, paths in unrun.items() if paths}


def _is_unseen(path: str, folder: str, plan: TestPlan) -> bool:
    """Whether it is part of the project in that folder, and of no suite inside it."""
    inner = (suite.folder for suite in plan.suites if not is_within(folder, suite.folder))
    is_aside = path.startswith(".github/") or path.endswith(PROSE)
    return is_within(path, folder) and not (is_aside or any(is_within(path, each) for each in inner))


def _added_with_a_suite(target: ReviewTarget, unrun: Mapping[str, list[str]]) -> set[str]:
    """The base's settings cannot know of a new project, and it has no earlier results to lose."""
    try:
        listed_now = [suite.folder for suite in read_settings(target.head).regression.suites]
    except UsageError:
        return set()
    before, changes = project_of(target.base), target.change.by_path
    return {
        folder
        for folder, paths in unrun.items()
        if folder in listed_now and not before.at(folder).paths
        if all(path in changes and changes[path].kind == "added" for path in paths)
    }


def unrun_suites(target: ReviewTarget, plan: TestPlan, sources: TestSources, silent: Collection[str]) -> str:
    """Names those of `unrun_files` that the change can affect."""
    tree, unrun = sources.tree, unrun_files(target, plan, sources, silent)
    for folder in unrun:
        # End-to-end tests are a dimension of their own, missed only where no others see the change.
        is_touched = not plan.tests or any(_is_unseen(path, folder, plan) for path in target.change.by_path)
        unrun[folder] = [path for path in unrun[folder] if is_touched or not is_end_to_end(path, tree)]
    spared = unaffected(target.base, target.head, unrun, plan) | _added_with_a_suite(target, unrun)
    if not (files := [path for folder, paths in unrun.items() if folder not in spared for path in paths]):
        return ""
    cause, remedy = (
        ("No command in the settings", "Add to `regression.suites`")
        if plan.settings.suites
        else ("No detected command", "Set `regression.test`")
    )
    if all(is_end_to_end(path, tree) for path in files):
        if plan.settings.e2e:
            return ""
        remedy = "They need a browser and the running application. Set `regression.e2e`"
    return redact(
        f"{cause} runs the tests in {list_names(files, _MOST_NAMED)}. {remedy} to "
        "run them, list them in `regression.allow_not_run`, or take `regression` out of `gates`."
    )
