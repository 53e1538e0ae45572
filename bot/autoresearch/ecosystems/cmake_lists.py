"""Reads a CMake project's lists, as far as that can be done without running them."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from autoresearch.ecosystems.project import Project
from autoresearch.repo.paths import join_path

LISTS = "CMakeLists.txt"
# A project may keep files of its own in `build`.
BUILD_FOLDER = "autoresearch-build"
SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx")
_TOKEN = re.compile(r""""((?:[^"\\]|\\.)*+)"?|#.*+|([()])|([^\s()#"]++)""")
_ADDS_TESTS = re.compile(r"(?=\w*?(?:add|discover)_)\w*tests?")
_SOMEONE_ELSES = re.compile(
    r"(?:^|/)(?:third[_-]?party|3rd[_-]?party|extern(?:als?)?|deps|googletest[^/]*|gtest[^/]*|catch2)/", re.I
)
_DEEPEST = 50


def commands_in(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each command, in lower case, with its arguments."""
    name, words, depth = "", list[str](), 0
    for token in _TOKEN.finditer(text):
        word = token[3] or token[1]
        if token[2] == "(":
            depth += 1
        elif token[2] and depth:
            if not (depth := depth - 1):
                yield name, words
                name, words = "", []
        elif word is not None and depth:
            words.append(word)
        elif word:
            name = word.lower()


@dataclass
class CMakeProject:
    folders: set[str] = field(default_factory=set)
    """Those whose lists it takes in."""
    commands: set[str] = field(default_factory=set)
    options: dict[str, str] = field(default_factory=dict)
    """With their defaults."""
    tests_need: set[str] = field(default_factory=set)
    """The words in the conditions under which tests are added."""
    packages_need: set[str] = field(default_factory=set)
    """Those under which it looks for a package, or downloads one."""
    targets: set[str] = field(default_factory=set)
    """Custom targets that only build others."""
    has_tests: bool = False


def _included(project: Project, folder: str, command: str, word: str) -> Iterator[str]:
    """The files that this may be. A variable can stand for any name."""
    word = re.sub(r"^\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}", ".", word)
    if root := re.match(r"\$\{\w+?_SOURCE_DIR\}/", word):
        folder, word = ".", word[root.end() :]
    path = join_path(folder, word)
    if command == "include":
        name = f"{posixpath.basename(word).removesuffix('.cmake')}.cmake"
        yield from (each for each in sorted(project.paths) if posixpath.basename(each) == name)
    elif "$" in path:
        below = (each for each in project.folders_with([LISTS]) if each.startswith(path.partition("$")[0]))
        yield from (f"{each}/{LISTS}" for each in below if each.count("/") == path.count("/"))
    elif not path.startswith(".."):
        yield f"{path}/{LISTS}"


def _note(found: CMakeProject, command: str, words: list[str], conditions: set[str]) -> None:
    found.commands.add(command)
    if command in ("option", "cmake_dependent_option"):
        found.options.setdefault(words[0], "".join(words[2:3]).upper())
    elif _ADDS_TESTS.fullmatch(command):
        found.has_tests = True
        found.tests_need |= conditions
    elif re.match(r"find_(?:package|library)|pkg_|fetchcontent_|enable_language", command):
        found.packages_need |= conditions
    elif command == "add_custom_target" and (words[1:2] in ([], ["DEPENDS"])) and "COMMAND" not in words:
        found.targets.add(words[0])


def read_project(project: Project) -> CMakeProject:
    found, pending, seen = CMakeProject(), [(LISTS, set[str]())], {LISTS}
    while pending:
        path, outer = pending.pop()
        folder, nested = posixpath.dirname(path) or ".", [outer]
        found.folders.add(folder)
        for command, words in commands_in("" if _SOMEONE_ELSES.search(path) else project.read(path)):
            if command == "if" and len(nested) < _DEEPEST:
                asked = (word for last, word in zip(["", *words], words, strict=False) if last != "NOT")
                nested.append(nested[-1] | {word.strip("${}") for word in list(asked)[:_DEEPEST]})
            elif command in ("else", "elseif", "endif") and nested[1:]:
                nested[-1:] = [] if command == "endif" else [nested[-2]]
            elif command in ("add_subdirectory", "include") and words:
                new = set(_included(project, folder, command, words[0])) - seen
                pending += [(each, nested[-1]) for each in sorted(new)]
                seen |= new
            elif words:
                _note(found, command, words, nested[-1])
    return found
