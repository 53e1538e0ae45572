"""Writes the reference tables and the JSON Schema from the code. Run it as `python docs/generate.py`.

A table replaces the text between `<!-- generated: NAME -->` and `<!-- end -->` in a page of docs/reference.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import typer
import typer.main
import yaml

from autoresearch.cli.main import app
from autoresearch.server.settings import PREFIX, ServerSettings
from autoresearch.settings.schema import Settings

ROOT = Path(__file__).parents[1]
Schema = dict[str, Any]
Row = tuple[str, ...]
_REGION = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
# A flag that this many commands share is described once.
_COMMON = 5


def _cell(text: str) -> str:
    """Outside code, Markdown would take a pattern's star for emphasis, and a placeholder for a tag."""
    parts = re.split(r"(`[^`]*`)", " ".join(text.split()))
    parts[::2] = (part.replace("*", r"\*").replace("<", "&lt;") for part in parts[::2])
    return "".join(parts).replace("|", r"\|")


def _table(header: Row, rows: Iterable[Row]) -> str:
    lines = [f"| {' | '.join(map(_cell, row))} |\n" for row in (header, *rows)]
    return "".join([lines[0], f"|{'---|' * len(header)}\n", *lines[1:]])


def _codes(words: Iterable[object]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _alternatives(key: Schema, definitions: Schema) -> Iterator[Schema]:
    """The key's own schema, and all that it refers to or lists."""
    yield key
    inner = [*key.get("anyOf", ()), *([key["items"]] if "items" in key else ())]
    if "$ref" in key:
        inner.append(definitions[key["$ref"].rpartition("/")[2]])
    for each in inner:
        yield from _alternatives(each, definitions)


def _allowed(kinds: list[Schema]) -> str:
    facts = {name: value for kind in kinds for name, value in kind.items()}
    if "enum" in facts:
        return f"Values: {_codes(facts['enum'])}."
    if {"minimum", "maximum"} <= facts.keys():
        return f"From {facts['minimum']:,} to {facts['maximum']:,}."
    bounds = {"minimum": "at least", "exclusiveMinimum": "over", "maximum": "at most"}
    said = [f"{words} {facts[name]:,}" for name, words in bounds.items() if name in facts]
    said += [f"at most {facts['maxLength']:,} characters"] if "maxLength" in facts else []
    said += [f"at most {facts['maxItems']} items"] if "maxItems" in facts else []
    return f"{', '.join(said).capitalize()}." if said else ""


def _default(key: Schema) -> str:
    # A schema leaves out a default that a factory makes.
    value = key.get("default")
    if value in (None, "", []):
        return ""
    return f"`{yaml.safe_dump(value, default_flow_style=True, width=200).splitlines()[0]}`"


def _described(name: str, description: str | None) -> str:
    if not description:
        raise ValueError(f"{name} has no description. Give it one in the code.")
    return description


def _keys(section: Schema, definitions: Schema, prefix: str = "") -> Iterator[Row]:
    for name, key in section["properties"].items():
        kinds, path = list(_alternatives(key, definitions)), prefix + name
        inner = next((kind for kind in kinds if "properties" in kind), None)
        if inner is None:
            default = "required" if name in section.get("required", ()) else _default(key)
            yield f"`{path}`", default, f"{_described(path, key.get('description'))} {_allowed(kinds)}"
            continue
        if "description" in key:
            yield f"`{path}`", "", key["description"]
        is_list = any("items" in kind for kind in kinds)
        yield from _keys(inner, definitions, f"{path}[]." if is_list else f"{path}.")


def settings() -> str:
    schema = Settings.model_json_schema()
    rows = list(_keys(schema, schema["$defs"]))
    sections = {name for row in rows if (name := re.match(r"`(\w+)\.|", row[0])[1])}
    groups: dict[str, list[Row]] = {"Top level": []}
    for row in rows:
        first = re.match(r"`(\w+)", row[0])[1]
        groups.setdefault(f"`{first}`" if first in sections else "Top level", []).append(row)
    header = ("Key", "Default", "Meaning")
    return "\n".join(f"### {title}\n\n{_table(header, group)}" for title, group in groups.items())


def variables() -> str:
    rows = (
        (
            f"`{PREFIX}{name.upper()}`",
            _default(key),
            f"{_described(name, key.get('description'))} {_allowed([key])}",
        )
        for name, key in ServerSettings.model_json_schema()["properties"].items()
    )
    return _table(("Variable", "Default", "Meaning"), rows)


def _flags(command: Any) -> Iterator[Row]:
    context = typer.Context(command)
    for parameter in command.params:
        _described(f"{command.name} {parameter.opts[0]}", parameter.help)
        usage, help = parameter.get_help_record(context)
        choices = re.search(r"<(\w+(?:\|\w+)+)>", usage)
        usage = re.sub(r" <.*>", " N" if "<int" in usage else "", usage)
        default = re.search(r"\[default: ([^;\]]+)", help)
        values = f" Values: {_codes(choices[1].split('|'))}." if choices else ""
        yield f"`{usage}`", parameter.help + values + (f" Default: `{default[1]}`." if default else "")


def flags() -> str:
    commands = typer.main.get_command(app).commands
    rows = {name: list(_flags(command)) for name, command in commands.items()}
    counts = Counter(row for own in rows.values() for row in own)
    common: dict[str, Row] = {}
    for row, count in counts.most_common():
        if count >= _COMMON and row[0].startswith("`--"):
            common.setdefault(row[0], row)
    parts = [f"## Common flags\n\n{_table(('Flag', 'Meaning'), sorted(common.values()))}"]
    for name in sorted(commands):
        parts.append(f"## {name}\n\n{_cell(commands[name].help)}\n")
        if own := [row for row in rows[name] if row not in common.values()]:
            parts.append(_table(("Argument", "Meaning"), own))
        if shared := [row[0] for row in rows[name] if row in common.values()]:
            parts.append(f"[Common flags](#common-flags): {', '.join(shared)}.\n")
    return "\n".join(parts)


def _action(file: Path) -> str:
    action = yaml.safe_load(file.read_text(encoding="utf-8"))
    uses = Path("OWNER/autoresearch", file.parent.relative_to(ROOT)).as_posix()
    inputs = (
        (
            f"`{name}`",
            "required" if entry.get("required") else _codes(filter(None, [entry.get("default")])),
            entry["description"],
        )
        for name, entry in action["inputs"].items()
    )
    outputs = ((f"`{name}`", entry["description"]) for name, entry in action["outputs"].items())
    return "\n".join(
        [
            f"### {action['name']}\n\n`uses: {uses}@COMMIT`\n\n{_cell(action['description'])}\n",
            _table(("Input", "Default", "Meaning"), inputs),
            _table(("Output", "Meaning"), outputs),
        ]
    )


def actions() -> str:
    return "\n".join(map(_action, [ROOT / "action.yml", *sorted(ROOT.glob("actions/*/action.yml"))]))


TABLES: dict[str, Callable[[], str]] = {
    table.__name__: table for table in (settings, variables, flags, actions)
}


def generated() -> dict[Path, str]:
    """What each file should hold."""
    files = {
        ROOT / "config/autoresearch.schema.json": json.dumps(Settings.model_json_schema(), indent=2) + "\n"
    }
    unused = dict(TABLES)
    for page in sorted(ROOT.glob("docs/reference/*.md")):
        text = page.read_text(encoding="utf-8")
        files[page] = _REGION.sub(lambda found: f"{found[1]}\n{unused.pop(found[2])()}\n{found[3]}", text)
    if unused:
        raise ValueError(f"No page of docs/reference has a place for: {', '.join(unused)}.")
    return files


if __name__ == "__main__":
    for path, content in generated().items():
        path.write_text(content, encoding="utf-8")
