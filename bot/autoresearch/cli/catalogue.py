"""The commands that are not gates: their help, and their flags, which are their grammar's keys."""

from typing import NamedTuple


class Flag(NamedTuple):
    value: str
    """Its placeholder in the help. Empty for a switch."""
    help: str


class Entry(NamedTuple):
    help: str
    text: str
    """What free text stands for."""
    flags: dict[str, Flag]
    questions: tuple[str, ...] = ()
    """The flags to ask for on a terminal, if the first of them is missing."""


def _iterations(what: str, default: int) -> dict[str, Flag]:
    return {"iterations": Flag("N", f"The most {what}, or 'unlimited'. Default: {default}.")}


_CONTEXT = {"context": Flag("TEXT", "What else the model should know.")}
_GUARD = {"guard": Flag("COMMAND", "Must keep passing.")}
_EDITABLE = {"scope": Flag("GLOB", "The files that may be edited.")}

CATALOGUE = {
    "reason": Entry(
        "Answer a hard question by drafts, critiques and blind votes, until one answer keeps winning.",
        "The task",
        {
            "task": Flag("TEXT", "The question, proposal or claim."),
            "domain": Flag("NAME", "software, product, business, security, research, content, or your own."),
            "mode": Flag("NAME", "convergent (the default), creative or debate."),
            **_iterations("rounds", 8),
            "judges": Flag("N", "The number of judges, 3 to 7. Default: 3."),
            "convergence": Flag("N", "Wins in a row to stop at, 2 to 5. Default: 3."),
            "judge-personas": Flag("LIST", "Judges of your own, with commas."),
            "no-synthesis": Flag("", "Judge two candidates a round, not three."),
            "temperature": Flag(
                "LEVEL", "low: judges keep to the criteria. high: each has its own priorities."
            ),
        },
        ("task", "domain", "mode", "judges"),
    ),
    "debug": Entry(
        "Prove or disprove a suspected bug by writing a test and running it.",
        "The symptom",
        {
            "symptom": Flag("TEXT", "What goes wrong."),
            "scope": Flag("GLOB", "Where to look."),
            "hypotheses": Flag("TEXT", "Your own, one to a line."),
            **_CONTEXT,
            **_iterations("hypotheses to try", 15),
        },
        ("symptom", "scope"),
    ),
    "fix": Entry(
        "Fix failing tests, types or lint, one kept or reverted commit at a time, on a new branch.",
        "What to fix",
        {
            "target": Flag("TEXT", "What to fix. Default: whatever fails."),
            **_EDITABLE,
            "check": Flag("COMMAND", "A type checker or linter whose errors to fix, in place of the tests."),
            **_GUARD,
            "cascade": Flag("LIST", "Files that depend on the code to fix."),
            "fix-rationale": Flag("TEXT", "The approach to take."),
            **_CONTEXT,
            **_iterations("attempts", 20),
        },
    ),
    "loop": Entry(
        "Improve a metric: change, commit, measure, keep or revert, on a new branch.",
        "The goal",
        {
            "goal": Flag("TEXT", "What to improve."),
            **_EDITABLE,
            "metric": Flag("TEXT", "The name of what is measured."),
            "direction": Flag("WORD", "Which is better: higher or lower."),
            "verify": Flag("COMMAND", "Prints the metric."),
            **_GUARD,
            **_CONTEXT,
            **_iterations("attempts", 25),
        },
        ("verify", "goal", "scope", "metric", "direction", "guard"),
    ),
    "plan": Entry(
        "Turn a goal into loop's settings, and show that they measure something.",
        "The goal",
        {"goal": Flag("TEXT", "What to improve."), **_EDITABLE, **_CONTEXT},
        ("goal", "scope"),
    ),
}
