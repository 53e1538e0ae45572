"""Reads other tools' SARIF 2.1.0 results, and keeps those on lines that the change adds."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from autoresearch.domain.hits import Hit, Scan
from autoresearch.repo.diff import Change
from autoresearch.review.scanners import advisories
from autoresearch.review.scanners.json_stream import OverLimitError
from autoresearch.review.scanners.sarif_file import opened, read_runs
from autoresearch.review.scanners.sarif_format import (
    Location,
    Message,
    SarifRegion,
    SarifResult,
    SarifRule,
    SarifRun,
    SarifTool,
    Suppression,
)
from autoresearch.review.scanners.sarif_paths import RepositoryPaths
from autoresearch.settings.severity import Severity
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import clip, count, one_line
from autoresearch.values import digest

MAX_HITS = 25_000
# The bands of CVSS, which GitHub's code scanning uses too.
_SCORES = ((9.0, Severity.CRITICAL), (7.0, Severity.HIGH), (4.0, Severity.MEDIUM), (0.0, Severity.LOW))
_WORDS = {severity.value: severity for severity in Severity} | {"MODERATE": Severity.MEDIUM}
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


def _severity(result: SarifResult, rule: SarifRule, unrated: Severity = Severity.LOW) -> Severity:
    for score in (result.properties.score, rule.properties.score):
        score = (score or "").strip().upper()
        if score in _WORDS:
            return _WORDS[score]
        if re.fullmatch(r"\d+(\.\d*)?", score):
            return next(severity for floor, severity in _SCORES if float(score) >= floor)
    level = result.level or rule.default_configuration.get("level")
    return Severity.MEDIUM if level == "error" else unrated


def _cwe(result: SarifResult, rule: SarifRule) -> int | None:
    targets = (relationship.target for relationship in rule.relationships)
    related = [f"{t.tool_component.name}-{t.id}" if t.tool_component else t.id for t in targets]
    tags = [
        [each] if isinstance(each, str) else each for each in (result.properties.tags, rule.properties.tags)
    ]
    found = _CWE.search("\n".join(filter(None, [*tags[0], *tags[1], *related])))
    return int(found[1]) if found else None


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
        title=clip(one_line(text.partition("\n")[0]), 120),
        description=clip(text, 2000),
        recommendation=f"See {rule.help_uri or f'the rule `{name}` of {tool.driver.name}'}.",
        severity=_severity(result, rule),
        cwe=_cwe(result, rule),
        suppressed=suppressed,
    )


def _in_audit(hit: Hit, tool: SarifTool, result: SarifResult) -> Hit:
    """An advisory is a fact about a package, whichever line of a lock file stands first."""
    rule = _rule(tool, result)
    if not (name := advisories.lasting_name(hit, rule.deprecated_ids)):
        return hit
    summary = clip(one_line(mask_secrets(rule.short_description.text)), 300)
    return replace(
        hit,
        description=f"{hit.description} {summary}".strip(),
        recommendation=f"Use a version that is not affected. {hit.recommendation}",
        severity=_severity(result, rule, unrated=Severity.MEDIUM),
        cwe=advisories.VULNERABLE_COMPONENT,
        identity=digest(hit.path, name),
        is_fact=True,
    )


class _Selection:
    """Which results are the change's own."""

    def __init__(self, change: Change, paths: RepositoryPaths, threshold: Severity | None) -> None:
        self._change, self._paths, self._threshold = change, paths, threshold
        self._added = {file.path: [line.new or 0 for line in file.lines("+")] for file in change.files}
        self._kept = 0

    def _added_lines(self, path: str, region: SarifRegion) -> range | None:
        """The region's lines, if the change adds any of them."""
        if self._change.scope:
            # Lock files and bundled code are in the scope too, though their lines are not listed.
            file, start = self._change.by_path.get(path), max(region.start_line or 1, 1)
            return range(start, max(start, region.end_line or 0) + 1) if file and not file.ignored else None
        if not (added := self._added.get(path)):
            return None
        if not region.start_line or region.start_line < 1:
            # It is about the whole file, which is the change's work only if it is new.
            return range(1, 2) if self._change.by_path[path].kind == "added" else None
        lines = range(region.start_line, max(region.start_line, region.end_line or 0) + 1)
        return lines if bisect_left(added, lines.start) < bisect_left(added, lines.stop) else None

    def _added_at(self, run: SarifRun, location: Location) -> tuple[str, range] | None:
        placed = self._paths.place(run, location.physical_location.artifact_location)
        lines = placed.certain and self._added_lines(placed.paths[0], location.physical_location.region)
        return (placed.paths[0], lines) if lines else None

    def _is_old(self, run: SarifRun, location: Location) -> bool:
        """Whether it is on lines that the change leaves alone, whichever file it means."""
        paths = self._paths.place(run, location.physical_location.artifact_location).paths
        return bool(paths) and not any(self._added_lines(p, location.physical_location.region) for p in paths)

    def _is_new(self, run: SarifRun, suppression: Suppression) -> bool:
        """Most tools do not say where the comment is. It is then taken to be on the result's lines."""
        if suppression.kind != "inSource":
            return False
        located = suppression.location.physical_location.region.start_line
        return not located or not self._is_old(run, suppression.location)

    def scan(self, run: SarifRun, results: Iterable[SarifResult], file: Path) -> Scan:
        hits, outside, serious, example = [], 0, 0, ""
        for result in results:
            if result.kind != "fail" or result.baseline_state in ("absent", "unchanged"):
                continue
            suppressions = [s for s in result.suppressions or () if s and s.status == "accepted"]
            # An audit lists a suppressed result as accepted.
            if not (self._change.scope or all(self._is_new(run, each) for each in suppressions)):
                continue
            if place := next(filter(None, (self._added_at(run, at) for at in result.locations)), None):
                self._kept += 1
                if self._kept > MAX_HITS:
                    raise OverLimitError(f"it is over the limit of {MAX_HITS:,} results on added lines")
                hit = _hit(run.tool, result, *place, suppressed=bool(suppressions))
                hits.append(_in_audit(hit, run.tool, result) if self._change.scope else hit)
            elif (suppressions and self._change.scope) or (
                result.locations and self._is_old(run, result.locations[0])
            ):
                continue
            elif _severity(result, _rule(run.tool, result)).reaches(self._threshold):
                serious += 1
                example = example or _address(result)
            else:
                outside += 1
        name = run.tool.driver.name
        problems = []
        # The format leaves `results` out, rather than empty, when the tool could not start.
        if not run.has_results or not all(each.execution_successful for each in run.invocations):
            problems.append(f"{file} says that {name} did not finish. See its log, and run it again.")
        if serious:
            problems.append(
                f"{file} has {count(serious, 'result')} of {name} that could block, and that cannot be "
                f"placed in one file of the repository{example}. Have the tool write paths from the "
                "repository's root."
            )
        note = (
            f"Left out {count(outside, 'result')} of {name} in {file}, for naming no file of the repository."
        )
        return Scan(tuple(hits), frozenset({f"sarif:{name}"}), tuple(problems), (note,) if outside else ())


