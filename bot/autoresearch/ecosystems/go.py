"""Go, with `go test`."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from tree_sitter import Node

from autoresearch.ecosystems.command_line import escape_pattern, flags, quote
from autoresearch.ecosystems.formats.go_test import WORKSPACE_MEMBER, read_go
from autoresearch.ecosystems.interface import (
    TRIPWIRE,
    Ecosystem,
    Linter,
    OutputFormat,
    SuiteCommands,
    TestRunner,
    Toolchain,
    insert,
    version_file,
)
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.results import CaseResult
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.repo.paths import relative_path
from autoresearch.values import unique

GO_VALUED = (
    r"--?(?!(?:json|v|x|a|race|msan|asan|short|cover|failfast|fullpath|trimpath|benchmem|work)$)[\w.]+"
)


def _modules(project: Project) -> list[str]:
    """Those of its workspace, or else its own."""
    members = re.findall(WORKSPACE_MEMBER, project.read("go.work")) if "go.work" in project.paths else ["."]
    roots = sorted({posixpath.normpath(member) for member in members})
    return [root for root in roots if posixpath.normpath(f"{root}/go.mod") in project.paths]


def _has_tests(module: Project) -> bool:
    inner = tuple(f"{folder}/" for folder in module.folders_with(["go.mod"]))
    return any(path.endswith("_test.go") and not path.startswith(inner) for path in module.paths)


def _runs_tests(call: ScriptCall) -> bool:
    return call.words[:2] == ("go", "test") or call.words[0] == "gotestsum"


def _tags(call: ScriptCall) -> str:
    found = re.search(
        r"(?:^| )--?tags[= ]([\w.,]++)(?!\S)",
        " ".join([*map(_as_list, call.words), call.env.get("GOFLAGS", "")]),
    )
    return f" -tags={found[1]}" if found else ""


def _as_list(word: str) -> str:
    """Tags may also be given with spaces between them."""
    return word.replace(" ", ",")


def _detect(project: Project) -> SuiteCommands | None:
    roots = _modules(project)
    if not any(_has_tests(project.at(root)) for root in roots):
        return None
    job = project.test_job(_runs_tests)
    # go refuses to work on a module that the workspace above it does not list.
    outer = next((each for each in project.upwards() if "go.work" in each.paths), project)
    is_apart = outer != project and relative_path(project.folder, outer.folder) not in _modules(outer)
    go = "GOWORK=off go" if is_apart else "go"
    # `./...` stops at the edge of a module, so each of a workspace's modules is named.
    packages = " ".join(quote("./..." if root == "." else f"./{root}/...") for root in roots)
    test = f"{go} test -json -count=1{_tags(job.test) if job else ''} {packages}"
    return SuiteCommands("go", f"{go} mod download", test, job=job)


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
_TOOLCHAIN = Toolchain(
    "actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0",
    version_file("go-version-file", "go.work", "go.mod"),
)
_GOFMT = Linter("gofmt", 'unformatted=$(gofmt -l {file}); test -z "$unformatted"', "gofmt -w {file}")
GO = Ecosystem(
    "Go",
    suffixes=(".go",),
    test_modules=r"_test\.go$",
    detect=_detect,
    reaches=lambda project, folder: folder in _modules(project),
    manifests=("go.mod",),
    toolchains=(_TOOLCHAIN,),
    runners=(TestRunner("go", "go", _select, _select_file, subcommand="test"),),
    outputs=(_EVENTS,),
    probe="go version",
    linters=lambda project: [_GOFMT] if "go.mod" in project.names else [],
    tripwire=_tripwire,
)
