"""Decides which files a gate must look at, by content alone: never by dates or commit ranges."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePosixPath

from autoresearch.domain.places import Place, Side
from autoresearch.model.prompts import schema_of
from autoresearch.repo.diff import FileChange
from autoresearch.repo.symbols.imports import language_family
from autoresearch.repo.symbols.values import Outline
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import ReviewAnswer
from autoresearch.review.context.prompt import PROMPTS
from autoresearch.review.scope.regions import Region, name_in_use, regions_of
from autoresearch.state.review import FileRecord
from autoresearch.values import digest

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class FileScope:
    """A file that must go to the model."""

    file: FileChange
    touched: frozenset[str]
    """The definitions that its patch touches."""
    uses: frozenset[str]
    """Definitions that it uses, and that have changed in other files since the last review."""
    passed: frozenset[int]
    """Added lines that an earlier review saw as they are now."""
    fresh: frozenset[int] | None
    """The lines that this push has a bearing on. None stands for all."""
    done: int = 0
    """How many lines of its excerpt an earlier run got through before it had to stop."""


@dataclass(frozen=True)
class ReviewScope:
    work: dict[str, FileScope]
    records: dict[str, FileRecord]
    """For every reviewable file, as they will stand once all the work is done."""
    moves: dict[str, str]
    """From a path in the last review to that file's path now."""
    outlines: dict[str, Outline]
    """Of every reviewable file. While they are held here, none is parsed again."""

    def is_late(self, place: Place) -> bool:
        """Whether an earlier review passed this code, and nothing since has a bearing on it."""
        work = self.work.get(place.path)
        if work is None or work.fresh is None or place.side is Side.OLD:
            return False
        return work.fresh.isdisjoint(range(place.line, place.end_line + 1))

    def records_without(self, unreviewed: Collection[str], done: Mapping[str, int]) -> dict[str, FileRecord]:
        """An unreviewed file keeps its regions, or its users would be reviewed again on every attempt."""
        return {
            path: r.but(identity="", begun=r.identity, done=done.get(path, 0)) if path in unreviewed else r
            for path, r in self.records.items()
        }


def _identity(target: ReviewTarget, file: FileChange, method: str) -> str:
    guidelines = [target.rules.blobs[path] for path in target.guidelines(file.path)]
    # Equal hunks in two similar functions are different changes.
    outline = target.outline(file.path)
    starts = (next((b.new or a.new for a, b in pairwise(hunk) if b.mark != " "), 1) for hunk in file.hunks)
    symbols = [around and around.qualified for around in (outline.enclosing(line or 1) for line in starts)]
    return digest(file.patch_id, symbols, method, guidelines, target.instructions(file.path))


def _moves(before: Mapping[str, FileRecord], now: Mapping[str, FileRecord]) -> dict[str, str]:
    """Pairs each path that vanished with a new one that has its origin, its content or its name.

    A wrong guess costs a recheck. A missed rename would close its findings as fixed.
    """
    arrivals = {path: record for path, record in now.items() if path not in before}
    by_origin = {record.origin: path for path, record in arrivals.items()}
    by_region = {region: path for path, record in arrivals.items() for region in record.regions.items()}
    by_name = {PurePosixPath(path).name: path for path in arrivals}
    vanished, moves = before.keys() - now.keys(), {}
    for path in vanished:
        sharing = Counter(by_region[region] for region in before[path].regions.items() if region in by_region)
        guesses = (
            by_origin.get(before[path].origin),
            max(sharing, key=sharing.__getitem__, default=None),
            by_name.get(PurePosixPath(path).name),
            next(iter(arrivals)) if len(arrivals) == len(vanished) == 1 else None,
        )
        if moved := next(filter(None, guesses), None):
            moves[path] = moved
    return moves


def _changed_names(before: Mapping[str, FileRecord], now: Mapping[str, FileRecord]) -> dict[str, set[str]]:
    """Each definition that changed, appeared or went, with the paths where it did."""
    changed = defaultdict(set)
    for path in before.keys() | now.keys():
        old, new = (side[path].regions.items() if path in side else {}.items() for side in (before, now))
        for region, _ in old ^ new:
            changed[name_in_use(region)].add(path)
    changed.pop("", None)
    return changed


