"""Finds classes that an ORM maps to a table, by the marks the common ones leave."""

import re

from autoresearch.repo.symbols.definitions import Placed
from autoresearch.repo.symbols.nodes import Source
from autoresearch.repo.symbols.values import OrmModel

_IN_HEADING = re.compile(
    r"\b(?:models|db)\.Model\b|table ?= ?True|< (?:ApplicationRecord|ActiveRecord::Base)"
    r"|extends (?:Model|Authenticatable)\b|[@\[](?:ORM\\)?(?:Entity|Table)\b|\b(?:Queryable|FromRow)\b"
)
_IN_FIELD = re.compile(r'^__table(?:name)?__|\b(?:gorm|db|bun):"|^gorm\.Model')
_INDEXES = {
    "pk": re.compile(r"primary_key ?= ?True|primaryKey|@Id\b|@Primary|\[Key\]"),
    "unique": re.compile(r"unique ?[=:] ?[Tt]rue|[\";]unique"),
    "index": re.compile(r"index ?= ?True|[\";]index|@Index\b"),
}
_RELATION = re.compile(
    r"[Ff]oreign_?[Kk]ey|\b[Rr]elationship\b|(?:One|Many)To(?:One|Many)|\b(?:has_many|has_one|belongs_to)\b"
)


def models_of(placed: list[Placed], source: Source) -> tuple[OrmModel, ...]:
    return tuple(_model(one) for one in placed if one.definition.kind == "class" and _is_mapped(one, source))


def _is_mapped(one: Placed, source: Source) -> bool:
    heading = f"{source.between(one.start, one.head, 1000)} {one.definition.signature}"
    return bool(_IN_HEADING.search(heading)) or any(map(_IN_FIELD.search, one.fields.values()))


def _model(one: Placed) -> OrmModel:
    fields = {name: text for name, text in one.fields.items() if not name.startswith("__")}
    return OrmModel(
        name=one.definition.qualified,
        line=one.definition.start,
        fields=tuple(fields),
        indexes=tuple(
            f"{name} ({kind})"
            for name, text in fields.items()
            for kind, mark in _INDEXES.items()
            if mark.search(text)
        ),
        relations=tuple(
            f"{mark[0]}: {name}" for name, text in fields.items() if (mark := _RELATION.search(text))
        ),
    )
