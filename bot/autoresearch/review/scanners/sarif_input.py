"""Reads other tools' SARIF 2.1.0 results, and keeps those on lines that the change adds."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

from pydantic import ValidationError

from autoresearch.domain.hits import Hit, Scan
from autoresearch.repo.diff import Change
from autoresearch.review.scanners.sarif_format import (
    Address,
    Location,
    Log,
    Message,
    SarifResult,
    SarifRule,
    SarifRun,
    SarifTool,
    Suppression,
)
from autoresearch.settings.severity import Severity
from autoresearch.text.decoding import decode_text
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import clipped, count, one_line

# The bands of CVSS, which GitHub's code scanning uses too.
_SCORES = ((9.0, Severity.CRITICAL), (7.0, Severity.HIGH), (4.0, Severity.MEDIUM), (0.0, Severity.LOW))
_CWE = re.compile(r"\bcwe[-/: ]0*(\d{1,5})\b", re.IGNORECASE)
_ESCAPE = re.compile(r"\{(\d{1,4})\}|\{\{|\}\}|\\[\[\]]")
_LINK_TO_LOCATION = re.compile(r"\[([^\[\]]*)\]\(\d+\)")
_T = TypeVar("_T")


def _at(items: Sequence[_T], index: int) -> _T | None:
    return items[index] if 0 <= index < len(items) else None


def _rule(tool: SarifTool, result: SarifResult) -> SarifRule:
    owner = result.rule.tool_component
    rules = ((owner and _at(tool.extensions, owner.index)) or tool.driver).rules
    name = result.rule_id or result.rule.id
    everywhere = (rule for component in (tool.driver, *tool.extensions) for rule in component.rules)
    indexed = _at(rules, max(result.rule_index, result.rule.index))
    return indexed or next((rule for rule in everywhere if rule.id == name), SarifRule())


def _text(message: Message, strings: dict[str, Message]) -> str:
    def plain(found: re.Match[str]) -> str:
        if found[1]:
            argument = _at(message.arguments, int(found[1]))
            return found[0] if argument is None else argument
        # Tools that have no arguments to give leave the braces of quoted code as they are.
        return found[0][1] if message.arguments or found[0][0] == "\\" else found[0]

    template = message.text or strings.get(message.id, message).text
    return _ESCAPE.sub(plain, _LINK_TO_LOCATION.sub(r"\1", template)).strip()


def _severity(result: SarifResult, rule: SarifRule) -> Severity:
    for score in (result.properties.score, rule.properties.score):
        if score and re.fullmatch(r"\d+(\.\d*)?", score):
            return next(severity for floor, severity in _SCORES if float(score) >= floor)
    level = result.level or rule.default_configuration.get("level")
    return Severity.MEDIUM if level == "error" else Severity.LOW


def _cwe(result: SarifResult, rule: SarifRule) -> int | None:
    targets = (relationship.target for relationship in rule.relationships)
    related = [f"{t.tool_component.name}-{t.id}" if t.tool_component else t.id for t in targets]
    found = _CWE.search("\n".join([*result.properties.tags, *rule.properties.tags, *related]))
    return int(found[1]) if found else None


def _path(run: SarifRun, address: Address, root: Path) -> str | None:
    """The path from the repository's root, or None if it is elsewhere."""
    if not address.uri and (artifact := _at(run.artifacts, address.index)):
        address = artifact.location
    bases, relative, path = dict(run.original_uri_base_ids), None, ""
    step: Address | None = address
    while step:
        part = unquote(re.sub(r"^file:(//[^/]*)?", "", step.uri))
        path = posixpath.normpath(posixpath.join(part, path))
        if posixpath.isabs(path):
            inside = (top for top in (root.absolute(), root.resolve()) if Path(path).is_relative_to(top))
            # A base outside the root is the same checkout, as another machine or a container saw it.
            return next((Path(path).relative_to(top).as_posix() for top in inside), relative)
        relative, step = path, bases.pop(step.uri_base_id, None)
    return None if path.startswith("../") else path


