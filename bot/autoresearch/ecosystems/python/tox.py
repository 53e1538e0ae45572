"""Reads tox's settings, and spells out what its usual test environment would run."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import bracex

from autoresearch.ecosystems.nested import strings, table
from autoresearch.ecosystems.python.calls import runner_call
from autoresearch.ecosystems.python.manifest import PythonManifest, read_ini, read_toml
from autoresearch.ecosystems.scripts import ScriptCall, calls_in
from autoresearch.repo.paths import relative_path

_CONDITION = re.compile(r"([\w{}.!,-]++(?:(?<=,) [\w{}.!,-]++)*+) *+:(?:\s++|$)")
_SUBSTITUTION = re.compile(r"\{([^{}]*+)\}")
_PYTHON_FACTOR = re.compile(r"(?:py|python)?3\.?(\d{1,2})")
_PLAIN_NAME = re.compile(r"py|python|tests?|unit(?:tests?)?|pytest")
_UNUSUAL_FACTOR = re.compile(
    r"pypy.*|py2.*|.*(?:main|master|latest|dev|tip|head|nightly|pre)|(?:min|old|low).*"
    r"|postg.*|pg.*|psycopg.*|mysql.*|maria.*|oracle|mssql|redis.*|mongo.*"
)
_OLDER_KEYS = {"set_env": "setenv", "change_dir": "changedir", "env_list": "envlist"}
# Detection cannot ask which Python is installed. This one is sure to be, as we need it ourselves.
_USUAL_MINOR = 11
_MOST_ENVIRONMENTS, _MOST_TRIED, _LONGEST, _DEEPEST = 500, 30, 20_000, 4


@dataclass(frozen=True)
class ToxEnvironment:
    calls: list[ScriptCall]
    """What it installs, as calls of pip, and then its commands."""
    python: str
    """The version for which its dependencies were chosen, if it is one of several."""


def _expand(text: str) -> list[str]:
    """The names in a list such as `py{311,312}-a, b`."""
    text = re.sub(r"\{(\d{1,3})-(\d{1,3})\}", r"{\1..\2}", re.sub(r"#.*| ", "", text[:2000]))
    text = re.sub(r"\{([\w.]*+)\}", lambda it: it[0] if ".." in it[1] else it[1], text.replace("\n", ","))
    with suppress(bracex.ExpansionLimitException, RecursionError, ValueError):
        return list(filter(None, bracex.expand(f"{{{text},}}", limit=_MOST_ENVIRONMENTS)))
    return []


def _applies(condition: str, factors: set[str]) -> bool:
    return any(
        all((factor.lstrip("!") in factors) != factor.startswith("!") for factor in choice.split("-"))
        for choice in _expand(condition)
    )


def _toml_words(items: Any) -> Iterator[str]:
    for item in items if isinstance(items, list) else [items]:
        yield from strings(table(item).get("default") if isinstance(item, dict) else item)


def _as_ini(settings: dict[str, Any]) -> dict[str, str]:
    def lines(key: str, value: Any) -> Iterator[str]:
        if isinstance(value, dict):
            return (f"{name}={text}" for name, each in value.items() for text in _toml_words(each))
        if key.startswith("commands") and isinstance(value, list):
            return (shlex.join(_toml_words(command)) for command in value)
        return _toml_words(value)

    return {key: "\n".join(lines(key, value)) for key, value in settings.items()}


def _sections(manifest: PythonManifest) -> dict[str, dict[str, str]]:
    """In the form of tox.ini, wherever they are written."""
    project, inline = manifest.project, manifest.tool("tox")
    legacy = "".join(strings(inline.get("legacy_tox_ini")))
    for ini in (read_ini(project.read("tox.ini")), manifest.setup_cfg, read_ini(legacy)):
        if any(name.startswith("testenv") for name in ini):
            return {"tox": ini.get("tox:tox", {}), **ini}
    toml = inline or read_toml(project.read("tox.toml"))
    named = {f"testenv:{name}": _as_ini(table(each)) for name, each in table(toml, "env").items()}
    return {"tox": _as_ini(toml), "testenv": _as_ini(table(toml, "env_run_base")), **named} if toml else {}


class _ToxSettings:
    """Those of one environment."""

    def __init__(self, sections: dict[str, dict[str, str]], name: str, own: dict[str, str]) -> None:
        self._sections, self._name, self._factors = sections, name, {*name.split("-"), "linux"}
        self._tables = (own, sections.get("testenv", {}))
        self._references_left = 50

    def lines(self, key: str) -> list[str]:
        texts = (each.get(spelling) for each in self._tables for spelling in (key, _OLDER_KEYS.get(key, key)))
        text = self._resolve(next((text for text in texts if text is not None), ""))
        return [line for line in map(str.strip, text.split("\n")) if line]

    def _resolve(self, text: str) -> str:
        kept = []
        for line in text[:_LONGEST].replace("\\\n", " ").split("\n")[:200]:
            line = line.partition(" #")[0].strip()
            if not (condition := _CONDITION.match(line)):
                kept.append(line)
            elif _applies(condition[1], self._factors):
                kept.append(line[condition.end() :])
        text = "\n".join(kept)
        for _ in range(_DEEPEST):
            text = _SUBSTITUTION.sub(self._value, text)[:_LONGEST]
        return text

    def _value(self, found: re.Match[str]) -> str:
        kind, _, rest = found[1].partition(":")
        if reference := re.fullmatch(r"\[([^]]++)\](\w++)", found[1]):
            self._references_left -= 1
            text = self._sections.get(reference[1], {}).get(reference[2], "")
            return self._resolve(text) if self._references_left > 0 else ""
        if kind == "env":
            return rest.partition(":")[2] if ":" in rest else "$unknown"
        known = {"posargs": rest, "tty": "", "/": "/", "": ":", "toxinidir": "$ROOT", "toxroot": "$ROOT"}
        known |= {"envname": self._name, "envpython": "python", "envbindir": "bin"}
        return known.get(kind.replace("_", ""), "$unknown")


def _minor(name: str) -> int:
    return next((int(found[1]) for found in map(_PYTHON_FACTOR.fullmatch, name.split("-")) if found), 0)


def _ranked(names: list[str]) -> list[str]:
    """First those for a usual Python, with the newest released versions of whatever else varies."""

    def rank(name: str) -> tuple[bool, bool, int, list[int], int]:
        factors = name.split("-")
        others = "-".join(factor for factor in factors if not _PYTHON_FACTOR.fullmatch(factor))
        return (
            not (_minor(name) or any(map(_PLAIN_NAME.fullmatch, factors))),
            any(map(_UNUSUAL_FACTOR.fullmatch, factors)),
            abs((_minor(name) or _USUAL_MINOR) - _USUAL_MINOR),
            [-int(digit) for digit in re.findall(r"[0-9]", others)],
            len(factors),
        )

    return sorted(names, key=rank)


def _calls(settings: _ToxSettings, manifest: PythonManifest) -> list[ScriptCall]:
    project = manifest.project
    changed = "".join(settings.lines("change_dir")[:1]).replace("$ROOT", ".")
    inside = project.at(changed) if project.at(changed).paths else project
    back = relative_path(project.folder, inside.folder)
    pairs = (line.replace("$ROOT", back).partition("=") for line in settings.lines("set_env"))
    env = {name.strip(): value.strip() for name, equals, value in pairs if equals}
    words = ["pip", "install"]
    for line in (line.replace("$ROOT", ".") for line in settings.lines("deps")):
        words += line.split(None, 1) if line.startswith("-") else [line]
    if extras := re.findall(r"[\w.-]+", " ".join(settings.lines("extras"))):
        words.append(f".[{','.join(extras)}]")
    words += [
        f"--group={name}" for name in re.findall(r"[\w.-]+", " ".join(settings.lines("dependency_groups")))
    ]
    commands = (line.lstrip("-! ") for key in ("commands_pre", "commands") for line in settings.lines(key))
    script, start = "\n".join(commands).replace("$ROOT", back), ScriptCall((), inside.folder, env)
    run = islice(calls_in(script, start, project.top.read), _MOST_ENVIRONMENTS)
    return [ScriptCall(tuple(words), project.folder, {}), *run]


def tox_environment(manifest: PythonManifest) -> ToxEnvironment | None:
    """The most usual one that runs tests."""
    sections = _sections(manifest)
    core = sections.get("tox", {})
    own = {
        name: settings
        for title, settings in islice(sections.items(), 100)
        if title.startswith("testenv:")
        for name in _expand(title.partition(":")[2])
    }
    listed = _ranked(_expand(core.get("env_list") or core.get("envlist", "")))
    # An environment such as `docs` may call pytest too, but does not stand for the suite.
    usual = [name for name in listed if name not in own or _minor(name) or _PLAIN_NAME.match(name)]
    names = [*usual[:_MOST_TRIED], "py", *filter(_PLAIN_NAME.fullmatch, own)] if sections else []
    for name in names:
        calls = _calls(_ToxSettings(sections, name, own.get(name, {})), manifest)
        if any(runner_call(call, manifest.project.top) for call in calls):
            return ToxEnvironment(calls, f"3.{_minor(name)}" if _minor(name) and "-" in name else "")
    return None
