"""Finds the tests that were seen and not compared, and decides whether the verdict can do without them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from autoresearch.domain.stability import TestChange
from autoresearch.ecosystems.interface import TEST_FOLDER
from autoresearch.ecosystems.registry import ecosystem_of
from autoresearch.regression.account import Entry
from autoresearch.regression.baseline import gist_of
from autoresearch.regression.definitions import TestSources
from autoresearch.repo.symbols.imports import Resolver, imported_as
from autoresearch.repo.symbols.outline import outline_of
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.text import globs
from autoresearch.text.plaintext import count, listed
from autoresearch.text.redaction import redact
from autoresearch.workspace.plan import TestPlan

# Most projects have a test or two that needs something which only one machine has.
FEW = 5
_MOST_NAMED = 3
_OTHER_MANIFEST = re.compile(
    r"pom\.xml|build\.gradle(?:\.kts)?|build\.sbt|Gemfile|CMakeLists\.txt|meson\.build|composer\.json|mix\.exs"
    r"|pubspec\.yaml|Package\.swift|DESCRIPTION|.*\.(?:[cf]sproj|sln)"
)
_SAMPLES = re.compile(r"(?:^|/)(?:_[^/]*|examples?|samples?|templates?|docs?|benchmarks?)/")


def _is_allowed(target: ReviewTarget, names: Iterable[str]) -> bool:
    return any(globs.matches(target.settings.regression.allow_not_run, name) for name in names if name)


def _imports_from(tree: Tree, files: Iterable[str], changed: Collection[str]) -> str:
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


def broken_set_up(target: ReviewTarget, sources: TestSources, entries: Sequence[Entry]) -> str:
    """Why the tests that cannot load on either side leave the verdict open, if they do."""
    files = {
        entry.key: sources.files_behind(entry.case)
        for entry in entries
        if entry.change is TestChange.COULD_NOT_RUN
    }
    entries = [e for e in entries if e.key in files and not _is_allowed(target, [*files[e.key], e.key])]
    if not entries:
        return ""
    total, paths = sum(entry.size for entry in entries), [path for e in entries for path in files[e.key]]
    changed = set(target.base.changed_paths(target.head))
    touched = "" if total > FEW else _imports_from(target.base, paths, changed)
    if total <= FEW and not touched:
        return ""
    names = listed(list(dict.fromkeys(paths or (entry.key for entry in entries))), _MOST_NAMED)
    causes = list(dict.fromkeys(gist_of(entry.case) for entry in entries))[:_MOST_NAMED]
    touched = touched and f", and the change touches `{touched}`"
    return redact(
        f"{count(total, 'test')} could not run on either side, in {names}{touched}. "
        f"The runner says: {'; '.join(causes)}. Add what is missing to `regression.setup`, "
        "or list the files in `regression.allow_not_run` on the base branch."
    )


def _project_of(path: str, tree: Tree, other_roots: Collection[str]) -> str | None:
    """The folder of the nearest manifest of the file's language."""
    language = ecosystem_of(path)
    for folder in map(str, PurePosixPath(path).parents):
        manifests = (
            posixpath.normpath(f"{folder}/{name}") for name in (language.manifests if language else ())
        )
        if any(name in tree.blobs for name in manifests) or (not language and folder in other_roots):
            return folder
    return None


def _is_covered(path: str, folder: str, tree: Tree, plan: TestPlan) -> bool:
    """Whether a detected command answers for that project. Then its own settings leave the file out."""
    if "" in plan.by_language:
        return True
    language = ecosystem_of(path)
    return bool(
        language
        and language.name in plan.by_language
        and (folder == "." or language.reaches(tree.text, folder))
    )


def unrun_suites(target: ReviewTarget, plan: TestPlan, sources: TestSources, silent: Collection[str]) -> str:
    """Names the suites that no detected command runs. `silent` are the files that gave no results."""
    tree, projects = sources.tree, defaultdict[str, list[str]](list)
    others = {
        posixpath.dirname(p) or "." for p in tree.blobs if _OTHER_MANIFEST.fullmatch(posixpath.basename(p))
    }
    for path in sources.modules:
        # With no manifest it is a stray script, unless it is all that the repository has.
        if folder := _project_of(path, tree, others) or (None if plan.tests else "."):
            projects[folder].append(path)
    silent, unrun = set(silent), []
    for folder, paths in sorted(projects.items()):
        heard = {ecosystem_of(path) for path in paths if path not in silent and sources.declared_in(path)}
        is_sample = TEST_FOLDER.search(f"{posixpath.dirname(folder)}/") or _SAMPLES.search(f"{folder}/")
        unrun += [
            path
            for path in paths
            if path in silent
            and ecosystem_of(path) not in heard
            and not _is_covered(path, folder, tree, plan)
            if not (is_sample and not any(p.startswith(f"{folder}/") for p in target.change.by_path))
            if not (_is_allowed(target, [path]) or globs.matches(target.settings.paths.ignore, path))
        ]
    if not unrun:
        return ""
    return redact(
        f"No detected command runs the tests in {listed(unrun, _MOST_NAMED)}. Set `regression.test` to "
        "run them, list them in `regression.allow_not_run`, or take `regression` out of `gates`."
    )
