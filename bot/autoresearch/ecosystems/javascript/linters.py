"""The linters and formatters that a JavaScript package depends on."""

from collections.abc import Iterator

from autoresearch.ecosystems.interface import Linter
from autoresearch.ecosystems.javascript.packages import package_json
from autoresearch.ecosystems.project import Project

# By package: the program, and its arguments to check and to correct.
_TOOLS = {
    "eslint": ("eslint", "--quiet", "--quiet --fix --fix-type layout"),
    "xo": ("xo", "--quiet", ""),
    "standard": ("standard", "", "--fix"),
    "oxlint": ("oxlint", "--quiet", ""),
    "@biomejs/biome": ("biome", "check --no-errors-on-unmatched", "check --write"),
    "prettier": ("prettier", "--check", "--write"),
}


def linters(project: Project) -> Iterator[Linter]:
    development = package_json(project).development
    # A workspace installs programs at its root.
    path = ":".join("../" * up + "node_modules/.bin" for up, _ in enumerate(project.upwards()))
    for package, (program, check, fix) in _TOOLS.items():
        if package in development:
            start = f'PATH="{path}:$PATH" {program}'
            yield Linter(program, f"{start} {check} {{file}}", fix and f"{start} {fix} {{file}}")
