"""The commands that install a project into the checkout's environment, with its own package manager."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from autoresearch.ecosystems.command_line import quote
from autoresearch.ecosystems.interface import is_sample
from autoresearch.ecosystems.nested import strings, table
from autoresearch.ecosystems.python.manifest import PythonManifest, names_in
from autoresearch.ecosystems.python.needs import TestNeeds, add_usual, declared_names, read_needs
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.repo.manifests import python_package_name
from autoresearch.repo.paths import relative_path
from autoresearch.values import unique

PIP = "python -m pip install -q"
_LOCKS = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock"}


@dataclass(frozen=True)
class Installation:
    script: str
    folder: str = ""
    """From the root, if it is the workspace's and not the project's."""
    is_managed: bool = False
    """Whether a package manager provides the whole environment."""


def _command(start: str, words: Iterable[str]) -> str:
    return " ".join([start, *map(quote, words)])


def _pip(program: str, words: Iterable[str]) -> str:
    parts = ([word[:2], word[2:]] if word.startswith("-") else [word] for word in unique(words))
    return _command(program, (part for each in parts for part in each))


def _each(option: str, values: Iterable[str]) -> list[str]:
    return [word for value in unique(values) for word in (option, value)]


def _workspace(manifest: PythonManifest) -> PythonManifest | None:
    """The uv workspace of which it is the root or a member."""
    for above in map(PythonManifest, manifest.project.upwards()):
        settings = above.tool("uv", "workspace")
        path = relative_path(manifest.project.folder, above.project.folder)
        is_member, is_excluded = (
            any(fnmatchcase(path, posixpath.normpath(glob)) for glob in strings(settings.get(key)))
            for key in ("members", "exclude")
        )
        if settings and (path == "." or (is_member and not is_excluded)):
            return above
    return None


def _manager(manifest: PythonManifest, needs: TestNeeds) -> str:
    if not manifest.toml:
        return ""
    locked = [name for name, lock in _LOCKS.items() if lock in manifest.project.paths]
    if needs.manager in locked or (needs.manager == "uv" and manifest.metadata and not locked):
        return needs.manager
    if _workspace(manifest) or (not locked and manifest.tool("uv", "sources")):
        return "uv"
    uses_poetry = manifest.tool("poetry").keys() & {"dependencies", "dev-dependencies", "group"}
    return locked[0] if locked else "poetry" if uses_poetry else ""


def _uv_defaults(manifest: PythonManifest) -> list[str]:
    named = strings(manifest.tool("uv").get("default-groups", "dev"))
    return list(manifest.groups) if named == ["all"] else named


def _uv(manifest: PythonManifest, needs: TestNeeds, whole: bool) -> str:
    words = ["--frozen"] * ("--frozen" in needs.switches) + ["--all-packages"] * whole
    defaults = _uv_defaults(manifest)
    if {"--no-dev", "--no-default-groups"} & {*needs.switches}:
        words, defaults = [*words, "--no-default-groups"], []
    for option, names in (("extra", needs.extras), ("group", needs.groups)):
        if f"--all-{option}s" in needs.switches:
            words.append(f"--all-{option}s")
        else:
            words += _each(f"--{option}", (n for n in names if option == "extra" or n not in defaults))
    needs.groups += defaults
    # Otherwise uv would insist on the pinned version, though the project allows the one that is here.
    if any(".python-version" in above.paths for above in manifest.project.upwards()):
        words += ["--python", manifest.requires_python or "3"]
    return _command("uv sync --active", words)


def _has_poetry_package(manifest: PythonManifest) -> bool:
    module = re.escape(manifest.name.replace("-", "_"))
    is_found = any(re.match(rf"(?i)(?:src/)?{module}(?:/|\.py$)", path) for path in manifest.project.paths)
    backend = "".join(strings(table(manifest.toml, "build-system").get("build-backend"))) or "poetry"
    return is_found or "packages" in manifest.tool("poetry") or "poetry" not in backend


def _poetry(manifest: PythonManifest, needs: TestNeeds, _: bool) -> str:
    optional = [name for name in manifest.groups if manifest.tool("poetry", "group", name).get("optional")]
    words = _each("--with", (name for name in needs.groups if name in optional))
    words += ["--all-extras"] if "--all-extras" in needs.switches else _each("--extras", needs.extras)
    if manifest.tool("poetry").get("package-mode") is not False and not _has_poetry_package(manifest):
        words.append("--no-root")
    needs.groups += [name for name in manifest.groups if name not in optional]
    return _command("poetry install --no-interaction", words)


def _pdm(manifest: PythonManifest, needs: TestNeeds, _: bool) -> str:
    """PDM refuses a group that its lock file lacks, so pip installs those."""
    listed = re.search(r"(?m)^groups = \[([^]]*+)", manifest.project.read("pdm.lock")[:5000])
    locked = re.findall(r"[\w.-]+", listed[1]) if listed else [*manifest.extras, *manifest.groups]
    locked = list(map(python_package_name, locked))
    extras, groups = (
        [n for n in each if python_package_name(n) not in locked] for each in (needs.extras, needs.groups)
    )
    unlocked = [*manifest.in_groups(groups), *(each for name in extras for each in manifest.extras[name])]
    needs.installs += filter(None, [[each for each in unlocked if each[:1].isalnum()]])
    needs.extras = [name for name in needs.extras if name not in extras]
    needs.groups = [name for name in manifest.groups if python_package_name(name) in locked]
    return _command("pdm install", _each("-G", needs.extras))


def _missing(tools: Iterable[str], declared: set[str]) -> list[str]:
    """A plugin brings pytest with it."""
    has_pytest = any(name.startswith("pytest") for name in declared)
    return [tool for tool in tools if tool not in declared and not (tool == "pytest" and has_pytest)]


def _managed(name: str, manifest: PythonManifest, needs: TestNeeds, tools: Sequence[str]) -> Installation:
    add_usual(manifest, needs, files=False)
    root = _workspace(manifest) if name == "uv" else None
    installs, needs.installs = needs.installs, []
    whole = root is not None and (
        root.project == manifest.project
        or "--all-packages" in needs.switches
        or _leans_on(root, manifest, needs)
    )
    if root and whole:
        needs.groups += read_needs(root, []).groups
    steps = [{"uv": _uv, "poetry": _poetry, "pdm": _pdm}[name](manifest, needs, whole)]
    installs, needs.installs = [*needs.installs, *installs], []
    declared = declared_names(manifest, needs)
    declared |= names_in(root.in_groups([*needs.groups, *_uv_defaults(root)])) if root and whole else set()
    # A version that the lock file chose stays.
    more = [word for words in installs for word in words if declared.isdisjoint(names_in([word]))]
    more += _missing(tools, declared | names_in([*more, manifest.requirements_in(w[2:] for w in more)]))
    if any(not word.startswith("-c") for word in more):
        steps.append(_pip("uv pip install -q" if name == "uv" else PIP, more))
    folder = root.project.folder if root and whole and not any(w.startswith("-") for w in more) else ""
    return Installation("\n".join(steps), folder, is_managed=True)


def _leans_on(root: PythonManifest, member: PythonManifest, needs: TestNeeds) -> bool:
    """Whether a member leaves it to the workspace's root to declare what the tests need."""
    own = declared_names(member, needs) | names_in(member.in_groups(_uv_defaults(member)))
    return bool(root.groups and _missing(["pytest"], own))


