"""The files that security leaves in its run folder."""

from collections.abc import Collection, Sequence
from datetime import datetime

from autoresearch.commands.security.joining import GATE
from autoresearch.commands.security.red_team import Exercise
from autoresearch.core.handoff import handoff_of
from autoresearch.core.plaintext import table
from autoresearch.core.results import Review
from autoresearch.core.templates import Templates
from autoresearch.core.threats import Owasp, Stride

_TEMPLATES = Templates("autoresearch.commands.security", "templates")
_PAGES = ("overview.md", "threat-model.md", "attack-surface.md", "findings.md", "coverage.md")


def security_score(covered: Collection[Owasp | Stride], findings: int) -> float:
    """Measures how thorough the review was. It never decides a gate."""
    owasp, stride = (sum(category in covered for category in kind) / len(kind) for kind in (Owasp, Stride))
    return round(50 * owasp + 30 * stride + min(findings, 20), 1)


def report_files(
    exercises: Sequence[Exercise], scope: tuple[str, ...], review: Review, now: datetime
) -> dict[str, str]:
    findings = [finding for finding in review.findings if finding.gate == GATE]
    covered = set.intersection(*(exercise.covered for exercise in exercises)) if exercises else set()
    score = security_score(covered, len(findings))
    values = {
        "review": review,
        "findings": findings,
        "exercises": exercises,
        "covered": covered,
        "score": score,
        "kinds": {"OWASP Top 10 (2025)": list(Owasp), "STRIDE": list(Stride)},
    }
    probes = enumerate((probe for exercise in exercises for probe in exercise.probes), 1)
    rows = [(number, p.persona, p.findings, "; ".join(sorted(p.covered))) for number, p in probes]
    return {
        **{name: _TEMPLATES.render(f"{name}.j2", **values) for name in _PAGES},
        "security-results.tsv": table([("iteration", "persona", "findings", "covered"), *rows]),
        "handoff.json": handoff_of(
            GATE, review, scope, now, {"findings": len(findings), "security_score": score}
        ).text,
    }
