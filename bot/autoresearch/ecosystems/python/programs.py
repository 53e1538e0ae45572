"""Provides uv, Poetry or PDM to a checkout, on a machine that lacks them."""

from collections.abc import Callable

from autoresearch.ecosystems.command_line import quote
from autoresearch.ecosystems.interface import TOOLS
from autoresearch.ecosystems.nested import strings
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.python.manifest import PythonManifest


def _provider(name: str, usable: str, pin: str = "", extra: str = "") -> Callable[[Project], str]:
    """`usable` is a pattern for the versions that will do, unless the project's setting `pin` names some."""

    def step(project: Project) -> str:
        settings = (PythonManifest(above).tool(name) for above in project.upwards())
        version = next((text for each in settings for text in strings(each.get(pin))), "")
        requirement, home = name + extra + "==" * version[:1].isdigit() + version, f'"${TOOLS}/{name}"'
        # In an environment of its own, since the project may be one of its dependencies.
        install = (
            f"python -I -m venv {home}; {home}/bin/pip install -q --no-compile {quote(requirement)}; "
            f'mkdir -p "${TOOLS}/bin"; ln -sf {home}/bin/{name} "${TOOLS}/bin"; hash -r'
        )
        check = f"{name} --version 2>/dev/null | grep -E {quote(usable)}"
        return install if version else f"if ! {check}; then {install}; fi"

    return step


PROGRAMS = {
    # `uv sync --active` came during 0.5.
    "uv": _provider("uv", r"^uv (0\.([6-9]|[1-9][0-9])|[1-9])", "required-version"),
    # Poetry 2 reads the files of every version.
    "poetry": _provider("poetry", r"version [2-9]", "requires-poetry"),
    # The extra pins PDM's own dependencies, whose newest releases it does not always work with.
    "pdm": _provider("pdm", r"version [2-9]", extra="[locked]"),
}
