"""Works out which extras, groups and further packages a project's tests need."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from autoresearch.ecosystems.python.calls import option_pairs, strip_launchers
from autoresearch.ecosystems.python.manifest import PythonManifest, names_in
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.repo.manifests import python_package_name
from autoresearch.values import unique

_TEST_NAMES = ("test", "tests", "testing")
_DEVELOPMENT_NAMES = ("dev", "develop", "development")
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*+ *+(?:\[[\w, .-]*+\])? *+(?:[<>=!~;(][^$@/`\n]*+)?")
_LOCAL = re.compile(r"([\w./-]++)(?:\[([\w, .-]*+)\])?")
# These run the tests or report on them, and the tests do not import them.
_AROUND_TESTS = re.compile(
    r"pip|pipx|pipenv|wheel|uv|hatch|nox|(?:tox|poetry|pdm)(?:-.*)?|codecov.*|coveralls|twine|pre-commit"
    r"|pytest-github-actions-annotate-failures"
)
_PIP_VALUED = (
    r"-[rceifpC]|--(?:requirement|constraint|editable|group|extra|python|progress-bar|upgrade-strategy"
    r"|(?:no|only)-binary|(?:extra-)?index-url|find-links|target|resolution|config-settings)"
)
# With these, the same names could mean other packages, or go somewhere else.
_ELSEWHERE = {"-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--target", "--no-index"}
_MANAGER_VALUED = r"-[EGw]|--(?:(?:only-)?group|extras?|with|without|only|with-requirements)"


@dataclass
class TestNeeds:
    extras: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    installs: list[list[str]] = field(default_factory=list)
    """Arguments for pip. A later list may replace a version that an earlier one chose."""
    manager: str = ""
    """The package manager that the project was seen to call."""
    switches: list[str] = field(default_factory=list)
    """The options without a value that it gave to that."""
    installs_itself: bool = False
    is_partial: bool = False
    """Whether something was installed that we could not follow."""

    @property
    def files(self) -> list[str]:
        return [word[2:] for words in self.installs for word in words if word.startswith("-r")]


def _requirement(text: str, needs: TestNeeds) -> list[str]:
    if not _REQUIREMENT.fullmatch(text) or text.endswith((".whl", ".tar.gz")):
        needs.is_partial = True
        return []
    return [] if any(map(_AROUND_TESTS.fullmatch, names_in([text]))) else [text]


def _read_pip(words: Sequence[str], folder: str, manifest: PythonManifest, needs: TestNeeds) -> None:
    project, kept, pairs = manifest.project, [], list(option_pairs(words, _PIP_VALUED))
    if any(option in _ELSEWHERE for option, _ in pairs):
        needs.is_partial = True
        return
    for option, value in pairs:
        local = _LOCAL.fullmatch(value)
        path = posixpath.relpath(f"/{folder}/{local[1] if local else '?'}", f"/{project.folder}")
        if option in ("-r", "--requirement", "-c", "--constraint"):
            is_there = path != "pyproject.toml" and bool(project.read(path))
            kept += [f"-{option.lstrip('-')[0]}{path}"] * is_there
            needs.is_partial |= not is_there
        elif option in ("--group", "--extra"):
            (needs.groups if option == "--group" else needs.extras).append(value)
        elif option not in ("", "-e", "--editable"):
            continue
        elif local and (path == "." or python_package_name(local[1]) == manifest.name):
            needs.extras += re.findall(r"[\w.-]+", local[2] or "")
            needs.installs_itself = True
        elif local and (option or "/" in value) and PythonManifest(project.at(path)).is_installable:
            kept.append(f"-e./{path}" + (f"[{local[2]}]" if local[2] else ""))
        else:
            kept += _requirement(value, needs)
    if any(not word.startswith("-c") for word in kept):
        needs.installs.append(kept)


def _read_manager(words: Sequence[str], needs: TestNeeds) -> None:
    needs.manager = words[0]
    for option, value in option_pairs(words[2:], _MANAGER_VALUED):
        names = re.split(r"[ ,]+", value)
        if option in ("-E", "--extra", "--extras"):
            needs.extras += names
        elif words[0] == "uv" and option in ("-w", "--with"):
            needs.installs += filter(None, [_requirement(value, needs)])
        elif option in ("-G", "--group", "--only-group", "--with", "--only"):
            needs.groups += names
            # To PDM an extra is one more group.
            needs.extras += names if words[0] == "pdm" else []
            needs.switches += ["--all-extras", "--all-groups"] * (":all" in names)
        elif option:
            needs.switches.append(option)


def _read_call(call: ScriptCall, manifest: PythonManifest, needs: TestNeeds) -> None:
    words = list(strip_launchers(call.words))
    if call.words[:2] == ("uv", "run") and "--no-project" not in call.words:
        _read_manager(call.words[: len(call.words) - len(words)], needs)
    words = words[1:] if words[:2] == ["uv", "pip"] else words
    if words[1:2] in (["install"], ["sync"]):
        if re.fullmatch(r"pip[\d.]*", posixpath.basename(words[0])):
            if words[1] == "sync":
                words = [word if word.startswith("-") else f"-r{word}" for word in words]
            _read_pip(words[2:], call.folder, manifest, needs)
        elif words[0] in ("uv", "poetry", "pdm"):
            _read_manager(words, needs)


def _known(wanted: Iterable[str], declared: Iterable[str]) -> list[str]:
    spellings = {python_package_name(name): name for name in declared if re.fullmatch(r"\w[\w.-]*+", name)}
    return unique(spellings[name] for name in map(python_package_name, wanted) if name in spellings)


def _usual_files(manifest: PythonManifest, *kinds: str) -> list[str]:
    kind = "|".join(kinds)
    pattern = rf"(?:{kind})[-_/]requirements\.txt|requirements[-_/.](?:{kind})\.txt"
    return sorted(path for path in manifest.project.paths if re.fullmatch(pattern, path))


def declared_names(manifest: PythonManifest, needs: TestNeeds) -> set[str]:
    """The packages that these needs name outright."""
    extras = [each for name in needs.extras for each in manifest.extras.get(name, ())]
    given = [word for words in needs.installs for word in words]
    groups, files = manifest.in_groups(needs.groups), manifest.requirements_in(needs.files)
    return names_in([*manifest.dependencies, *extras, *groups, *given, files])


def read_needs(manifest: PythonManifest, calls: Iterable[ScriptCall]) -> TestNeeds:
    """What these calls install, and what the usual names of extras and groups say."""
    needs = TestNeeds()
    for call in calls:
        _read_call(call, manifest, needs)
    # What setup.py computes cannot be listed, and pip only warns of an extra that is not there.
    computed = needs.extras if "setup.py" in manifest.project.paths and not needs.manager else []
    everything = [*manifest.extras] * ("--all-extras" in needs.switches)
    needs.extras = _known([*needs.extras, *everything, *_TEST_NAMES], [*computed, *manifest.extras])
    everything = [*manifest.groups] * ("--all-groups" in needs.switches)
    needs.groups = _known([*needs.groups, *everything, *_TEST_NAMES], manifest.groups)
    return needs


def add_usual(manifest: PythonManifest, needs: TestNeeds, *, files: bool) -> None:
    """Where the project has not said what the tests need, adds what goes by the usual names."""
    has_runner = any(name.startswith("pytest") for name in declared_names(manifest, needs))
    is_said = bool(needs.files or (needs.installs and has_runner)) and not needs.is_partial
    for_tests = _usual_files(manifest, *_TEST_NAMES) if files and not is_said else []
    is_named = bool(for_tests or {*_TEST_NAMES} & {*needs.extras, *needs.groups})
    if not (is_said or is_named or (has_runner and (needs.extras or needs.groups))):
        needs.extras += _known(_DEVELOPMENT_NAMES, manifest.extras)
        needs.groups += _known(_DEVELOPMENT_NAMES, manifest.groups)
        for_tests = _usual_files(manifest, *_DEVELOPMENT_NAMES, "local") if files else []
    if files and not is_said:
        plain = ["requirements.txt"] if "requirements.txt" in manifest.project.paths else []
        usual = [*plain, *_usual_files(manifest, "base", "common"), *for_tests]
        needs.installs[:0] = filter(None, [[f"-r{path}" for path in usual if path not in needs.files]])
