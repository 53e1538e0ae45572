"""The Test Anything Protocol, with subtests, and what node's runner adds to it."""

import re
from dataclasses import dataclass, field

from autoresearch.ecosystems.results import MAX_DEPTH, MAX_GROUP_NAME, CaseOutcome, CaseResult, Tally
from autoresearch.ecosystems.tested_tree import TestedTree

POINT = re.compile(r"(not )?ok(?: +\d+)?(?: +-)?(?: (.*))?$")
DIRECTIVE = re.compile(r"(?:^| )# ?(?:(skip|todo)|time=)", re.I)
PLAN = re.compile(r"1\.\.(\d{1,9})(?: |$)")
KEY = re.compile(r"(\w+):(.*)")
# prove prints a file's name, then its TAP, and then its own word on that file.
PROVE_HEADING = re.compile(r"^(?:\[[\d:]++\] )?(\S++) \.{2,}+ ?(.*)$", re.M)
PROVE_VERDICT = re.compile(r"^ok(?: ++[\d.]++ m?s\b.*)?$", re.M)
DECLARES_TESTS = r"(?<![\w.])(?:test|it|describe)\(|node:test"


@dataclass
class _Point:
    name: str
    outcome: CaseOutcome
    comments: list[str] = field(default_factory=list)
    details: dict[str, list[str]] = field(default_factory=dict)
    children: list["_Point"] = field(default_factory=list)

    def detail(self, key: str) -> str:
        return "\n".join(self.details.get(key, ())).strip()


@dataclass
class _Level:
    indent: int
    points: list[_Point] = field(default_factory=list)
    planned: int | None = None
    started: str | None = None


class _TapParser:
    def __init__(self, tally: Tally) -> None:
        self._problems = tally.problems
        self._levels = [_Level(0)]
        self._comments: list[str] = []

    def parse(self, text: str) -> list[_Point]:
        lines = text.split("\n")[::-1]
        while lines:
            line = lines.pop().rstrip()
            content = line.lstrip(" ")
            indent = len(line) - len(content)
            if match := POINT.match(content):
                point = self._point(indent, match[2] or "", failed=bool(match[1]))
                if lines and lines[-1].strip() == "---":
                    point.details = _details(lines)
                elif point.outcome is CaseOutcome.FAIL and not point.comments:
                    point.comments = _explanation(lines)
            elif match := PLAN.match(content):
                level = self._level(indent)
                level.planned = (level.planned or 0) + int(match[1])
            elif content.startswith("# Subtest: "):
                self._level(indent).started = content.removeprefix("# Subtest: ")
            elif content.startswith("#"):
                self._comments.append(content[2:])
            elif content.startswith("Bail out!"):
                self._problems.append("The tests bailed out.")
                break
        return self._close(-1)

    def _level(self, indent: int) -> _Level:
        if indent > self._levels[-1].indent and len(self._levels) < MAX_DEPTH:
            self._levels.append(_Level(indent))
        return next(level for level in reversed(self._levels) if level.indent <= indent)

    def _point(self, indent: int, text: str, *, failed: bool) -> _Point:
        outcome = CaseOutcome.FAIL if failed else CaseOutcome.PASS
        if directive := DIRECTIVE.search(text):
            text = text[: directive.start()]
            outcome = CaseOutcome.SKIP if directive[1] else outcome
        point = _Point(text, outcome, self._comments, children=self._close(indent))
        level = self._level(indent)
        level.points.append(point)
        level.started, self._comments = None, []
        return point

    def _close(self, indent: int) -> list[_Point]:
        """Ends the levels that are deeper than `indent`, and returns the points of the outermost."""
        inner: list[_Point] = []
        while self._levels and self._levels[-1].indent > indent:
            level = self._levels.pop()
            if level.planned is None and not level.indent:
                self._problems.append("The TAP output has no plan, so it may be cut off.")
            elif level.planned not in (None, len(level.points)):
                self._problems.append(f"The TAP plan is for {level.planned} tests, not {len(level.points)}.")
            if level.started is not None:
                self._problems.append("A test started and never ended.")
                inner = [_Point(level.started, CaseOutcome.FAIL, self._problems[-1:], children=inner)]
            inner = level.points + inner
        return inner


