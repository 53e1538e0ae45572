"""The languages we can read, and the grammar and query of each, loaded on first use."""

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path, PurePosixPath

from tree_sitter import Language, Node, Parser, Query

# Some wheels attach the preceding comments to a definition, which is quadratic in a run of comments.
_DOC_COMMENTS = re.compile(r"\(comment\)\* @doc\s+\.|^ *\(#\S+ @doc .*\)$", re.MULTILINE)
# A line with quotes in threes may be the end of a string.
_COMMENT_RUN = re.compile(
    rb"""^(?:[ \t]*+#(?![^\n]*(?:"{3}|'{3}))[^\n]*+\n(?:[ \t]*+\n)*+)++""", re.MULTILINE
)
_LONG_RUN = 200


@dataclass(frozen=True)
class Grammar:
    name: str
    wheel: str  # the package `tree_sitter_{wheel}`
    tags: tuple[str, ...]  # folders `tree_sitter_{…}` whose tags.scm we use
    queries: tuple[str, ...]  # our additions, in queries/; they overrule the tags
    entry: str = "language"


_TYPESCRIPT = ("javascript", "typescript")
_GRAMMARS = {
    ".py .pyi": Grammar("python", "python", ("python",), ("python",)),
    ".js .jsx .mjs .cjs": Grammar(
        "javascript", "javascript", ("javascript",), ("script", "javascript", "jsx")
    ),
    ".ts .mts .cts": Grammar(
        "typescript", "typescript", _TYPESCRIPT, ("script", "typescript"), "language_typescript"
    ),
    ".tsx": Grammar("tsx", "typescript", _TYPESCRIPT, ("script", "typescript", "jsx"), "language_tsx"),
    ".go": Grammar("go", "go", ("go",), ("go",)),
    ".java": Grammar("java", "java", ("java",), ("java",)),
    ".rs": Grammar("rust", "rust", ("rust",), ("rust",)),
    ".rb .rake": Grammar("ruby", "ruby", ("ruby",), ("ruby",)),
    # The tags of these two have no calls and no bodies, and take each use of an enum for its definition.
    ".c": Grammar("c", "c", (), ("c",)),
    # A header may be in either language, and the C++ grammar reads nearly all of C.
    ".h .cc .cpp .cxx .hh .hpp .hxx": Grammar("cpp", "cpp", (), ("c", "cpp")),
    # This wheel keeps its queries beside its package, under another spelling.
    ".cs": Grammar("csharp", "c_sharp", ("c-sharp",), ("csharp",)),
    ".php": Grammar("php", "php", ("php",), ("php",), "language_php"),
}
_BY_SUFFIX = {suffix: grammar for suffixes, grammar in _GRAMMARS.items() for suffix in suffixes.split()}


def grammar_of(path: str) -> Grammar | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix.lower())


def is_source(path: str) -> bool:
    return grammar_of(path) is not None


@cache
def language_of(grammar: Grammar) -> Language:
    return Language(getattr(import_module(f"tree_sitter_{grammar.wheel}"), grammar.entry)())


def without_long_comments(data: bytes) -> bytes:
    """With each offset as it was. Python's grammar takes quadratic time over a run of comments."""
    return _COMMENT_RUN.sub(
        lambda run: re.sub(rb"[^\n]", b" ", run[0]) if run[0].count(b"\n") > _LONG_RUN else run[0], data
    )


def parse(grammar: Grammar, data: bytes) -> Node:
    data = without_long_comments(data) if grammar.name == "python" else data
    # A parser has state, so threads must not share one.
    return Parser(language_of(grammar)).parse(data).root_node


@cache
def query_of(grammar: Grammar) -> Query:
    files = [_tags_file(folder) for folder in grammar.tags]
    files += [Path(__file__).parent / "queries" / f"{name}.scm" for name in grammar.queries]
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return Query(language_of(grammar), _DOC_COMMENTS.sub("", text))


def _tags_file(folder: str) -> Path:
    package = Path(import_module(f"tree_sitter_{folder.replace('-', '_')}").__path__[0])
    inside = package / "queries/tags.scm"
    return inside if inside.exists() else package.with_name(f"tree_sitter_{folder}") / "queries/tags.scm"
