"""predict's arguments."""

from typing import Any

from autoresearch.commands.arguments import Arguments, iterations
from autoresearch.settings.predict import PredictSettings
from autoresearch.settings.schema import Settings
from autoresearch.settings.typed_yaml import read_yaml


class PredictArguments(Arguments):
    command = "predict"

    def applied_to(self, settings: Settings) -> Settings:
        own: dict[str, Any] = {
            key: value for key, value in self.values.items() if key in PredictSettings.model_fields
        }
        if "\n" in own.get("personas", "") or "name" in own.get("personas", ""):
            remedy = "Write a list of `- name:` entries."
            _, own["custom_personas"] = read_yaml(own.pop("personas"), "The list under `Personas:`", remedy)
        settings = self._with(settings, own)
        if "iterations" not in self.values:
            return settings
        return settings.but(predict=settings.predict.but(rounds=iterations(self.values["iterations"])))
