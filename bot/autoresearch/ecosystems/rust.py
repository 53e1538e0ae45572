"""Rust, with `cargo test`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, takewhile
from pathlib import PurePosixPath

from tree_sitter import Node

from autoresearch.ecosystems.command_line import flags, options, quote
from autoresearch.ecosystems.formats.cargo_test import read_cargo, workspace_list
from autoresearch.ecosystems.interface import (
    TRIPWIRE,
    Ecosystem,
    Linter,
    OutputFormat,
    SuiteCommands,
    TestRunner,
    insert,
)
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.results import CaseResult
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.repo.paths import is_within
from autoresearch.values import unique

CARGO_VALUED = (
    r"-[pjFZ]|--(?:package|exclude|features|jobs|target|target-dir|manifest-path|profile|config|color"
    r"|message-format|test|bin|example|bench|test-threads|skip|format)"
)
_CARGO_TARGETS = re.compile(r"--(?:lib|bins?|tests?|doc|examples?|bench(?:es)?|all-targets|quiet)(?:=.*)?|-q")
_TEST_MODULE = re.compile(r"#\[cfg\(test\)\]\s*+(?:#\[.*+\s*+){0,5}mod (\w++) \{")
_WORKSPACE = re.compile(r"^\[workspace[.\]]", re.MULTILINE)
_NIGHTLY = re.compile("nightly|unstable")
_IGNORED_EXAMPLE = re.compile(r"```(?:rust,)?ignore")
_ITEM = re.compile(
    r"((?:^[ \t]*+///.*+\n)*+)^((?:[ \t]*+#\[.*+\n)*+[ \t]*+(?:pub(?:\(\w++\))? )?"
    r"(?:(?:const|async|unsafe) (?=\w++ ))*+"
    r"(?:fn|struct|enum|trait|type|const|static|macro_rules!) (\w++))",
    re.MULTILINE,
)
_CODE_AFTER = re.compile(r"\n}\n(?=\s*+(?:pub|fn |impl|struct |enum |const |///|#\[derive))")
_MODULE_DOCS = re.compile(r"(?:^//!.*+\n)++", re.MULTILINE)
_TEST_FILE_MODULE = re.compile(r"#\[cfg\(test\)\]\s*+(?:pub(?:\(\w++\))? )?mod \w++;")


def _with_new_examples(old: str, new: str) -> str:
    """Items of one name, such as `new`, are matched in order, if the file has as many of them as it had."""
    docs, sizes = defaultdict(list), Counter(item[3] for item in _ITEM.finditer(old))
    for item in _ITEM.finditer(new):
        docs[item[3]].append(item[1])
    theirs = {name: iter(texts) for name, texts in docs.items() if len(texts) == sizes[name]}
    old = _ITEM.sub(lambda item: next(theirs[item[3]]) + item[2] if item[3] in theirs else item[0], old)
    return "".join(_MODULE_DOCS.findall(new)[:1]) + _MODULE_DOCS.sub("", old, 1)


def _code_and_tests(text: str) -> tuple[str, str]:
    start = found.start() if (found := _TEST_MODULE.search(text)) else len(text)
    end = found.end() if (found := _CODE_AFTER.search(text, start)) else len(text)
    return text[:start] + text[end:], text[start:end]


def _with_new_tests(old: str, new: str) -> str:
    code, tests = _code_and_tests(new)
    mixed = _with_new_examples(_code_and_tests(old)[0], code)
    declared = [line for line in _TEST_FILE_MODULE.findall(code) if line not in mixed]
    return "\n".join([mixed, *declared]) + tests


def _with_old_tests(old: str, new: str) -> str:
    if len(_IGNORED_EXAMPLE.findall(new)) > len(_IGNORED_EXAMPLE.findall(old)):
        new = _IGNORED_EXAMPLE.sub("```", new)
    if not (start := _TEST_MODULE.search(old)):
        return new
    # The module may have moved to a file of its own.
    code = re.sub(rf"#\[cfg\(test\)\]\s*+mod {start[1]};", "", _TEST_MODULE.split(new, 1)[0])
    return code + old[start.start() :]


def _reaches(project: Project, folder: str) -> bool:
    """Any other crate below a workspace is a member of it, or cargo refuses to build it."""
    manifest = project.read("Cargo.toml")
    return (
        bool(_WORKSPACE.search(manifest))
        and not any(is_within(folder, left_out) for left_out in workspace_list(manifest, "exclude"))
        and not any(
            _WORKSPACE.search(project.read(f"{each}/Cargo.toml"))
            for each in (folder, *PurePosixPath(folder).parents[:-1])
        )
    )


def _runs_tests(call: ScriptCall) -> bool:
    return call.words[:2] == ("cargo", "test") or call.words[:3] == ("cargo", "nextest", "run")


def _features(call: ScriptCall) -> list[str]:
    """The flags that turn features on, unless they are meant for one package or target."""
    words = list(takewhile(lambda word: word != "--", call.words))
    if {"-p", "--package", "--target", "--manifest-path"} & {word.partition("=")[0] for word in words}:
        return []
    if "--all-features" in words:
        return ["--all-features"]
    named = ["=".join(group).partition("=") for group in options(words, CARGO_VALUED)]
    names = ",".join(value.replace(" ", ",") for flag, _, value in named if flag in ("--features", "-F"))
    # Without the default ones it is a test of a smaller build, and not of a larger.
    is_more = re.fullmatch(r"[\w,/-]++", names) and "--no-default-features" not in words
    return [f"--features={names}"] if is_more and not _NIGHTLY.search(names) else []


def _detect(project: Project) -> SuiteCommands | None:
    if "Cargo.toml" not in project.paths:
        return None
    apart = tuple(f"{f}/" for f in project.folders_with(["Cargo.toml"]) if not _reaches(project, f))
    own = (path for path in sorted(project.paths) if path.endswith(".rs") and not path.startswith(apart))
    if not any(re.search(r"#\[(?:\w+::)?\w*test\b|```", project.read(path)) for path in own):
        return None
    job = project.test_job(lambda call: _runs_tests(call) and _features(call))
    # Its features may need a compiler that the machine does not have.
    if job and any(
        "nightly" in f"{step.uses} {step.inputs} {step.run} {step.condition}" for step in job.job.steps
    ):
        job = None
    features = _features(job.test) if job else []
    # With both streams in one, each binary's name comes just before its results.
    test = " ".join(["cargo test --workspace", *features, "--no-fail-fast 2>&1"])
    return SuiteCommands("cargo", "cargo fetch", test, job=job or project.test_job(_runs_tests))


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


def _linters(project: Project) -> list[Linter]:
    is_called = any(
        call.words[:1] == ("cargo",) and "fmt" in call.words for call in project.top.calls_below()
    )
    is_configured = not {"rustfmt.toml", ".rustfmt.toml"}.isdisjoint(project.names)
    if "Cargo.toml" in project.names and (is_called or is_configured):
        return [Linter("rustfmt", "cargo fmt --version || exit 127; cargo fmt --check", "cargo fmt")]
    return []


RUST = Ecosystem(
    "Rust",
    suffixes=(".rs",),
    test_modules=r"(?:^|/)tests/[^/]+\.rs$",
    test_support=r"(?:^|/)tests\.rs$",
    detect=_detect,
    reaches=_reaches,
    manifests=("Cargo.toml",),
    inline_tests=_TEST_MODULE.pattern,
    with_old_tests=_with_old_tests,
    with_new_tests=_with_new_tests,
    runners=(TestRunner("cargo", "cargo", _select, _select_file, subcommand="test"),),
    outputs=(_TEXT,),
    probe="cargo --version",
    linters=_linters,
    tripwire=_tripwire,
)
