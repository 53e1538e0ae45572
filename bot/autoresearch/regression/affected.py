"""Finds the projects in subfolders that a change cannot affect. In any doubt, a project is affected."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from autoresearch.ecosystems.project import is_within
from autoresearch.ecosystems.registry import ECOSYSTEMS, is_test_file
from autoresearch.repo.search import files_mentioning
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.tree import Tree
from autoresearch.workspace.plan import project_of

# Nearly every folder of a CMake project has a list, so that marks no project of its own.
_MANIFESTS = {name for language in ECOSYSTEMS for name in language.manifests} - {"CMakeLists.txt"}
_OWN_NAME = re.compile(
    r"""(?:\bname"?\s*+[:=]\s*+["']?|^module\s++"?|<artifactId>)([\w@./-]++)""", re.MULTILINE
)
_ALIAS = re.compile(r"""["']?([\w@#~$./-]+?)(?:/?\*)?["']?\s*+[:=]\s*+[^:=]*""")
_PROSE = (".md", ".rst", ".adoc")
_USUAL_SCRIPTS = {"setup", "manage", "noxfile", "src", "lib", "docs", "scripts"}


def _names(tree: Tree, folder: str) -> Iterator[str]:
    """What another project could call this one: its folder, its package, its modules, or an alias."""
    project = project_of(tree).at(folder)
    yield posixpath.basename(folder)
    for name in (name for manifest in _MANIFESTS for name in _OWN_NAME.findall(project.read(manifest))[:2]):
        yield from (name, name.replace("-", "_"), name.replace("_", "-"))
    for path in project.paths:
        module = re.fullmatch(r"(?:src/|lib/)?(\w++)(?:/.*)?\.(?:py|rb)", path)
        if module and module[1] not in _USUAL_SCRIPTS and not is_test_file(path):
            yield module[1]
    for above in list(project.upwards())[1:]:
        below = re.compile(rf"(?<![\w-]){re.escape(folder.removeprefix(f'{above.folder}/'))}(?![\w-])")
        for path in (path for path in above.paths if "/" not in path and "config" in path):
            text = above.read(path)
            for found in below.finditer(text):
                yield from _ALIAS.findall(text[max(found.start() - 100, 0) : found.start()])[-1:]


def unaffected(base: Tree, head: Tree, folders: Collection[str]) -> set[str]:
    """Of these folders, those with no changed file, that name no affected project, however indirectly.

    A changed file that is in no subfolder's project, such as a shared lock file, affects them all.
    """
    spared = {folder for folder in folders if folder != "."}
    if not spared:
        return spared
    projects = {
        folder for tree in (base, head) for folder in project_of(tree).folders_with(_MANIFESTS)
    } | spared

    def owners(path: str) -> set[str]:
        return projects.intersection(map(str, PurePosixPath(path).parents))

    changed = list(map(owners, base.differences(head)))
    if not (changed and all(changed)):
        return set()
    linked = defaultdict(set)
    for path, target in head.links.items():
        for folder in filter(lambda folder: is_within(target, folder) or is_within(folder, target), projects):
            linked[folder].add(path)
    affected, new = set[str](), set[str]().union(*changed)
    # A project inside another may rest on its files. One that only holds the changed project does not.
    new |= {inner for inner in projects for own in changed if is_within(inner, max(own, key=len))}
    while new and not spared <= (affected := affected | new):
        names = {name for tree in (base, head) for folder in new for name in _names(tree, folder)}
        users = files_mentioning(head, names).union(*(linked[folder] for folder in new))
        reached = set[str]()
        for path in (path for path in users if not path.endswith(_PROSE)):
            if not owners(path) and is_source(path):
                # Shared code, which goes by the first names in its path.
                reached.update(PurePosixPath(path).with_suffix("").parts[:2])
            reached |= owners(path)
        new = reached - affected
    return spared - affected
