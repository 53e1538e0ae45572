"""Rust, with `cargo test`."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import PurePosixPath

from tree_sitter import Node

from autoresearch.ecosystems.command_line import flags, options, quote, unique
from autoresearch.ecosystems.formats.cargo_test import read_cargo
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

# With both streams in one, each binary's name comes just before its results.
CARGO = "cargo test --workspace --no-fail-fast 2>&1"
CARGO_VALUED = (
    r"-[pjFZ]|--(?:package|exclude|features|jobs|target|target-dir|manifest-path|profile|config|color"
    r"|message-format|test|bin|example|bench|test-threads|skip|format)"
)
_CARGO_TARGETS = re.compile(r"--(?:lib|bins?|tests?|doc|examples?|bench(?:es)?|all-targets|quiet)(?:=.*)?|-q")
_TEST_MODULE = re.compile(r"#\[cfg\(test\)\]\s*+(?:#\[.*+\s*+){0,5}mod (\w++) \{")
_IGNORED_EXAMPLE = re.compile(r"```(?:rust,)?ignore")


def _with_old_tests(old: str, new: str) -> str:
    if len(_IGNORED_EXAMPLE.findall(new)) > len(_IGNORED_EXAMPLE.findall(old)):
        new = _IGNORED_EXAMPLE.sub("```", new)
    if not (start := _TEST_MODULE.search(old)):
        return new
    # The module may have moved to a file of its own.
    code = re.sub(rf"#\[cfg\(test\)\]\s*+mod {start[1]};", "", _TEST_MODULE.split(new, 1)[0])
    return code + old[start.start() :]


def _detect(project: Project) -> SuiteCommands | None:
    sources = (project.read(path) for path in sorted(project.paths) if path.endswith(".rs"))
    if "Cargo.toml" in project.paths and any(re.search(r"#\[(?:\w+::)?\w*test\b|```", s) for s in sources):
        return SuiteCommands("cargo", "cargo fetch", CARGO)
    return None


def _select(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    names = unique("::".join(case.names) for case in cases)
    # A doctest cannot be chosen without its line number.
    if not all(re.fullmatch(r"\w[\w:#]*", name) for name in names):
        return None
    kept = [word for word in flags(words, CARGO_VALUED) if word != "--exact"]
    return [*kept, *([] if "--" in kept else ["--"]), "--exact", *map(quote, names)]


def _select_file(words: list[str], file: PurePosixPath, _: str) -> list[str]:
    groups = (group for group in options(words, CARGO_VALUED) if not _CARGO_TARGETS.fullmatch(group[0]))
    return ["--test", quote(file.stem), *chain(*groups)]


def _tripwire(data: bytes, node: Node, marker: str) -> bytes:
    return insert(data, node.start_byte, f'assert!(::std::fs::write({marker}, "").is_err(), "{TRIPWIRE}"); ')


_TEXT = OutputFormat(
    "cargo",
    command=r"\bcargo (?:\+\S+ )?test\b[^|>]*(?:2>&1)?$",
    content=r"^running \d+ tests?$",
    read=read_cargo,
    unless=r"\bcargo\b.* (?:-q|--quiet|--format[= ]terse)\b",
)
RUST = Ecosystem(
    "Rust",
    suffixes=(".rs",),
    test_modules=r"(?:^|/)tests/[^/]+\.rs$",
    test_support=r"(?:^|/)tests\.rs$",
    detect=_detect,
    reaches=lambda project, _: "[workspace]" in project.read("Cargo.toml"),
    manifests=("Cargo.toml",),
    inline_tests=_TEST_MODULE.pattern,
    with_old_tests=_with_old_tests,
    runners=(TestRunner("cargo", "cargo", _select, _select_file, subcommand="test"),),
    outputs=(_TEXT,),
    tripwire=_tripwire,
)
