"""`autoresearch doctor`: tries what a review depends on, and prints a line for each."""

import os
import shutil
import sysconfig
from collections.abc import Callable, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from autoresearch.cli.checkup import Checkup, Health, broken, ok, warning
from autoresearch.cli.doctor_github import check_owners, check_token, check_workflow
from autoresearch.cli.doctor_model import check_fallback, check_model
from autoresearch.cli.doctor_proofs import check_proofs
from autoresearch.cli.doctor_sharing import check_shared, check_teams
from autoresearch.cli.doctor_tests import check_tests
from autoresearch.cli.enterprise_server import server_host
from autoresearch.domain.results import EXIT_INCOMPLETE, EXIT_PASS, EXIT_USAGE
from autoresearch.errors import ExplainedError
from autoresearch.model.access import Access
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.shared_settings import beside_origin
from autoresearch.repo.tree import Tree
from autoresearch.repo.user_repository import UserRepository
from autoresearch.repo.worktree import snapshot
from autoresearch.reports.troubleshooting import help_lines
from autoresearch.sandbox.bubblewrap import CONNECT, Sandbox, SandboxUnavailableError
from autoresearch.settings.file import CORRECT_THE_FILE, SETTINGS_PATHS
from autoresearch.settings.model import Provider
from autoresearch.settings.schema import Settings
from autoresearch.text.plaintext import loggable, one_line

_CREDENTIALS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GITHUB_TOKEN")
_SCANNER_PROGRAMS = ("ruff", "zizmor")
_SCANNER_MODULES = ("detect_secrets", "ast_grep_py")


def _check_key(settings: Settings, access: Access) -> Checkup:
    if settings.model.provider is not Provider.ANTHROPIC:
        return ok(f"None is needed: {settings.model.provider} has its own credentials.")
    if access.secret:
        return ok(f"{'ANTHROPIC_API_KEY' if access.api_key else 'ANTHROPIC_AUTH_TOKEN'} is set.")
    remedy = "Set it to review with a model here. The Action takes it from a repository secret."
    return warning("ANTHROPIC_API_KEY is not set.", remedy)


def _check_scanners() -> Checkup:
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    missing = [name for name in _SCANNER_PROGRAMS if not shutil.which(name, path=path)]
    missing += [name for name in _SCANNER_MODULES if not find_spec(name)]
    if missing:
        remedy = "Install autoresearch-bot again, with its dependencies."
        return broken(f"Not installed: {', '.join(missing)}.", remedy)
    return ok(f"Installed: {', '.join(_SCANNER_PROGRAMS + _SCANNER_MODULES)}.")


def _check_sandbox(start: Callable[[], Sandbox]) -> Checkup:
    try:
        fault = start().network_fault
    except SandboxUnavailableError as error:
        return warning(error.problem, error.remedy)
    if fault:
        return warning(fault, CONNECT)
    return ok("bubblewrap and slirp4netns passed their tests.")


class _Doctor:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self.broken: set[str] = set()
        self.sandbox = cache(lambda: Sandbox(env))

    def say(self, name: str, checkup: Checkup) -> None:
        if checkup.health is Health.BROKEN:
            self.broken.add(name)
        text = f"{checkup.found} {checkup.remedy}"
        if checkup.health is not Health.OK:
            text = " ".join([text, *help_lines(text)])
        # The usual remedy sends the reader here. It is replaced last, as the help is found by its words.
        text = text.replace(CORRECT_THE_FILE, "Correct the file.")
        # A server may echo a credential, and not every one has a form that masking knows.
        for secret in filter(None, (self._env.get(variable, "").strip() for variable in _CREDENTIALS)):
            text = text.replace(secret, "[hidden]")
        print(loggable(f"{checkup.health:<5}{name:<10}{one_line(text)}"), flush=True)

    def check(self, name: str, examine: Callable[[], Checkup]) -> None:
        try:
            self.say(name, examine())
        except ExplainedError as error:
            self.say(name, broken(error.problem, error.remedy))

    def _settings(self, tree: Tree) -> Settings | None:
        tree.git.read_shared = beside_origin(tree.git, cached=False)
        try:
            settings = read_settings(tree)
        except ExplainedError as error:
            self.say("settings", broken(error.problem, error.remedy))
            return None
        name = next((name for name in SETTINGS_PATHS if name in tree.blobs), None)
        absent = warning("There is no file, so the defaults apply.", "Run `autoresearch init`.")
        trial = (
            "" if settings.mode.blocks else f" `mode` is `{settings.mode}`, so no pull request is blocked."
        )
        self.say("settings", ok(f"{name} is valid.{trial}") if name else absent)
        if settings.extends:
            self.check("shared", lambda: check_shared(tree, settings, self._env))
        if teams := check_teams(settings):
            self.say("teams", teams)
        return settings

    def repository(self) -> Settings | None:
        """Makes the checks that need a repository. Returns its settings, if they can be read."""
        try:
            with UserRepository.containing(Path.cwd()) as git:
                tree = snapshot(git)
                self.say("git", ok(f"{git.text('--version')}, in {git.folder}."))
                settings = self._settings(tree)
                if settings:
                    self.check("tests", lambda: check_tests(tree))
                    self.check("proofs", lambda: check_proofs(tree, self._env, self.sandbox))
                self.check("workflow", lambda: check_workflow(tree, server_host(git, self._env)))
                self.check("trust", lambda: check_owners(tree))
                self.check("token", lambda: check_token(git, self._env))
                return settings
        except ExplainedError as error:
            self.say("git", broken(error.problem, error.remedy))
            return None


def run_doctor() -> int:
    doctor, access = _Doctor(os.environ), Access.from_environment(os.environ)
    settings = doctor.repository()
    doctor.say("key", _check_key(settings or Settings(), access))
    if settings:
        doctor.check("model", lambda: check_model(settings, access))
        has_key = access.secret or settings.model.provider is not Provider.ANTHROPIC
        if has_key and "model" not in doctor.broken:
            doctor.check("fallback", lambda: check_fallback(settings, access))
    else:
        doctor.say("model", warning("Not tried, as the settings that name it were not read."))
    doctor.say("scanners", _check_scanners())
    doctor.say("sandbox", _check_sandbox(doctor.sandbox))
    if "settings" in doctor.broken:
        return EXIT_USAGE
    return EXIT_INCOMPLETE if doctor.broken else EXIT_PASS
