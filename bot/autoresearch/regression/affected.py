"""Finds the projects in subfolders that a change cannot affect. In any doubt, a project is affected."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath

from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.registry import ECOSYSTEMS, is_test_file
from autoresearch.repo.paths import is_within
from autoresearch.repo.search import files_mentioning
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.tree import Tree
from autoresearch.workspace.plan import TestPlan, project_of

# Nearly every folder of a CMake project has a list, so that marks no project of its own.
_MANIFESTS = {name for language in ECOSYSTEMS for name in language.manifests} - {"CMakeLists.txt"}
# Authors and build targets have names too, and may come first.
_OWN_NAME = re.compile(r"""(?:\bname"?\s*+[:=]\s*+["']?|^module\s++"?)([\w@./-]++)""", re.MULTILINE)
_ARTIFACT = re.compile(r"<artifactId>([\w.-]++)")
_ALIAS = re.compile(r"""["']?([\w@#~$./-]+?)(?:/?\*)?["']?\s*+[:=]\s*+[^:=]*""")
PROSE = (".md", ".rst", ".adoc")
_USUAL_SCRIPTS = {"setup", "manage", "noxfile", "src", "lib", "docs", "scripts"}
# These list a workspace's members, and tie none of them to another.
_LISTS_MEMBERS = re.compile(r".*[.-]lock(?:\.\w++)?|.*workspace.*|go\.work|\.\w*ignore")
# Runners look for these in the folders above a project, which need not name them.
_FOUND_ABOVE = re.compile(r"conftest\.py|\.?(?:jest|vite|babel|mocha)[\w.-]*+")


def _above(path: str) -> Iterator[str]:
    """The path itself, and each folder that holds it but for the root."""
    yield path
    yield from (path[: slash.start()] for slash in re.finditer("/", path))


def _names(root: Project, folder: str) -> Iterator[str]:
    """What another project could call this one: its folder, its package, its modules, or an alias."""
    project = root.at(folder)
    yield posixpath.basename(folder)
    for text in map(project.read, _MANIFESTS):
        # Any after its parent's and its own are those of its dependencies.
        for name in (*_OWN_NAME.findall(text), *_ARTIFACT.findall(text)[:2]):
            yield from (name, name.replace("-", "_"), name.replace("_", "-"))
    for path in project.paths:
        module = re.fullmatch(r"(?:src/|lib/)?(\w++)(?:/.*)?\.(?:py|rb)", path)
        if module and module[1] not in _USUAL_SCRIPTS and not is_test_file(path):
            yield module[1]
    for above in list(project.upwards())[1:]:
        below = re.compile(rf"(?<![\w-]){re.escape(folder.removeprefix(f'{above.folder}/'))}(?![\w-])")
        for text in (above.read(name) for name in above.names if "config" in name):
            for found in below.finditer(text):
                yield from _ALIAS.findall(text[max(found.start() - 100, 0) : found.start()])[-1:]


def _listings(folders: Iterable[str]) -> set[str]:
    """How code would take in all of a folder that holds one of these, as it does to find plug-ins."""
    parents = {name for folder in folders for name in folder.split("/")[:-1]}
    return {name + end for name in parents for end in ("'", '"', "/'", '/"', "/*", "/$", "/{", "/%s")}


def _has_only_tests(project: Project) -> bool:
    """Then what they test is somewhere else, perhaps behind a port."""
    sources = (path for path in project.paths if is_source(path) and ".config." not in path)
    return all(is_test_file(project.from_root(path)) for path in sources)


class _Dependents:
    """A unit is a project's folder, or a file that belongs to no project."""

    def __init__(self, base: Tree, head: Tree, folders: Collection[str], plan: TestPlan) -> None:
        self._head, self._plan, self._roots = head, plan, (project_of(base), project_of(head))
        self._projects = {*folders, *(f for root in self._roots for f in root.folders_with(_MANIFESTS))}
        self._searched = set[str]()

    def owners(self, path: str) -> set[str]:
        return self._projects.intersection(_above(path))

    def touched_by(self, paths: Iterable[str]) -> set[str]:
        """A project inside another may rest on its files. One that only holds the project does not."""
        units, nearest = set[str](), set[str]()
        for path in paths:
            folder, name = posixpath.split(path)
            if owners := self.owners(path):
                units |= owners
                nearest.add(max(owners, key=len))
            elif _FOUND_ABOVE.fullmatch(name) and is_source(path):
                units |= {inner for inner in self._projects if is_within(inner, folder or ".")}
            elif not (name in _MANIFESTS or _LISTS_MEMBERS.fullmatch(name)):
                units.add(path)
        return units | {inner for inner in self._projects if not nearest.isdisjoint(_above(inner))}

    def _names_of(self, unit: str) -> Iterable[str]:
        if unit in self._projects:
            return (name for root in self._roots for name in _names(root, unit))
        if not is_source(unit):
            return [posixpath.basename(unit)]
        # Shared code goes by the first names in its path.
        parts = PurePosixPath(unit).with_suffix("").parts[:2]
        return (name for part in parts for root in self._roots for name in _names(root, part))

    def _mentioning(self, names: set[str]) -> set[str]:
        names, self._searched = names - self._searched, self._searched | names
        return {path for path in files_mentioning(self._head, names) if not path.endswith(PROSE)}

    def of(self, units: set[str]) -> set[str]:
        names = {name for unit in units for name in self._names_of(unit)}
        users = self._mentioning(names) | set(
            filter(is_source, self._mentioning(_listings(units & self._projects)))
        )
        holders = {folder for unit in units for folder in _above(unit)} | {"."}
        users.update(
            path for path, to in self._head.links.items() if to in holders or not units.isdisjoint(_above(to))
        )
        # A suite's commands may come from the settings or a workflow, which are in no project.
        users.update(
            suite.folder
            for suite in self._plan.suites
            if suite.folder in self._projects
            and not names.isdisjoint(_words(f"{suite.test} {'' if suite.runner else suite.setup}"))
        )
        return self.touched_by(users)


def _words(script: str) -> list[str]:
    return [
        *re.findall(r"[\w.-]+", script),
        *re.findall(r"[\w-]+", script),
        *re.findall(r"@[\w./-]+", script),
    ]


def unaffected(base: Tree, head: Tree, folders: Collection[str], plan: TestPlan) -> set[str]:
    """Of these folders, those with no changed file, that name no affected project, however indirectly.

    A changed file that is in no subfolder's project, such as a shared lock file, affects them all.
    """
    if not (spared := {folder for folder in folders if folder != "."}):
        return spared
    dependents, changed = _Dependents(base, head, spared, plan), base.differences(head)
    if not (changed and all(map(dependents.owners, changed))):
        return set()
    root = project_of(head)
    spared = {folder for folder in spared if not _has_only_tests(root.at(folder))}
    affected, new = set[str](), dependents.touched_by(changed)
    while new and not spared <= (affected := affected | new):
        new = dependents.of(new) - affected
    return spared - affected
