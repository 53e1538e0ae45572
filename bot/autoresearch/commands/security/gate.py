"""The security gate's model stage."""

from dataclasses import dataclass, replace

from autoresearch.commands.security.joining import GATE
from autoresearch.commands.security.red_team import PROMPTS, Exercise, exercise, personas
from autoresearch.commands.security.triage import triage
from autoresearch.incremental.budget import Size
from autoresearch.incremental.model_gate import Brought, GateRun, ModelGate


@dataclass(frozen=True)
class Audit:
    run: GateRun
    exercises: list[Exercise]


def audit(brought: Brought) -> Audit:
    settings = brought.subject.settings.security
    gate = ModelGate(
        GATE, brought, (PROMPTS.version(), settings.model_dump()), [Size(len(personas()) + 1, 0)]
    )
    findings, problems = triage(gate, brought.findings)
    run, exercises = gate.run(findings, lambda inquiry: exercise(inquiry, brought.progress))
    return Audit(replace(run, problems=list(dict.fromkeys(problems + run.problems))), exercises)
