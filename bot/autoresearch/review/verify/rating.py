"""Makes a finding of a fault that a test has proven on the change, and that no reviewer had raised."""

from collections.abc import Mapping
from contextlib import suppress

from autoresearch.domain.findings import Category, Confidence, Evidence, Finding, Label, fingerprint
from autoresearch.domain.places import Place
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import Outcome, Verification
from autoresearch.review.scope.plan import prefix_alone
from autoresearch.review.tracking.duplicates import likeliest_twins
from autoresearch.review.tracking.known import unused_fingerprint
from autoresearch.review.tracking.status import watch
from autoresearch.review.verify.verifier import MOST_TRACKED, verify_question
from autoresearch.settings.severity import Severity
from autoresearch.state.handoff import Hypothesis
from autoresearch.text.plaintext import clip
from autoresearch.text.redaction import redact_and_clip


def _ruling(
    target: ReviewTarget, model: Model, finding: Finding, tracked: Mapping[str, Finding]
) -> Verification | None:
    with suppress(ModelError):
        question = verify_question(target, finding.fingerprint, finding, {}, tracked)
        return model.ask(prefix_alone(target, [finding.place.path]), question).ruling
    return None


def rate(
    target: ReviewTarget, model: Model, hypothesis: Hypothesis, place: Place, known: Mapping[str, Finding]
) -> tuple[Finding, str]:
    """The finding, and the fingerprint of the known one that is the same problem, if any is.

    A verifier says that, and how grave it is. It cannot overrule the test, so unless it agrees that there is
    a fault, the fault counts as HIGH, like any test that the change has broken.
    """
    category = Category.CORRECTNESS
    finding = Finding(
        fingerprint=fingerprint(target.origin(place.path), place, category, 0),
        gate=category.gate_among(target.settings.gates),
        place=place,
        title=clip(hypothesis.hypothesis, 160),
        description=hypothesis.detail or hypothesis.hypothesis,
        recommendation="Change the code so that the test passes.",
        category=category,
        severity=Severity.HIGH,
        confidence=Confidence.HIGH,
        raised_by=("debug",),
        label=Label.CONFIRMED,
        evidence=Evidence.VERIFIED,
        worth_fixing=True,
    )
    finding = finding.but(fingerprint=unused_fingerprint(finding, known))
    tracked = likeliest_twins(finding, known, MOST_TRACKED)
    ruling = _ruling(target, model, finding, tracked)
    if ruling and ruling.outcome is Outcome.UPHELD:
        finding = finding.but(severity=ruling.severity, verification=redact_and_clip(ruling.explanation, 600))
    same_as = ruling.same_as.strip(" `") if ruling else ""
    finding = watch(target, finding, ruling.related_paths if ruling else (), target.change.by_path)
    return finding, same_as if same_as in tracked else ""
