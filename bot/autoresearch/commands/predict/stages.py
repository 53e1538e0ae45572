"""The findings as they stood at each stage, so that one run shows what debate and verification are worth."""

from collections.abc import Sequence

from autoresearch.domain.findings import Finding
from autoresearch.domain.results import Review
from autoresearch.review.reviewers.predict import PanelReview
from autoresearch.values import Value


class Stages(Value):
    raised: list[Finding]
    debated: list[Finding]
    verified: list[Finding]
    prominent: list[Finding]


def stages_of(examinations: Sequence[PanelReview], reported: list[Finding], review: Review) -> Stages:
    tallied = [each.debate.tallied(item).finding for each in examinations for item in each.debate.items]
    return Stages(
        raised=[item.finding for each in examinations for item in each.shortlist],
        debated=[finding for finding in tallied if finding.confirmations],
        verified=reported,
        prominent=[finding for finding in reported if review.prominent(finding)],
    )
