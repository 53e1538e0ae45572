"""Gives the regression job what the project's tests need: toolchains, system packages and services."""

import re
import shutil
import subprocess
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import yaml

from autoresearch.ecosystems.interface import SuiteCommands, Toolchain
from autoresearch.ecosystems.project import Project, TestJob
from autoresearch.ecosystems.registry import ECOSYSTEMS
from autoresearch.ecosystems.services import needed_services, started_by
from autoresearch.ecosystems.workflows import WorkflowStep
from autoresearch.text.plaintext import one_line

_PLACE = re.compile(
    r"(?m)^    steps:\n((?:      .*\n)*?)      # Install the toolchains that your tests need here.*\n"
)
_CHECKOUT = """\
- uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
  with:
    persist-credentials: false
"""
_SETS_UP = re.compile(
    r"(?!docker/)[^@]*(?:setup|toolchain|install|postgres|mysql|mariadb|redis|mongo)", re.IGNORECASE
)
_INSTALLS = re.compile(
    r"(?:sudo (?:-\w+ |\w+=\S* )*)?(?:apt(?:-get)? .*\binstall\b|rustup |corepack |createdb |psql |mysql )"
)
_SETS_UP_JAVASCRIPT = re.compile(r"(?:oven-sh/setup-bun|pnpm/action-setup|actions/setup-node)@")
# The job installs dependencies elsewhere than these caches expect.
_UNWANTED_INPUT = re.compile(r"cache|token|registry-url|run_install")


class _Dumper(yaml.SafeDumper):
    """Writes lists indented and scripts as blocks, as people do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow)

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def to_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=10_000, allow_unicode=True)


def _is_known(value: object) -> bool:
    """An expression may name a secret, or a step that this job does not have."""
    return "${{" not in str(value)


def _known(values: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in values.items() if _is_known([name, value])}


def _pinned(uses: str, workflow: str) -> str:
    """With the comment that names its commit's version. GitHub retires old releases, so ours replaces one."""
    if named := re.search(rf"{re.escape(uses)}( # v?[\d.]++)", workflow):
        return uses + named[1]
    action, _, tag = uses.partition("@v")
    for ours in (toolchain.action for language in ECOSYSTEMS for toolchain in language.toolchains):
        newer = re.fullmatch(rf"{re.escape(action)}@\w+ # v(\d+)\..*", ours)
        if newer and re.fullmatch(r"\d", tag) and int(tag) < int(newer[1]):
            return ours
    return uses


def _version_here(toolchain: Toolchain) -> dict[str, str]:
    words = toolchain.version_command.split()
    if not (words and shutil.which(words[0])):
        return {toolchain.version_input: toolchain.usual_version} if words else {}
    said = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    found = re.search(r"\d+" + r"\.\d+" * toolchain.usual_version.count("."), said)
    return {toolchain.version_input: found[0] if found else toolchain.usual_version}


@dataclass
class JobNeeds:
    steps: dict[str, str] = field(default_factory=dict)
    """As YAML, each by its action or its script."""
    services: dict[str, Any] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    left: list[str] = field(default_factory=list)
    """What could not be copied."""
    inputs: dict[str, str] = field(default_factory=dict)
    """Those of the actions so far, such as the version of Python that PDM's was given."""

    def _add_action(self, uses: str, inputs: Mapping[str, str]) -> None:
        action, _, version = one_line(uses).partition(" # ")
        self.inputs = dict(inputs) | self.inputs
        step = to_yaml([{"uses": action} | ({"with": dict(inputs)} if inputs else {})])
        self.steps.setdefault(action.partition("@")[0], step.replace("\n", f" # {version}\n", bool(version)))

    def _copy_step(self, step: WorkflowStep, workflow: str) -> None:
        inputs = {name: value for name, value in step.inputs.items() if not _UNWANTED_INPUT.search(name)}
        if not _is_known([step.uses, step.run, step.folder, *inputs.values()]):
            self.left.append(f"the step `{one_line(step.uses or step.run)}`")
        elif step.uses:
            self._add_action(_pinned(step.uses, workflow), inputs)
        else:
            more = {"working-directory": "" if step.folder == "." else step.folder, "env": _known(step.env)}
            self.steps.setdefault(
                step.run, to_yaml([{"run": step.run} | {k: v for k, v in more.items() if v}])
            )

    def copy_javascript(self, found: TestJob, root: Project) -> None:
        for step in found.steps_before.values():
            if _SETS_UP_JAVASCRIPT.match(step.uses):
                self._copy_step(step, root.read(found.job.path))

    def copy(self, found: TestJob, root: Project) -> None:
        job = found.job
        prepare = {
            call.step for call in found.before if started_by(call) or _INSTALLS.match(" ".join(call.words))
        }
        for place, step in found.steps_before.items():
            if place in prepare or _SETS_UP.match(step.uses):
                self._copy_step(step, root.read(job.path))
        for name, service in job.services.items():
            if _is_known(service) and not job.container:
                self.services.setdefault(name, service)
            else:
                self.left.append(f"the service `{name}`")
        if needed_services(found):
            env = job.env | job.steps[found.test.step].env
            self.env = _known(env) | self.env
            self.left += [f"the variable `{name}`" for name in env if name not in self.env]

    def add(self, toolchain: Toolchain, project: Project) -> None:
        inputs = toolchain.inputs(project)
        if inputs is not None and toolchain.action.partition("@")[0] not in self.steps:
            # A folder's name must not become an expression.
            inputs = _known(inputs)
            if version := self.inputs.get(toolchain.version_input):
                others = {name: value for name, value in inputs.items() if "version" not in name}
                inputs = others | {toolchain.version_input: version}
            is_pinned = any("version" in name for name in inputs)
            self._add_action(toolchain.action, {**inputs, **({} if is_pinned else _version_here(toolchain))})

    def insert_into(self, workflow: str) -> str:
        """The template, with these in the job that runs the tests."""
        settings = {"services": self.services, "env": self.env}
        before = "".join(to_yaml({key: value}) for key, value in settings.items() if value)
        # Version files and Compose files are read from a checkout.
        steps = _CHECKOUT + "".join(self.steps.values()) if self.steps else ""

        def filled(place: re.Match[str]) -> str:
            return textwrap.indent(before, "    ") + (
                f"    steps:\n{place[1]}{textwrap.indent(steps, '      ')}" if steps else place[0]
            )

        return _PLACE.sub(filled, workflow)


def job_needs(root: Project, suites: Sequence[SuiteCommands], proposed: Sequence[SuiteCommands]) -> JobNeeds:
    """What the project's own workflows give these suites comes first. `proposed` get only toolchains."""
    needs = JobNeeds()
    for found in filter(None, (suite.job for suite in suites)):
        needs.copy(found, root)
    for found in filter(None, (suite.job for suite in proposed)):
        needs.copy_javascript(found, root)
    for suite, language in product(suites, ECOSYSTEMS):
        for toolchain in language.toolchains if language.name == suite.language else ():
            needs.add(toolchain, root.at(suite.folder))
    return needs
