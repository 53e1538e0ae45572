"""The files that security leaves in its run folder."""

from collections.abc import Collection
from datetime import datetime

from autoresearch.commands.handoffs import handoff_of
from autoresearch.domain.threats import Owasp, Stride
from autoresearch.review.reviewers.red_team import RedTeamReview
from autoresearch.review.run import ReviewRun
from autoresearch.text.plaintext import table
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
_PAGES = ("overview.md", "threat-model.md", "attack-surface.md", "findings.md", "coverage.md")


def security_score(covered: Collection[Owasp | Stride], findings: int) -> float:
    """Measures how thorough the review was. It never decides a gate."""
    owasp, stride = (sum(category in covered for category in kind) / len(kind) for kind in (Owasp, Stride))
    return round(50 * owasp + 30 * stride + min(findings, 20), 1)


def report_files(run: ReviewRun, now: datetime) -> dict[str, str]:
    review, scope, batches = (
        run.review,
        run.target.change.scope,
        run.runs["security"].batches if "security" in run.runs else [],
    )
    exercises = [batch.raised.log for batch in batches if isinstance(batch.raised, RedTeamReview)]
    findings = [finding for finding in review.findings if finding.gate == "security"]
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
            "security", review, scope, now, {"findings": len(findings), "security_score": score}
        ).text,
    }