def _hit(tool: SarifTool, result: SarifResult, path: str, lines: range, suppressed: bool) -> Hit:
    rule = _rule(tool, result)
    name = result.rule_id or result.rule.id or rule.id or tool.driver.name
    text = _text(result.message, tool.driver.global_message_strings | rule.message_strings)
    # Before it is cut short, which could leave a secret unrecognisable.
    text = mask_secrets(text or rule.short_description.text or name)
    return Hit(
        source=f"sarif:{tool.driver.name}",
        rule=name,
        path=path,
        line=lines[0],
        end_line=lines[-1],
        title=clipped(one_line(text.partition("\n")[0]), 120),
        description=clipped(text, 2000),
        recommendation=f"See {rule.help_uri or f'the rule `{name}` of {tool.driver.name}'}.",
        severity=_severity(result, rule),
        cwe=_cwe(result, rule),
        suppressed=suppressed,
    )


class _Selection:
    """Which results are the change's own."""

    def __init__(self, change: Change, root: Path) -> None:
        self._change, self._root = change, root
        self._added = {file.path: {line.new for line in file.lines("+")} for file in change.files}

    def _added_at(self, run: SarifRun, location: Location) -> tuple[str, range] | None:
        """The location's path and lines, if the change adds any of them."""
        region = location.physical_location.region
        path = _path(run, location.physical_location.artifact_location, self._root)
        if not path or not (added := self._added.get(path)):
            return None
        if not region.start_line or region.start_line < 1:
            # It is about the whole file, which is the change's work only if it is new.
            return (path, range(1, 2)) if self._change.by_path[path].kind == "added" else None
        lines = range(region.start_line, max(region.start_line, region.end_line or 0) + 1)
        return (path, lines) if any(line in lines for line in added) else None

    def _is_new(self, run: SarifRun, suppression: Suppression) -> bool:
        """Most tools do not say where the comment is. It is then taken to be on the result's lines."""
        if suppression.kind != "inSource" or self._change.scope:
            return False
        located = suppression.location.physical_location.region.start_line
        return not located or self._added_at(run, suppression.location) is not None

    def scan(self, run: SarifRun, file: Path) -> Scan:
        hits, outside = [], 0
        for result in run.results or ():
            if result.kind != "fail" or result.baseline_state in ("absent", "unchanged"):
                continue
            paths = (
                _path(run, at.physical_location.artifact_location, self._root) for at in result.locations
            )
            outside += all(path in (None, ".") for path in paths)
            place = next(filter(None, (self._added_at(run, at) for at in result.locations)), None)
            suppressions = [s for s in result.suppressions or () if s.status == "accepted"]
            if place and all(self._is_new(run, suppression) for suppression in suppressions):
                hits.append(_hit(run.tool, result, *place, suppressed=bool(suppressions)))
        name = run.tool.driver.name
        # The format leaves `results` out, rather than empty, when the tool could not start.
        failed = run.results is None or not all(each.execution_successful for each in run.invocations)
        problem = f"{file} says that {name} did not finish. See its log, and run it again."
        note = (
            f"Left out {count(outside, 'result')} of {name} in {file}, for naming no file of the repository."
        )
        finished = frozenset({f"sarif:{name}"})
        return Scan(tuple(hits), finished, (problem,) if failed else (), (note,) if outside else ())


def _read(file: Path, selection: _Selection) -> Scan:
    try:
        log = Log.model_validate_json(decode_text(file.read_bytes()))
    except OSError as error:
        return Scan(problems=(f"{file} cannot be read: {error.strerror}. Run its tool before the review.",))
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
        return Scan(problems=(f"{file} is not SARIF 2.1.0 ({fault}). Check the step that writes it.",))
    return sum((selection.scan(run, file) for run in log.runs), Scan())


def read_sarif(files: Sequence[Path], change: Change, root: Path) -> Scan:
    """`root` is the checkout that the tools ran in."""
    selection = _Selection(change, root)
    scan = sum((_read(file, selection) for file in files), Scan())
    # What is missing could be any of these tools' work, so none is known to have seen everything.
    finished = frozenset() if scan.problems else scan.finished
    return Scan(tuple(dict.fromkeys(scan.hits)), finished, scan.problems, scan.notes)
