"""Each command's help and flags. A flag here is also a `Key:` line, on the command line and in a comment."""

from typing import NamedTuple


class Flag(NamedTuple):
    value: str
    """Its placeholder in the help. Empty for a switch."""
    help: str


class CommandSpec(NamedTuple):
    help: str
    text: str
    """The help for free text."""
    flags: dict[str, Flag]
    """Free text stands for the first."""
    questions: tuple[str, ...] = ()
    """The flags to ask for on a terminal, if the first of them is missing."""


def _iterations(what: str, default: int) -> dict[str, Flag]:
    return {"iterations": Flag("N", f"The most {what}, or 'unlimited'. Default: {default}.")}


_CONTEXT = {"context": Flag("TEXT", "What else the model should know.")}
_GUARD = {"guard": Flag("COMMAND", "A command that must keep passing.")}
_READ_FIRST = {"scope": Flag("GLOB", "The files to read first.")}
_EDITABLE = {"scope": Flag("GLOB", "The files that may be edited.")}

BARE = "run"
"""The command that is meant when none is named."""

DEPTH = Flag("LEVEL", "auto, shallow, standard or deep.")
FAIL_ON = Flag("SEVERITY", "Block at critical, high, medium or low, and above; or never.")
_WHOLE_FILES = {"scope": Flag("GLOB", "Look at these whole files, not at a change.")}

CATALOGUE = {
    "predict": CommandSpec(
        "Have a panel of personas analyse, debate and rank what may go wrong.",
        "The goal",
        {
            "goal": Flag("TEXT", "What the panel should concentrate on."),
            **_WHOLE_FILES,
            "depth": DEPTH,
            "personas": Flag("N", "The number of seats, 3 to 8."),
            "rounds": Flag("N", "The most rounds of debate, 1 to 3."),
            "iterations": Flag("N", "Like --rounds, but any number, or 'unlimited'."),
            "adversarial": Flag("", "Seat the red-team personas."),
            "budget": Flag("N", "The most findings for a batch of files. Default: 40."),
            "fail-on": FAIL_ON,
        },
    ),
    "security": CommandSpec(
        "Scan for secrets and known weaknesses, then have a red team probe the code.",
        "The focus",
        {
            "focus": Flag("TEXT", "What the red team should concentrate on."),
            **_WHOLE_FILES,
            **_iterations("probes of a scope", 15),
            "fail-on": FAIL_ON,
        },
    ),
    "reason": CommandSpec(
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
    "debug": CommandSpec(
        "Prove or disprove a suspected bug by writing a test and running it.",
        "The symptom",
        {
            "symptom": Flag("TEXT", "What goes wrong."),
            "scope": Flag("GLOB", "Where to look."),
            "hypotheses": Flag("TEXT", "Your own hypotheses, one per line."),
            **_CONTEXT,
            **_iterations("hypotheses to try", 15),
        },
        ("symptom", "scope"),
    ),
    "fix": CommandSpec(
        "Fix failing tests, types or lint, one kept or reverted commit at a time, on a new branch.",
        "What to fix",
        {
            "target": Flag("TEXT", "What to fix. Default: whatever fails."),
            **_EDITABLE,
            "check": Flag("COMMAND", "A type checker or linter whose errors to fix, in place of the tests."),
            **_GUARD,
            "cascade": Flag("LIST", "Files that depend on the code to fix."),
            "fix-rationale": Flag("TEXT", "The approach to take."),
            "as-feature": Flag("", "The target is something to build or change, and not a fault."),
            "no-proof-tests": Flag("", "Leave the tests that prove the findings out of the commits."),
            **_CONTEXT,
            **_iterations("attempts", 20),
        },
    ),
    "loop": CommandSpec(
        "Improve a metric: change, commit, measure, keep or revert, on a new branch.",
        "The goal",
        {
            "goal": Flag("TEXT", "What to improve."),
            **_EDITABLE,
            "metric": Flag("TEXT", "The name of what is measured."),
            "direction": Flag("WORD", "Which is better: higher or lower."),
            "verify": Flag("COMMAND", "A command that prints the metric."),
            **_GUARD,
            **_CONTEXT,
            **_iterations("attempts", 25),
        },
        ("verify", "goal", "scope", "metric", "direction", "guard"),
    ),
    "scenario": CommandSpec(
        "List a feature's edge cases over twelve dimensions, until no new ones come.",
        "The scenario",
        {
            "scenario": Flag("TEXT", "The feature or situation."),
            "domain": Flag("TEXT", "Its field, such as payments."),
            "focus": Flag("TEXT", "What to concentrate on."),
            "depth": Flag("NAME", "shallow (6 rounds), standard (20) or deep (40)."),
            **_READ_FIRST,
            **_CONTEXT,
            "style": Flag("NAME", "What is shown: markdown (the default), json or gherkin."),
            **_iterations("rounds", 20),
        },
        ("scenario", "scope", "focus"),
    ),
    "probe": CommandSpec(
        "Question a requirement from eight sides, for its constraints, conflicts and open questions.",
        "The requirement",
        {"topic": Flag("TEXT", "The requirement."), **_READ_FIRST, **_CONTEXT, **_iterations("rounds", 15)},
        ("topic", "scope"),
    ),
    "improve": CommandSpec(
        "Research what a kind of customer lacks, rank improvements with their sources, and write PRDs.",
        "The customer profile",
        {
            "profile": Flag("TEXT", "Who the customers are, and what they are trying to do."),
            **_READ_FIRST,
            **_CONTEXT,
            **_iterations("rounds", 15),
        },
        ("profile", "scope"),
    ),
    "plan": CommandSpec(
        "Turn a goal into loop's settings, and show that they measure something.",
        "The goal",
        {"goal": Flag("TEXT", "What to improve."), **_EDITABLE, **_CONTEXT},
        ("goal", "scope"),
    ),
    "learn": CommandSpec(
        "Write or update documentation on a new branch, or check that its references exist.",
        "The topic",
        {
            "topic": Flag("TEXT", "What to document. Default: the project."),
            "mode": Flag("NAME", "init, update, check, summarize or wiki. Default: by what exists."),
            "scope": Flag("GLOB", "The code to document; for check, the pages."),
            **_CONTEXT,
            "source": Flag("PATH", "A file of the repository to draw on."),
            **_iterations("rounds of writing and fixing", 10),
        },
    ),
    "evals": CommandSpec(
        "Read a results table: trend, plateau, keep rate, regressions, advice. Needs no model.",
        "The table or run folder",
        {
            "source": Flag("PATH", "A *-results.tsv or a run folder. Default: the newest table."),
            "metric": Flag("COLUMN", "The column to follow, if it is not called metric."),
            "direction": Flag("WORD", "Which is better, higher or lower, if the table does not say."),
        },
    ),
}
CATALOGUE[BARE] = CommandSpec(
    "Pursue a goal in plain words; with --verify, loop on a metric. The word `run` may be left out.",
    "The goal",
    {
        **CATALOGUE["loop"].flags,
        "archetype": Flag("NAME", "The kind of goal, if its words would mislead."),
        "predicate": Flag("COMMAND", "Exits with 0 when the goal is met. Default: derived from the goal."),
        "max-cycles": Flag("N", "The most cycles, each of which runs one command. Default: 50."),
        "resume": Flag("FOLDER", "Resume an earlier run, from its folder."),
        "dry-run": Flag("", "Derive the predicate, run it once, and stop."),
        "classic": Flag("", "Run loop, whatever the words."),
        "auto": Flag("", "Run the orchestrator, whatever the words."),
        "yes": Flag("", "Do not ask before starting. This approves no push or deployment."),
    },
)
