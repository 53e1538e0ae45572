"""Proposes commands for Playwright's tests, which need a running application and so are never detected."""

from collections.abc import Iterator

from autoresearch.ecosystems.interface import SuiteCommands, is_sample
from autoresearch.ecosystems.javascript import JAVASCRIPT
from autoresearch.ecosystems.javascript.managers import manager_of
from autoresearch.ecosystems.project import Project


def _suite(project: Project) -> SuiteCommands:
    manager = manager_of(project)
    playwright = f"{manager.launcher} playwright"
    return SuiteCommands(
        "Playwright",
        manager.install,
        f"{playwright} install chromium && "
        f"PLAYWRIGHT_JUNIT_OUTPUT_FILE={{report}} {playwright} test --reporter=junit",
        setup_folder=manager.root.folder,
        job=project.test_job(lambda call: call.words[0] == manager.name),
        folder=project.folder,
        language=JAVASCRIPT.name,
    )


def browser_suites(root: Project) -> Iterator[SuiteCommands]:
    configs = [f"playwright.config.{ending}" for ending in ("ts", "js", "mts", "mjs", "cjs")]
    for folder in (".", *root.folders_with(configs)):
        project = root.at(folder)
        if "package.json" in project.paths and not (project.paths.isdisjoint(configs) or is_sample(folder)):
            yield _suite(project)
