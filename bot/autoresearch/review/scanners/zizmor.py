"""Zizmor's audits, for workflows and actions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from pydantic import TypeAdapter

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.manifests import WORKFLOW_FILE
from autoresearch.review.scanners.comment_workflow import only_answers_commands
from autoresearch.review.scanners.matches import FileMatches, Match, Version
from autoresearch.review.scanners.tools import read_isolating_failures, reading_report, run_on_copies
from autoresearch.review.scanners.weaknesses import by_rule, weakness
from autoresearch.settings.severity import Severity

SOURCE = "zizmor"
_ARGUMENTS = (
    *("--offline", "--no-config", "--no-ignores", "--no-exit-codes"),
    *("--no-progress", "--color=never", "--format=json-v1"),
)
_NOTHING_PARSED = 3
_ACTION = re.compile(r"(?:.*/)?action\.ya?ml")
# Without one of these keys GitHub runs nothing from a file, as when all of it is commented out.
_HAS_STEPS = re.compile(r"^[^#\n]*?\b(?:jobs|runs)\b", re.MULTILINE)
_AUDITED = re.compile(r"completed (\S+)")
# Free text that someone without write access can choose. Zizmor rates a tag's name or an input as highly.
_OUTSIDERS_TEXT = re.compile(
    r"""github\.head_ref | tojson\(github(?:\.event)?\)
      | github\.event\.(?!inputs|release|repository|milestone)\S{0,200}
        \b(?:title|body|message|page_name|head_branch|display_title|head\.(?:ref|label)
            |(?:author|committer)\.(?:name|email)|repo\.(?:description|homepage|default_branch))\b""",
    re.VERBOSE | re.IGNORECASE,
)


def applies(path: str) -> bool:
    # Nothing but an action that is called by its path runs from a folder of fixtures.
    is_action = _ACTION.fullmatch(path) and (path.startswith(".github/") or not is_test_file(path))
    return bool(is_action or WORKFLOW_FILE.fullmatch(path))


def _rows(location: dict[str, Any]) -> range:
    start, end = (location["concrete"]["location"][point] for point in ("start_point", "end_point"))
    return range(start["row"] + 1, max(start["row"] + 1, end["row"] + bool(end["column"])) + 1)


@lru_cache(maxsize=1)
def _encoded(text: str) -> bytes:
    return text.encode()


def _match(found: dict[str, Any], copies: Mapping[str, Version]) -> Match:
    rule, rating = found["ident"], found["determinations"]
    places = [place for place in found["locations"] if place["symbolic"]["kind"] != "Hidden"]
    primary = [place for place in places if place["symbolic"]["kind"] == "Primary"][-1]
    version = copies[primary["symbolic"]["key"]["Local"]["verbatim_path"]]
    span = primary["concrete"]["location"]["offset_span"]
    code = _encoded(version.document.text)[span["start"] : span["end"]].decode(errors="replace")
    known = by_rule(SOURCE).get(rule)
    line = _rows(primary)[0]
    hit = (known or weakness("workflow")).hit(SOURCE, rule, version.path, line, line)
    if not known:
        hit = replace(hit, description=f"Zizmor reports: {found['desc']}. See {found['url']}.")
    if rule == "template-injection" and _OUTSIDERS_TEXT.search(code):
        hit = weakness("workflow-injection").hit(SOURCE, rule, version.path, line, line)
    elif rating["severity"] != "High" or rating["confidence"] == "Low":
        hit = replace(hit, severity=Severity.LOW)
    # A comment inside a script would be part of the script, so it goes on the key that zizmor also points at.
    related = frozenset(_rows(place)[0] for place in places)
    # Some audits point at a whole job, and an edit further down does not make them new.
    return Match(hit, code.partition("\n")[0].partition(" #")[0], version.document, related=related)


def _read(versions: Sequence[Version]) -> FileMatches:
    copies = {
        f".github/workflows/{n}.yml" if WORKFLOW_FILE.fullmatch(version.path) else f"{n}/action.yml": version
        for n, version in enumerate(versions)
    }
    done = run_on_copies(SOURCE, _ARGUMENTS, copies, ok=(0, _NOTHING_PARSED))
    with reading_report():
        report = [] if done.returncode else TypeAdapter(list[dict[str, Any]]).validate_json(done.stdout)
        matches = [_match(found, copies) for found in report]
    # A comment is a dangerous trigger only where a step could run the pull request's code.
    matches = [
        match
        for match in matches
        if not (match.hit.rule == "dangerous-triggers" and only_answers_commands(match.document.text))
    ]
    audited = set(_AUDITED.findall(done.stderr.decode(errors="replace")))
    unread = (
        version.path
        for copy, version in copies.items()
        if copy not in audited and _HAS_STEPS.search(version.document.text)
    )
    return FileMatches(matches, [(path, "Zizmor could not parse it.") for path in unread])


read = partial(read_isolating_failures, _read)
