"""Finds the builds that a package's tests need, where its test script does not run them."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from autoresearch.ecosystems.command_line import in_folder
from autoresearch.ecosystems.javascript.managers import PackageManager
from autoresearch.ecosystems.javascript.packages import members, package_json, settings_of, test_files
from autoresearch.ecosystems.project import Project, TestJob
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.ecosystems.workflows import WorkflowStep

_BUILD_SCRIPT = re.compile(r"(?:build|compile|bundle)(?:[:-][\w:-]++)?")
_OUTPUT = r"(?:dist|distribution|build|lib|out|esm|cjs)"
_OUTPUT_PATH = re.compile(rf"""(?<![\w@./-])(?:\.\.?/)*+({_OUTPUT})(?=[/"'`])""")
_MENTIONED_OUTPUT = re.compile(rf"""["'`](?:(?:\.\.?/)++({_OUTPUT})[/"'`]|(dist|build)[/"'`])""")
_PARENT = re.compile(r"""["'](?:\.\./?)++["']""")


def _entry_folders(project: Project) -> set[str]:
    """The folders of built files that the package offers to those who import it."""
    manifest = package_json(project)
    return set(_OUTPUT_PATH.findall(f"{manifest.main} {manifest.exports}"))


def _is_missing(project: Project, folder: str) -> bool:
    return not project.at(folder).paths


def _used_outputs(project: Project, command: str) -> set[str]:
    """The folders of built files that its tests name, or reach by importing their own package."""
    name, found = package_json(project).name, set(_OUTPUT_PATH.findall(command))
    is_aliased = name in settings_of(project, "vitest|vite") + settings_of(project, "jest")
    for text in map(project.read, test_files(project)):
        found.update(first or second for first, second in _MENTIONED_OUTPUT.findall(text))
        if _PARENT.search(text) or (
            not is_aliased and re.search(rf"""(?:from |\()["']{re.escape(name)}["'/]""", text)
        ):
            found |= _entry_folders(project)
    return found


def _only_prepares(call: ScriptCall) -> bool:
    return not re.search(r"build|compile|bundle|make|tsc|pack\b", " ".join(call.words))


def _brings_files(step: WorkflowStep) -> bool:
    """From another job, or by an action whose steps we do not see."""
    return step.uses.startswith(("./", "actions/download-artifact", "actions/cache"))


def own_builds(project: Project, command: str, job: TestJob | None) -> list[str]:
    """Names of scripts. A build that no test uses could only cost time, or fail."""
    scripts = package_json(project).scripts
    calls = (call for call in job.before if call.folder == project.folder) if job else ()
    called = (word for call in calls for word in call.words[1:3] if word in scripts)
    usual = list(dict.fromkeys(filter(_BUILD_SCRIPT.fullmatch, called)))
    default = sorted(scripts.keys() & {"build", "compile"})[:1]
    used = _used_outputs(project, command) if usual or default else set()
    if usual and used:
        return usual
    if job and all(map(_only_prepares, job.before)) and not any(map(_brings_files, job.job.steps)):
        return []
    # Without the workflow's word, only a folder that the package itself names is known to be built.
    made = _entry_folders(project) | set(_OUTPUT_PATH.findall(command)) | {"dist"}
    return default if any(_is_missing(project, folder) for folder in used & made) else []


def _is_imported_built(project: Project) -> bool:
    manifest = package_json(project)
    main = posixpath.normpath(str(manifest.main or ""))
    has_sources = not _is_missing(project, "src")
    return any(has_sources or _is_missing(project, folder) for folder in _entry_folders(project)) or (
        main.endswith("js") and main not in project.paths
    )


def _in_order(needs: dict[str, list[str]], wanted: list[str]) -> Iterator[str]:
    """Each after those that it needs, as far as a cycle allows."""
    seen, pending = set[str](), [(folder, False) for folder in reversed(wanted)]
    while pending:
        folder, is_ready = pending.pop()
        if is_ready:
            yield folder
        elif folder not in seen:
            seen.add(folder)
            pending += [(folder, True), *((each, False) for each in reversed(needs[folder]))]


@lru_cache(maxsize=4)
def workspace_builds(manager: PackageManager) -> tuple[str, ...]:
    """Builds the members that tested packages import. It is the same for all, so they share a checkout."""
    root = manager.root
    packages = {folder: package_json(root.at(folder)) for folder in (*members(root), ".")}
    homes = {package.name: folder for folder, package in packages.items()}
    needs = {
        folder: sorted(homes[name] for name in package.needs & homes.keys() if homes[name] != folder)
        for folder, package in packages.items()
    }
    tested = [folder for folder in packages if needs[folder] and test_files(root.at(folder))]
    imported = _in_order(needs, [each for folder in tested for each in needs[folder]])
    built = [folder for folder in imported if _is_imported_built(root.at(folder))]
    step = f"{manager.name} run build"
    own = [folder for folder in built if "build" in packages[folder].scripts]
    # As with `tsc --build`, the root may build the members that have no script for it.
    if own != built and "build" in packages["."].scripts:
        return (step,)
    return tuple(step if folder == "." else f"({in_folder(folder, step)})" for folder in own)
