"""Go, with `go test`."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from tree_sitter import Node

from autoresearch.ecosystems.command_line import escape_pattern, flags, quote, unique
from autoresearch.ecosystems.formats.go_test import WORKSPACE_MEMBER, read_go
from autoresearch.ecosystems.interface import (
    TRIPWIRE,
    Ecosystem,
    OutputFormat,
    SuiteCommands,
    TestRunner,
    insert,
)
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.results import CaseResult
from autoresearch.ecosystems.tested_tree import TestedTree

GO_VALUED = (
    r"--?(?!(?:json|v|x|a|race|msan|asan|short|cover|failfast|fullpath|trimpath|benchmem|work)$)[\w.]+"
)


def _detect(project: Project) -> SuiteCommands | None:
    members = re.findall(WORKSPACE_MEMBER, project.read("go.work")) if "go.work" in project.paths else ["."]
    roots = sorted({posixpath.normpath(member) for member in members})
    roots = [root for root in roots if posixpath.normpath(f"{root}/go.mod") in project.paths]
    if not (roots and any(path.endswith("_test.go") for path in project.paths)):
        return None
    # `./...` stops at the edge of a module, so each of a workspace's modules is named.
    packages = " ".join(quote("./..." if root == "." else f"./{root}/...") for root in roots)
    return SuiteCommands("go", "go mod download", f"go test -json -count=1 {packages}")


def _select(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    packages = unique(case.id.partition("::")[0] for case in cases)
    if not all(re.fullmatch(r"\w[\w.~+/-]*", package) for package in packages):
        return None
    if {"-args", "command-line-arguments"} & {*words, *packages} or not all(case.names for case in cases):
        return None
    functions = "|".join(unique(escape_pattern(case.names[0]) for case in cases))
    kept = flags(words, GO_VALUED, "-run", "--run")
    # A rerun answered from go's cache would prove nothing.
    return [*packages, *kept, "-count=1", quote(f"-run=^({functions})$")]


def _select_file(words: list[str], file: PurePosixPath, source: str) -> list[str]:
    names = "|".join(re.findall(r"(?m)^func (Test\w*)\(", source))
    own = flags(words, GO_VALUED, "-run", "--run")
    return [quote(f"./{file.parent}"), *own, "-json", "-count=1", quote(f"-run=^({names})$")]


def _tripwire(data: bytes, node: Node, marker: str) -> bytes:
    data = insert(
        data, node.start_byte, f'if autoresearchOS.Mkdir({marker}, 0700); true {{ panic("{TRIPWIRE}") }}; '
    )
    while node.parent:
        node = node.parent
    end = next((child.end_byte for child in node.children if child.type == "package_clause"), 0)
    return insert(data, end, '; import autoresearchOS "os"')


_EVENTS = OutputFormat(
    "go",
    command=r"\bgo test\b[^|>]* --?json\b[^|>]*(?:2>&1)?$",
    content=r'^\{(?:"(?:Time|ImportPath)":"[^"\n]*+",)?"Action":"',
    read=read_go,
)
GO = Ecosystem(
    "Go",
    suffixes=(".go",),
    test_modules=r"_test\.go$",
    detect=_detect,
    reaches=lambda project, _: "go.work" in project.paths,
    manifests=("go.mod",),
    runners=(TestRunner("go", "go", _select, _select_file, subcommand="test"),),
    outputs=(_EVENTS,),
    tripwire=_tripwire,
)