def _uses(target: ReviewTarget, path: str, changed: Mapping[str, set[str]]) -> frozenset[str]:
    mentioned = {
        word
        for word in changed.keys() & set(_WORD.findall(target.head.text(path) if changed else ""))
        if any(other != path and language_family(other) == language_family(path) for other in changed[word])
    }
    if not mentioned:
        return frozenset()
    outline = target.outline(path)
    only_defined = {d.name for d in outline.definitions} - {r.name for r in outline.references}
    return frozenset(mentioned - only_defined)


def _fresh(
    target: ReviewTarget, file: FileChange, regions: Mapping[str, Region], old: FileRecord
) -> frozenset[int]:
    hashes = {name: region.hash for name, region in regions.items()}
    changed = {name for name, _ in hashes.items() ^ old.regions.items()}
    lines = {number for name in changed & regions.keys() for number in regions[name].added}
    outline = target.outline(file.path)
    names = {name_in_use(name) for name in changed}
    users = [outline.enclosing(r.line) for r in outline.references if r.name in names]
    for definition in (*filter(None, users), *(d for d in outline.definitions if d.qualified in changed)):
        lines.update(range(definition.start, definition.end + 1))
    return frozenset(lines)


def shared_records(
    files: Mapping[str, Mapping[str, FileRecord]], gates: Sequence[str]
) -> dict[str, FileRecord]:
    """For one reading that serves several gates. Only what each of them has judged counts."""

    def shared(path: str, record: FileRecord) -> FileRecord:
        theirs = [files.get(gate, {}).get(path) for gate in gates]
        if all(other and other.identity and other.regions == record.regions for other in theirs):
            return record
        done = min(other.done if other and other.begun == record.begun else 0 for other in theirs)
        return record.but(identity="", done=done)

    records = {path: record for gate in gates for path, record in files.get(gate, {}).items()}
    return {path: shared(path, record) for path, record in records.items()}


def find_scope(
    target: ReviewTarget, before: Mapping[str, FileRecord], method: object, *, any_method: bool = False
) -> ReviewScope:
    """`method` is the reviewer's own prompts and settings. With `any_method`, only a file's lines count."""
    settings = target.settings
    shared = (
        PROMPTS.version(),
        schema_of(ReviewAnswer),
        settings.fail_on,
        settings.model.name,
        settings.model.effort,
    )
    method = digest(method, shared)
    files = [file for file in target.change.files if file.reviewable]
    outlines, regions, records = {}, {}, {}
    for file in files:
        outlines[file.path] = target.outline(file.path)
        identity, old = _identity(target, file, method), before.get(file.path)
        if old and old.identity == identity:
            records[file.path] = old
            continue
        own = regions_of(target, file)
        hashes = {name: region.hash for name, region in own.items()}
        if any_method and old and old.identity and old.regions == hashes:
            records[file.path] = old
        else:
            regions[file.path] = own
            records[file.path] = FileRecord(identity=identity, origin=file.old_path, regions=hashes)
    moves = _moves(before, records)
    earlier = {**before, **{new: before[old] for old, new in moves.items()}}
    changed = _changed_names(before, records) if before else {}
    work = {}
    for file in files:
        uses = _uses(target, file.path, changed)
        if file.path in regions or uses:
            own = regions.get(file.path) or regions_of(target, file)
            work[file.path] = _work(
                target, file, own, earlier.get(file.path), records[file.path].identity, uses
            )
    return ReviewScope(work, records, moves, outlines)


def _work(
    target: ReviewTarget,
    file: FileChange,
    regions: Mapping[str, Region],
    old: FileRecord | None,
    identity: str,
    uses: frozenset[str],
) -> FileScope:
    touched = frozenset(filter(None, map(name_in_use, regions)))
    if old is None or not old.identity or uses:
        done = old.done if old and old.begun == identity and not uses else 0
        return FileScope(file, touched, uses, passed=frozenset(), fresh=None, done=done)
    fresh = _fresh(target, file, regions, old)
    passed = frozenset(number for region in regions.values() for number in region.added) - fresh
    return FileScope(file, touched, uses, passed, fresh)
