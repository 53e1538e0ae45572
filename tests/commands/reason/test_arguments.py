import pytest

from autoresearch.commands.reason.arguments import ReasonArguments
from autoresearch.commands.reason.panel import choose_jury
from autoresearch.settings.schema import Settings


def panel(*lines):
    return choose_jury(ReasonArguments.parse({}, lines).applied_to(Settings()).reason)


@pytest.mark.parametrize(
    ("line", "judges"),
    [
        ("Judge-personas: DBA,Frontend, PM, SRE,", ("DBA", "Frontend", "PM", "SRE")),
        ("judge_personas: ['DBA', 'PM', 'SRE']", ("DBA", "PM", "SRE")),
        ("Judge-personas:\n  - a tired, wary DBA\n  - PM\n  - SRE", ("a tired, wary DBA", "PM", "SRE")),
    ],
)
def test_each_of_your_personas_gets_a_seat(line, judges):
    assert panel(line).judges == judges


def test_every_domain_has_its_own_criteria_and_seven_judges():
    names = ("software", "product", "business", "security", "research", "content", "general")
    panels = [panel(f"Domain: {name}", "Judges: 7") for name in names]
    assert len({p.criteria for p in panels}) == len(names)
    assert {len(set(p.judges)) for p in panels} == {7}
