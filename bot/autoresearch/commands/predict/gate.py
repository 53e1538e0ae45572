"""predict as a gate."""

from dataclasses import dataclass

from autoresearch.commands.predict.examination import Examination, examine
from autoresearch.commands.predict.panel import PROMPTS, Panel, panels
from autoresearch.incremental.model_gate import Brought, GateRun, ModelGate
from autoresearch.incremental.reconnaissance import Reconnaissance

GATE = "predict"


@dataclass(frozen=True)
class Prediction:
    run: GateRun
    panel: Panel
    reconnaissance: Reconnaissance
    examinations: list[Examination]


def predict(brought: Brought) -> Prediction:
    settings = brought.subject.settings
    ladder = panels(settings.depth, settings.predict)
    method = (PROMPTS.version(), settings.model_dump(mode="json", include={"depth", "predict"}))
    gate = ModelGate(GATE, brought, method, [panel.size for panel in ladder])
    run, examinations = gate.run(
        brought.findings, lambda inquiry: examine(inquiry, ladder[inquiry.level], brought.progress)
    )
    return Prediction(run, ladder[0], gate.known, examinations)
