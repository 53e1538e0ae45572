"""A fresh reader, who has seen no debate and no votes, tries to refute a finding."""

from collections.abc import Collection, Sequence

from autoresearch.core.findings import Evidence, Finding
from autoresearch.evidence.answers import Answer, Outcome, Ruling
from autoresearch.evidence.briefing import PROMPTS
from autoresearch.evidence.claims import writable
from autoresearch.evidence.excerpts import surroundings
from autoresearch.evidence.subject import Subject
from autoresearch.evidence.suggestions import applies_cleanly
from autoresearch.model.prompts import Question


def needs_ruling(answer: Answer) -> str | None:
    return None if answer.ruling else "`ruling` must be filled in."


def verification(
    subject: Subject, finding: Finding, variants: Sequence[Finding], tracked: Sequence[Finding]
) -> Question[Answer]:
    """`variants` are other personas' accounts of it; `tracked` are earlier reviews' findings."""
    text = PROMPTS.render(
        "verify.md.j2",
        finding=finding,
        variants=variants,
        code=surroundings(subject, finding.place),
        whole_files=bool(subject.change.scope),
        tracked=[other for other in tracked if other.place.path == finding.place.path],
    )
    return Question(f"verify/{finding.fingerprint}", text, needs_ruling)


def watching(subject: Subject, finding: Finding, related: Collection[str], batch: Collection[str]) -> Finding:
    """Notes which patches the finding was judged on, so that it is judged again when one changes."""
    change = subject.change
    paths = {finding.place.path, *(p for p in related if p in subject.head.blobs or p in change.by_path)}
    if paths.isdisjoint(change.by_path):
        paths.update(batch)
    return finding.but(watched={path: change.patch_id(path) for path in sorted(paths)})


def ruled(subject: Subject, finding: Finding, ruling: Ruling) -> Finding:
    """The finding as a verifier who did not refute it left it."""
    finding = finding.but(
        verification=writable(ruling.explanation, 600),
        introduced=ruling.caused_by_change or bool(subject.change.scope),
        replacement=finding.replacement if ruling.replacement_is_right else "",
    )
    if ruling.outcome is not Outcome.UPHELD:
        return finding
    return finding.but(
        evidence=Evidence.VERIFIED, severity=ruling.severity, committable=applies_cleanly(subject, finding)
    )
