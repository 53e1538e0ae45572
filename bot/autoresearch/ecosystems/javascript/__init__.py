"""JavaScript and TypeScript."""

import json
import re

from tree_sitter import Node

from autoresearch.ecosystems.formats.tape import read_tape
from autoresearch.ecosystems.interface import (
    TRIPWIRE,
    Ecosystem,
    OutputFormat,
    Toolchain,
    insert,
    version_file,
)
from autoresearch.ecosystems.javascript.linters import linters
from autoresearch.ecosystems.javascript.managers import PROGRAMS
from autoresearch.ecosystems.javascript.packages import SUFFIXES, TEST_MODULES
from autoresearch.ecosystems.javascript.selection import RUNNERS, run_alone
from autoresearch.ecosystems.javascript.suites import detect, is_end_to_end, reaches

_IN_SOURCE = re.compile(r"^if \(import\.meta\.vitest\)", re.MULTILINE)


def _with_new_tests(old: str, new: str) -> str:
    """Vitest's tests in source files."""
    start = _IN_SOURCE.search(new)
    return _IN_SOURCE.split(old, 1)[0] + "\n" + new[start.start() :] if start else old


def _tripwire(data: bytes, node: Node, marker: str) -> bytes:
    # Within `eval` it is hidden from type checkers and bundlers, and serves both kinds of module.
    files = '(typeof require === "function" ? require("fs") : process.getBuiltinModule("fs"))'
    script = json.dumps(f'{files}.writeFileSync({marker}, ""); throw new Error("{TRIPWIRE}")')
    is_expression = node.parent and node.parent.type == "arrow_function"
    return insert(data, node.start_byte, f"eval({script})" + (' ? eval("") : ' if is_expression else "; "))


_TOOLCHAIN = Toolchain(
    "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0",
    version_file("node-version-file", ".nvmrc", ".node-version"),
    version_input="node-version",
    version_command="node --version",
    usual_version="24",
)
JAVASCRIPT = Ecosystem(
    "JavaScript, TypeScript",
    suffixes=SUFFIXES,
    test_modules=TEST_MODULES,
    test_support=r"\.snap$",
    detect=detect,
    reaches=reaches,
    is_end_to_end=is_end_to_end,
    manifests=("package.json",),
    programs=PROGRAMS,
    toolchains=(_TOOLCHAIN,),
    runners=RUNNERS,
    outputs=(OutputFormat("tape", command=r"(?<![^\s/])tape [^|>]*+$", content="(?!)", read=read_tape),),
    with_new_tests=_with_new_tests,
    run_alone=run_alone,
    setup_build=r"\(?(?:cd \S+ && )?(?:npm|pnpm|yarn|bun) (?:run )?(?:build|compile|bundle)[\w:-]*\)?",
    probe="node --version || bun --version",
    linters=linters,
    tripwire=_tripwire,
)