def _address(result: SarifResult) -> str:
    uri = next((at.physical_location.artifact_location.uri for at in result.locations), "")
    return uri and f", such as `{clip(one_line(mask_secrets(uri)), 200)}`"


def _read(file: Path, selection: _Selection) -> Scan:
    try:
        with opened(file) as content:
            return sum((selection.scan(run, results, file) for run, results in read_runs(content)), Scan())
    except OSError as error:
        return Scan(problems=(f"{file} cannot be read: {error.strerror}. Run its tool before the review.",))
    except OverLimitError as error:
        return Scan(problems=(f"{file} was not read: {error}. Run its tool on fewer files or rules.",))
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
    except ValueError as error:
        fault = str(error)
    return Scan(problems=(f"{file} is not SARIF 2.1.0 ({fault}). Check the step that writes it.",))


def read_sarif(
    files: Sequence[Path],
    change: Change,
    root: Path,
    paths: Iterable[str] = (),
    threshold: Severity | None = Severity.HIGH,
) -> Scan:
    """`root` is the checkout that the tools ran in, `paths` the head's files, and `threshold` what blocks."""
    if not files:
        return Scan()
    changed = (file.path for file in change.files if file.blob)
    selection = _Selection(change, RepositoryPaths(root, [*paths, *changed]), threshold)
    scan = sum((_read(file, selection) for file in files), Scan())
    # What is missing could be any of these tools' work, so none is known to have seen everything.
    finished = frozenset() if scan.problems else scan.finished
    return Scan(tuple(dict.fromkeys(scan.hits)), finished, scan.problems, scan.notes)
