"""The arguments of bare `autoresearch`, and the mode that they choose."""

from dataclasses import dataclass

from autoresearch.commands.arguments import Arguments, iterations
from autoresearch.commands.catalogue import CATALOGUE
from autoresearch.commands.orchestrator.archetypes import classify, is_sure
from autoresearch.domain.goals import Archetype
from autoresearch.settings.schema import Settings
from autoresearch.state.goal import MAX_CYCLES
from autoresearch.values import Choice

LOOP_KEYS = tuple(CATALOGUE["loop"].flags)
_CHECKED = (Archetype.FIX_BROKEN, Archetype.SHIP_READY, Archetype.BUILD_FEATURE)
"""Those that a command's exit status can judge."""


class RunMode(Choice):
    CLASSIC = "classic"
    ORCHESTRATOR = "orchestrator"
    WIZARD = "wizard"


@dataclass(frozen=True)
class OrchestratorArguments(Arguments):
    command = "run"
    classified: Archetype | None = None
    """What the model took the goal for."""

    def on(self, switch: str) -> bool:
        return self.text(switch).lower() in ("true", "yes")

    @property
    def mode(self) -> RunMode:
        if self.on("auto") or self.text("resume"):
            return RunMode.ORCHESTRATOR
        if self.on("classic") or self.text("metric") or self.text("verify"):
            return RunMode.CLASSIC
        return RunMode.ORCHESTRATOR if self.text("goal") else RunMode.WIZARD

    @property
    def needs_classifying(self) -> bool:
        is_given = any(map(self.text, ("archetype", "predicate", "verify", "resume")))
        return not (is_given or is_sure(self.text("goal")))

    @property
    def archetype(self) -> Archetype:
        if not self.text("archetype"):
            found = self.classified or classify(self.text("goal"))
            measured = Archetype.OPTIMIZE_METRIC if self.text("verify") else found
            return Archetype.FIX_BROKEN if self.text("predicate") and found not in _CHECKED else measured
        try:
            return Archetype(self.text("archetype"))
        except ValueError:
            raise self._mistake(f"`--archetype` must be one of {', '.join(Archetype)}.") from None

    @property
    def max_cycles(self) -> int:
        return iterations(self.text("max-cycles") or str(MAX_CYCLES))

    def applied_to(self, settings: Settings) -> Settings:
        if self.on("classic") and (self.on("auto") or self.text("resume")):
            raise self._mistake("`--classic` cannot be used with `--auto` or `--resume`.")
        if self.mode is RunMode.CLASSIC and self.on("dry-run"):
            raise self._mistake(
                "`--dry-run` is for the orchestrator. `plan` tries a metric without changing code."
            )
        if self.text("predicate") and self.archetype not in _CHECKED:
            raise self._mistake(f"`--predicate` does not apply to {self.archetype}.")
        _ = self.archetype, self.max_cycles, self.scope  # reading them reports a mistake
        return settings
