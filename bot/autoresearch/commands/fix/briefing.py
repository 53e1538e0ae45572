"""What the model is shown: the request, the error, and the code around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from autoresearch.commands.context import CommandContext
from autoresearch.commands.fix.arguments import FixArguments
from autoresearch.commands.fix.faults import Fault, FaultKind
from autoresearch.commands.prompting import (
    clip_for_prompt,
    file_diff,
    file_names,
    join_within,
    listing,
    sections,
)
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.ecosystems.tested_tree import FRAME
from autoresearch.repo.changes import read_files
from autoresearch.repo.search import files_using
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import clip, one_line
from autoresearch.text.templates import Templates

PROMPTS = Templates(__package__, "prompts")
_OUTPUT_CHARACTERS, _DIFF_CHARACTERS, _CODE_CHARACTERS = 12_000, 24_000, 36_000
_WHOLE_LINES, _MARGIN = 150, 25
_PLACES, _CALLEES, _FILES_PER_NAME, _OTHERS = 8, 12, 30, 20


def _with_recent_change(target: ReviewTarget) -> ReviewTarget:
    """Where no change is under review, uncommitted work is the likeliest source of an error."""
    change = target.change
    if change.files and not change.scope:
        return target
    base = Tree(target.head.git, change.head or target.head.oid)
    files = read_files(base, target.head, target.rules, target.settings.paths, ())
    return replace(target, base=base, change=replace(change, files=files))


def context(arguments: FixArguments, context: CommandContext) -> str:
    target, handoff = _with_recent_change(context.require_workspace().target), context.handoff
    suspicions = handoff.hypotheses if handoff and handoff.regressions else ()
    given = {
        "The user's request": arguments.text("target"),
        "Background": arguments.text("context"),
        "The approach to take": arguments.text("fix-rationale"),
        "Files that depend on the faulty code": arguments.text("cascade"),
        "What an earlier review suspects": "\n".join(f"{h.location}: {h.hypothesis}" for h in suspicions),
        "The scope: only these paths may be edited": "\n".join(arguments.scope),
        "The check that reports the errors": arguments.script("check"),
        "The guard, which must pass": arguments.script("guard"),
        "The discussion so far": context.thread,
    }
    diffs = (file_diff(target, file) for file in target.change.files if file.reviewable)
    return PROMPTS.render(
        "context.md.j2",
        given=sections(given),
        diff=join_within(_DIFF_CHARACTERS, diffs),
        files=file_names(target.head.blobs),
    )


def _span(target: ReviewTarget, path: str, line: int) -> tuple[int, int]:
    around = target.outline(path).enclosing(line)
    if around and around.end - around.start < _WHOLE_LINES:
        return around.start, around.end
    return max(line - _MARGIN, 1), line + _MARGIN


def _around(target: ReviewTarget, path: str, line: int) -> str:
    document = target.head.document(path)
    if document and len(document.lines) <= _WHOLE_LINES:
        return listing(target.head, path)
    return listing(target.head, path, *_span(target, path, line))


def _callees(target: ReviewTarget, path: str, line: int) -> Iterator[str]:
    """The project's definitions that are used there. An assertion's traceback names none of them."""
    start, end = _span(target, path, line)
    used = dict.fromkeys(r.name for r in target.outline(path).references if start <= r.line <= end)
    for name, paths in files_using(target.head, list(used)[:_CALLEES], _FILES_PER_NAME).items():
        sources = (other for other in paths if not is_test_file(other))
        found = ((p, d) for p in sources for d in target.outline(p).definitions if d.name == name)
        for source, definition in islice(found, 2):
            yield listing(
                target.head, source, definition.start, min(definition.end, definition.start + _WHOLE_LINES)
            )


def _code(target: ReviewTarget, fault: Fault, output: str) -> str:
    frames = [
        (path.removeprefix("./"), int(line)) for path, line in FRAME.findall(f"{fault.message}\n{output}")
    ]
    named = dict.fromkeys([*filter(None, [fault.place]), *reversed(frames)])
    places = [place for place in named if place[0] in target.head.blobs][:_PLACES]
    pieces = [_around(target, *place) for place in places]
    if places and fault.kind is not FaultKind.TEST:
        pieces.append(listing(target.head, places[0][0], 1, _WHOLE_LINES))
    pieces += (piece for place in places[:1] for piece in _callees(target, *place))
    # A definition is not repeated if its file is already there.
    bodies = [piece.partition("\n")[2] for piece in pieces]
    fresh = (p for n, p in enumerate(pieces) if not any(bodies[n] in body for body in bodies[:n]))
    return join_within(_CODE_CHARACTERS, fresh)


def place_of(location: str) -> tuple[str, int] | None:
    found = re.match(r"([^:]+)(?::(\d{1,9}))?", location)
    return (found[1], int(found[2] or 1)) if found else None


def task(
    target: ReviewTarget,
    tree: Tree,
    fault: Fault,
    faults: Sequence[Fault],
    output: str,
    untested: bool,
    builds: bool,
) -> str:
    others = [clip(one_line(other.name), 300) for other in faults if other is not fault]
    return PROMPTS.render(
        "task.md.j2",
        name=clip_for_prompt(fault.name),
        message="" if fault.message == fault.name else clip_for_prompt(fault.message),
        output=output[-_OUTPUT_CHARACTERS:],
        others="\n".join([*others[:_OTHERS], *(["(and more)"] if others[_OTHERS:] else [])]),
        code=_code(replace(target, head=tree), fault, output),
        untested=untested,
        builds=builds,
        editable_tests=fault.kind is FaultKind.DIAGNOSTIC,
    )
