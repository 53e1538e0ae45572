"""Describes an interface as a set of lines. A release keeps its promises if it has every line of the last."""

import json
import re

import yaml
from jsonschema import Draft202012Validator

from tests.release import samples
from tests.support.act import ROOT

_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def broken(name, today):
    """The lines of that file in promised/ that no longer hold. What was required may become optional."""
    return sorted({line for line in promised(name) if not line.endswith(" is required")} - set(today))


def promised(name):
    lines = samples.read(f"promised/{name}.txt").splitlines()
    assert lines
    return lines


def _rows(text, heading):
    """The first column of that part of a help page."""
    part = re.search(rf"^{heading}:\n(.*?)(?:\n\n|\Z)", text, re.M | re.S)
    return re.findall(r"^  (\S+(?: \S+)*)", part[1], re.M) if part else []


def _choices(text):
    return text.strip("<>[]").split("|") if "|" in text else []


def _usage(cli, *command):
    text, name = cli.as_typed(*command, "--help").out, " ".join(["autoresearch", *command])
    yield name
    for row in _rows(text, "Arguments"):
        yield f"{name} takes an argument"
        yield from (f"{name} {choice}" for choice in _choices(row.split()[-1]))
    for row in _rows(text, "Options"):
        flags = [word.rstrip(",") for word in row.split() if word.startswith("-")]
        value = "" if row.split()[-1] in flags else row.split()[-1]
        for flag in flags:
            yield f"{name} {flag} {'takes a value' if value else 'is a switch'}"
            yield from (f"{name} {flag} {choice}" for choice in _choices(value))
    for row in _rows(text, "Commands"):
        yield from _usage(cli, row.split()[0])


def commands(cli):
    return set(_usage(cli))


def slash_commands(help_reply):
    forms = " ".join(re.findall(r"^\| (`.+?`) \|", help_reply, re.M))
    return {
        f"/autoresearch {name} {flag}".strip()
        for name, rest in re.findall(r"`(\w+)(.*?)`", forms)
        for flag in ["", *re.findall(r"--[\w-]+", rest)]
    }


def actions():
    for file in (ROOT / "action.yml", *ROOT.glob("actions/*/action.yml")):
        name, action = file.relative_to(ROOT), yaml.safe_load(file.read_text(encoding="utf-8"))
        for key, given in action["inputs"].items():
            yield f"{name} input {key}"
            default = f"defaults to {json.dumps(given.get('default', ''))}"
            yield f"{name} input {key} {'is required' if given.get('required') else default}"
        yield from (f"{name} output {key}" for key in action["outputs"])


def outputs(ship):
    """What each of the template's three jobs really set."""
    for job, run in (("review", ship.review), ("regression", ship.regression), ("ship", ship)):
        yield from (f"{job} sets {name}" for name, value in run.outputs.items() if value)


def compose_variables():
    return set(
        re.findall(r"\$\{(AUTORESEARCH_\w+)", (ROOT / "config/compose.yml").read_text(encoding="utf-8"))
    )


def metrics(families):
    for family in families:
        if family.name.startswith("autoresearch_") and not family.name.endswith("_created"):
            yield f"{family.name} is a {family.type}"
            for sample in family.samples:
                yield sample.name
                yield from (
                    f"{sample.name} {key}={value}" for key, value in sample.labels.items() if key != "le"
                )


def shape(value, path=""):
    """Every key, and the type of every value. A null says nothing about what else may stand there."""
    yield path
    if value is not None:
        yield f"{path} is {_JSON_TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, item in value.items():
            yield from shape(item, f"{path}.{key}")
    if isinstance(value, list):
        for item in value:
            yield from shape(item, f"{path}[]")


def lost_keys(released, today):
    return sorted(set(shape(released)) - set(shape(today)))


def demands(name, today):
    """What must now be given, in the sections that the release had."""
    old = promised(name)
    return [
        line
        for line in today
        if line.endswith(" is required")
        and line not in old
        and any(known.startswith(re.match(r"(.*[. ]|)[^. ]+ is required", line)[1]) for known in old)
    ]


class Schema:
    """The settings' JSON Schema, as editors read it. Another test keeps it equal to what the program loads."""

    def __init__(self):
        self.root = json.loads((ROOT / "config/autoresearch.schema.json").read_text(encoding="utf-8"))
        self.nodes, self.lines = {}, set()
        self._walk(self.root, "")

    def accepts(self, line):
        """For a line `KEY accepts VALUE`, which still holds in a wider range."""
        path, _, value = line.partition(" accepts ")
        known = value and path in self.nodes
        return bool(known) and Draft202012Validator(self.nodes[path]).is_valid(json.loads(value))

    def _forms(self, node):
        node = self.root["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        return [form for one in node["anyOf"] for form in self._forms(one)] if "anyOf" in node else [node]

    def _walk(self, node, path):
        self.nodes[path] = node | {"$defs": self.root["$defs"]}
        forms = self._forms(node)
        # A section's default is that of each of its keys.
        if "default" in node and not isinstance(node["default"], dict):
            self.lines.add(f"{path} defaults to {json.dumps(node['default'])}")
        for form in forms:
            self.lines.update([f"{path} may be of type {form['type']}"] if path else [])
            self.lines.update(f"{path} accepts {json.dumps(value)}" for value in _edges(form))
            for key, child in form.get("properties", {}).items():
                name = f"{path}.{key}".lstrip(".")
                self.lines.add(f"{name} is {'required' if key in form.get('required', ()) else 'optional'}")
                self._walk(child, name)
            if "items" in form:
                self._walk(form["items"], f"{path}[]")


def _edges(form):
    """Each allowed word, and the ends of a range. A range with no end must go on taking a large number."""
    yield from form.get("enum", ())
    if form["type"] in ("integer", "number"):
        yield form["minimum"] if "minimum" in form else form.get("exclusiveMinimum", 0) + 0.5
        yield form.get("maximum", 1_000_000)
