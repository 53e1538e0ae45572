"""Each formula and threshold, against values worked out by hand."""

import pytest

from autoresearch.domain.findings import Label, Position, ranked
from autoresearch.errors import UsageError
from autoresearch.review.reviewers.consensus import Herding, agreed_severity, herding, label, predict_score
from autoresearch.review.reviewers.panel import panels
from autoresearch.review.scope import budget
from autoresearch.settings.predict import PredictSettings
from autoresearch.settings.schema import Depth
from autoresearch.settings.severity import Severity
from tests.support.findings import finding


def votes(letters):
    positions = {"c": Position.CONFIRM, "d": Position.DISPUTE, "a": Position.ABSTAIN}
    return {f"persona {n}": positions[letter] for n, letter in enumerate(letters)}


def panel(depth="standard", **settings):
    return panels(Depth(depth), PredictSettings(**settings))[0]


@pytest.mark.parametrize(("seats", "labels"), [(3, "-mcc"), (4, "-mpcc"), (5, "-mpccc"), (8, "-mpppcccc")])
def test_labels_by_number_of_confirmations(seats, labels):
    assert "".join((label(n, seats) or "-")[0] for n in range(seats + 1)) == labels


@pytest.mark.parametrize(
    ("severity", "confidence", "confirmed", "score"),
    [
        ("CRITICAL", "HIGH", 5, 2.2),
        ("HIGH", "HIGH", 4, 1.72),
        ("MEDIUM", "MEDIUM", 3, 1.16),
        ("LOW", "LOW", 1, 0.54),
    ],
)
def test_priority_score(severity, confidence, confirmed, score):
    assert finding(severity=severity, confidence=confidence, confirmed=confirmed).priority_score == score


def test_order_is_blocking_then_severity_then_evidence_then_label():
    expected = [
        finding(evidence="proven", label="minority"),
        finding(evidence="verified", label="confirmed"),
        finding(evidence="verified", label="probable"),
        finding(label="confirmed", severity="CRITICAL"),
        finding(evidence="proven", severity="LOW"),
    ]
    assert ranked(reversed(expected), Severity.HIGH) == expected


@pytest.mark.parametrize(
    ("letters", "bits"), [("ccccc", 0), ("ccccd", 0.7219), ("ccdd", 1), ("cda", 1.585), ("cccda", 1.371)]
)
def test_entropy_in_bits(letters, bits):
    assert herding([{"F1": votes(letters)}]).entropy == pytest.approx(bits, abs=1e-4)


def test_signals_over_two_rounds():
    # Only F1 is voted on again: 2 of its 5 ballots change. Agreement is (0.4 + 1) / 2, then (0.8 + 1) / 2.
    signals = herding([{"F1": votes("ccdda"), "F2": votes("ccccc")}, {"F1": votes("cccca")}])
    assert (signals.flip_rate, signals.converged_in) == (0.4, 2)
    assert signals.entropy == pytest.approx(0.7219 / 2, abs=1e-4)


def test_with_nothing_to_compare_nothing_flipped():
    assert herding([]) == Herding(0, 0, None)
    assert herding([{"F1": votes("ccccd")}]).flip_rate == 0
    assert herding([{"F1": votes("ccccd")}]).converged_in == 1


@pytest.mark.parametrize(
    ("flips", "entropy", "warned"), [(0.81, 0.29, True), (0.8, 0.29, False), (0.81, 0.3, False)]
)
def test_groupthink_needs_both_signals(flips, entropy, warned):
    assert Herding(flips, entropy, 1).groupthink is warned


def test_predict_score():
    labels = [Label.CONFIRMED] * 8 + [Label.PROBABLE] * 3 + [Label.MINORITY] * 2
    assert predict_score(labels, active=5, seats=5, rounds=2, planned_rounds=2, herd_passed=True) == 185
    assert predict_score([], active=4, seats=5, rounds=1, planned_rounds=2, herd_passed=False) == 21


def test_severity_is_the_median_and_errs_high():
    assert agreed_severity(map(Severity, ["LOW", "CRITICAL", "MEDIUM"])) == "MEDIUM"
    assert agreed_severity(map(Severity, ["LOW", "HIGH"])) == "HIGH"


@pytest.mark.parametrize(("depth", "tokens"), [("shallow", 62_800), ("standard", 131_000), ("deep", 256_400)])
def test_estimated_tokens(depth, tokens):
    assert budget.estimated_tokens(10_000, 1_000, panel(depth).size) == tokens


def test_token_tiers():
    edges = (199_999, 200_000, 399_999, 400_000, 599_999, 600_000)
    assert [budget.tier(n).value for n in edges] == ["proceed", "warn", "warn", "split", "split", "refuse"]


@pytest.mark.parametrize(
    ("depth", "size"), [("shallow", (3, 1, 14)), ("standard", (5, 2, 8)), ("deep", (8, 3, 5))]
)
def test_depth_presets(depth, size):
    seated = panel(depth)
    assert (seated.seats, seated.rounds, seated.findings_each) == size


@pytest.mark.parametrize("adversarial", [False, True])
@pytest.mark.parametrize("seats", range(3, 9))
def test_every_panel_has_one_sceptic_and_one_owner_of_logic(seats, adversarial):
    personas = panel(personas=seats, adversarial=adversarial).personas
    assert len({persona.name for persona in personas}) == seats
    assert (sum(p.sceptic for p in personas), sum(p.owns_logic for p in personas)) == (1, 1)


def test_who_is_seated():
    def names(seated):
        return {persona.name.split()[0] for persona in seated.personas}

    assert names(panel()) == {"Architecture", "Security", "Performance", "Reliability", "Devil's"}
    assert names(panel("deep")) - names(panel()) == {"Correctness", "Test", "Data"}
    assert names(panel(adversarial=True)) == {"Red", "Blue", "Insider", "Supply", "Judge"}
    assert names(panel("shallow", custom_personas=[{"name": n} for n in "ABC"])) == {"A", "B", "C", "Devil's"}


@pytest.mark.parametrize(("names", "message"), [("ABC", "do not fit in 3 seats"), ("AA", "same name")])
def test_custom_personas_that_cannot_be_seated(names, message):
    with pytest.raises(UsageError, match=message):
        panel(personas=3, custom_personas=[{"name": name} for name in names])