def _explanation(lines: list[str]) -> list[str]:
    """Takes the comments under a failure off the reversed lines. Bats and Perl explain one there."""
    comments = []
    while lines and (content := lines[-1].strip()).startswith("#") and not content.startswith("# Subtest: "):
        comments.append(lines.pop().strip()[2:])
    return comments


def _details(lines: list[str]) -> dict[str, list[str]]:
    """Takes a YAML block off the reversed lines. Its top-level keys are all that is needed of it."""
    margin = lines.pop().partition("-")[0]
    details: dict[str, list[str]] = {}
    value: list[str] = []
    while lines and (lines[-1].startswith(margin) or not lines[-1]):
        line = lines.pop()[len(margin) :]
        if line == "...":
            break
        if key := KEY.match(line):
            value = details[key[1]] = [key[2].strip().removeprefix("|-").strip("'")]
        else:
            value.append(line.removeprefix("  "))
    return details


def read_tap(stdout: str, _: str, checkout: TestedTree, tally: Tally) -> None:
    headings = [found for found in PROVE_HEADING.finditer(stdout) if checkout.locate(found[1])]
    if not headings:
        for point in _TapParser(tally).parse(stdout):
            _record(point, (), checkout, tally)
    ends = [*(heading.start() for heading in headings[1:]), len(stdout)]
    for heading, end in zip(headings, ends, strict=False):
        file = checkout.locate(heading[1])
        if heading[2].startswith("skipped"):
            tally.cases.append(CaseResult(id=file, outcome=CaseOutcome.SKIP, file=file))
        else:
            _read_program(file, stdout[heading.end() : end], checkout, tally)


def _read_program(file: str, text: str, checkout: TestedTree, tally: Tally) -> None:
    """One file's part of what `prove -v` prints. A file that breaks off does not spoil the others."""
    own = Tally()
    for point in _TapParser(own).parse(PROVE_VERDICT.sub("", text)):
        _record(point, (), checkout, own)
    tally.cases += [case.but(id=f"{file}::{case.id}", file=file) for case in own.cases]
    tally.errors += [checkout.error(file, problem, file=file) for problem in own.problems[:1]]


def _record(point: _Point, groups: tuple[str, ...], checkout: TestedTree, tally: Tally) -> None:
    name = re.sub(r"\\([\\#])", r"\1", point.name.strip()) or "(unnamed)"
    if len(groups) > MAX_DEPTH:
        tally.problems.append("The TAP output is nested too deeply.")
        return
    for child in point.children:
        _record(child, (*groups, name[:MAX_GROUP_NAME]), checkout, tally)
    # node reports a file as one test if it failed outside its tests, or reported none.
    whole_file = not groups and checkout.locate(name)
    name = whole_file or name
    file = name if whole_file else point.detail("location").partition(":")[0]
    case = CaseResult(
        id=f"{'::'.join(groups)[:MAX_GROUP_NAME]}::{name}" if groups else name,
        outcome=point.outcome,
        file=file if checkout.has(file) else checkout.locate(file),
        names=() if whole_file else (*groups, name),
    )
    if case.outcome is CaseOutcome.FAIL:
        case = checkout.failed(case, *_failure(point))
    if point.detail("type") == "suite":
        if case.outcome is CaseOutcome.FAIL and point.detail("failureType") != "subtestsFailed":
            tally.errors.append(case)
    elif whole_file and "exitCode" in point.details:
        tally.errors.append(case)
    elif whole_file and not point.children and {"node:test"} < checkout.find(DECLARES_TESTS, name):
        tally.errors.append(checkout.error(name, "The file ended without reporting its tests.", file=name))
    else:
        tally.cases.append(case)


def _failure(point: _Point) -> tuple[str, str]:
    """A message and a trace."""
    said = "" if "exitCode" in point.details else point.detail("error") or point.detail("message")
    details = (f"{key}: {point.detail(key)}" for key in ("expected", "actual") if key in point.details)
    message = said or "\n".join([*details, *point.comments])
    return message, "\n".join([point.detail("stack"), point.detail("at"), message, point.detail("location")])
