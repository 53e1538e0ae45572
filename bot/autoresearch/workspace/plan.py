"""Works out which commands the gate will run on a tree: those of the settings, or else detected ones."""

from collections.abc import Mapping
from dataclasses import dataclass

from autoresearch.ecosystems.registry import detect
from autoresearch.errors import UnavailableError
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.screen import screen
from autoresearch.settings.regression import RegressionSettings

OTHER_DIMENSIONS = ("api_contract", "data_migration", "performance", "resource", "visual_ui")


@dataclass(frozen=True)
class TestPlan:
    settings: RegressionSettings
    tests: tuple[str, ...]
    detected: str = ""
    """The runners that were inferred, if `test` is not set."""
    languages: tuple[str, ...] = ("",)
    """For each of `tests`, the ecosystem for which it was detected, if any."""

    @property
    def by_language(self) -> dict[str, str]:
        return dict(zip(self.languages, self.tests, strict=False))

    @property
    def commands(self) -> dict[str, str]:
        listed = {"setup": self.settings.setup, "test": "\n".join(self.tests), "e2e": self.settings.e2e}
        return {name: command for name, command in listed.items() if command}


def is_configured(settings: RegressionSettings) -> bool:
    return any(getattr(settings, name) for name in ("test", "e2e", *OTHER_DIMENSIONS))


def make_plan(settings: RegressionSettings, tree: Tree, env: Mapping[str, str]) -> TestPlan:
    if settings.test:
        return TestPlan(settings, (settings.test,))
    found = detect(tree.blobs, tree.text, env)
    # Nobody wrote these commands down for us, and parts of them come from a package's own scripts.
    for runner in found:
        if refusal := screen(runner.setup) or screen(runner.test):
            raise UnavailableError(
                f"The command detected for {runner.runner} {refusal}.", "Set `regression.test`."
            )
    setup = settings.setup or "\n".join(runner.setup for runner in found if runner.setup)
    return TestPlan(
        settings.but(setup=setup),
        tuple(runner.test for runner in found),
        ", ".join(runner.runner for runner in found),
        tuple(runner.language for runner in found),
    )
