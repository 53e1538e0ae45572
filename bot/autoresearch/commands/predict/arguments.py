"""predict's arguments."""

from typing import Any

import yaml

from autoresearch.core.arguments import Arguments, iterations
from autoresearch.core.settings import PredictSettings, Settings


class PredictArguments(Arguments):
    command = "predict"
    keys = ("scope", "goal", "depth", "personas", "rounds", "iterations", "budget", "fail-on", "adversarial")
    free_text = "goal"
    switches = ("adversarial",)

    def applied_to(self, settings: Settings) -> Settings:
        own: dict[str, Any] = {
            key: value for key, value in self.values.items() if key in PredictSettings.model_fields
        }
        if "\n" in own.get("personas", "") or "name" in own.get("personas", ""):
            try:
                own["custom_personas"] = yaml.safe_load(own.pop("personas"))
            except yaml.YAMLError as error:
                raise self._mistake("The list under `Personas:` is not YAML.") from error
        settings = self._with(settings, own)
        if "iterations" not in self.values:
            return settings
        return settings.but(predict=settings.predict.but(rounds=iterations(self.values["iterations"])))
