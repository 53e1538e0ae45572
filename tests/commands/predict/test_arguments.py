import pytest

from autoresearch.commands.predict.arguments import PredictArguments
from autoresearch.errors import UsageError
from autoresearch.settings.schema import Settings


def settings(*words, **flags):
    return PredictArguments.parse(flags, words).applied_to(Settings())


def test_flags_beat_lines_which_beat_free_text():
    assert settings("find", "races").predict.goal == "find races"
    assert settings("find races\r\nGOAL: leaks").predict.goal == "leaks"
    assert settings("Goal: leaks", goal="speed").predict.goal == "speed"
    assert settings("Iterations: 5", rounds="1").predict.rounds == 1


def test_lines_work_quoted_or_not():
    parsed = settings("Depth:", "Deep", "Personas: 4", "Iterations:", "5", "Fail-On: critical")
    assert (parsed.depth, parsed.predict.personas, parsed.predict.rounds, parsed.fail_on) == (
        "deep",
        4,
        5,
        "critical",
    )


def test_custom_personas_inline():
    parsed = settings('Personas:\n  - name: "DBA"\n    bias: Suspects ORMs\nGoal: queries')
    assert [(p.name, p.bias) for p in parsed.predict.custom_personas] == [("DBA", "Suspects ORMs")]
    assert parsed.predict.goal == "queries"


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("Scope: a/**, b/*.{js,ts}", ("a/**", "b/*.js", "b/*.ts")),
        ("Scope:\n- a\n- 'b c'", ("a", "b c")),
        ("Scope: .", ("**",)),
    ],
)
def test_scope(text, scope):
    assert PredictArguments.parse({}, [text]).scope == scope


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Personas: 9", "personas: .* 8"),
        ("Personas: 2", "personas: .* 3"),
        ("Rounds: 0", "rounds: .* 1"),
        ("Rounds: 4", "rounds: .* 3"),
        ("Depth: huge", "'shallow', 'standard' or 'deep'"),
        ("Iterations: soon", "or `unlimited`"),
        ("Chain: nothing", "`nothing` is not a command"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(UsageError, match=message):
        settings(text)