def _neighbours(manifest: PythonManifest, declared: set[str]) -> Iterator[str]:
    """The repository's other packages that it needs. An index would give both sides their last release."""
    root, pending = manifest.project.top, list(declared | manifest.needed_names)
    folders = [".", *root.folders_with(("pyproject.toml", "setup.py"))] if pending else []
    others = (PythonManifest(root.at(folder)) for folder in folders if not is_sample(folder))
    by_name = {other.name: other for other in others if other.name != manifest.name and other.is_installable}
    while pending:
        if other := by_name.pop(pending.pop(), None):
            pending += other.needed_names
            path = relative_path(other.project.folder, manifest.project.folder)
            yield f"-e./{path}"


def _with_pip(manifest: PythonManifest, needs: TestNeeds, tools: Sequence[str]) -> str:
    add_usual(manifest, needs, files=True)
    declared, last = declared_names(manifest, needs), manifest.in_groups(needs.groups)
    program, build = PIP, table(manifest.toml, "build-system")
    if manifest.is_installable or (needs.installs_itself and manifest.is_project):
        last.insert(0, f"-e.[{','.join(unique(needs.extras))}]" if needs.extras else "-e.")
        if build.get("build-backend") == "mesonpy":
            # Its editable install compiles at each import, with the tools that first built it.
            needs.installs.append([*(r for r in strings(build.get("requires")) if r[:1].isalnum()), "ninja"])
            program += " --no-build-isolation"
    else:
        extras = [each for name in needs.extras for each in manifest.extras.get(name, ())]
        last += [each for each in (*manifest.dependencies, *extras) if each[:1].isalnum()]
    given = {word.partition("[")[0] for words in needs.installs for word in words}
    last += sorted(set(_neighbours(manifest, declared)) - given)
    steps = []
    for words in needs.installs:
        # One file with hashes makes pip ask for them everywhere.
        hashed = [w for w in words if w.startswith("-r") and "--hash" in manifest.requirements_in([w[2:]])]
        steps += [_pip(PIP, part) for part in (hashed, [w for w in words if w not in hashed]) if part]
    missing = _missing(tools, declared)
    if last or missing != ["pytest"]:
        steps += [_pip(program, [*last, *missing])] if last or missing else []
    else:
        steps.append(f"python -m pytest --version || {PIP} pytest")
    return "\n".join(unique(steps))


def installation(manifest: PythonManifest, calls: Iterable[ScriptCall], tools: Sequence[str]) -> Installation:
    """`calls` prepare for the tests where the project runs them. `tools` are what our test command needs."""
    needs = read_needs(manifest, calls)
    if name := _manager(manifest, needs):
        return _managed(name, manifest, needs, tools)
    return Installation(_with_pip(manifest, needs, tools))
