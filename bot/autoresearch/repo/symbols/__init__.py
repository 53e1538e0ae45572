"""What source files define and use, read with tree-sitter."""

from autoresearch.repo.symbols.index import SymbolIndex
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.symbols.outline import outline_of, syntax_errors
from autoresearch.repo.symbols.values import (
    Definition,
    Field,
    Flow,
    Import,
    OrmModel,
    Outline,
    Reference,
    Route,
)

__all__ = [
    "Definition",
    "Field",
    "Flow",
    "Import",
    "OrmModel",
    "Outline",
    "Reference",
    "Route",
    "SymbolIndex",
    "is_source",
    "outline_of",
    "syntax_errors",
]
