"""Which package manager a project uses, how to install with it, and how to get it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from autoresearch.ecosystems.command_line import quote
from autoresearch.ecosystems.interface import TOOLS
from autoresearch.ecosystems.javascript.packages import package_json, workspace_of
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.scripts import ScriptCall

_LOCK_FILES = {
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
MANAGERS = tuple(_LOCK_FILES)
_VERSION = re.compile(r"\d{1,4}(?:\.\d{1,4}){0,2}")
_SET_UP_ACTIONS = {"pnpm": ("pnpm/action-setup", "version"), "bun": ("oven-sh/setup-bun", "bun-version")}
# The release that writes each format of lock file.
_PNPM_BY_LOCK = {"5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8", "9.0": "10"}
_YARN_BY_LOCK = {"4": "2", "5": "3", "6": "3"}
_INSTALL_FLAGS = ("--legacy-peer-deps", "--force", "--ignore-scripts", "--shamefully-hoist")
# Yarn 2 and later do not read npm's settings, and so would miss a machine's mirror.
_FOLLOW_NPM = (
    '[[ "$(yarn config get npmRegistryServer)" != *yarnpkg* ]] '
    '|| export YARN_NPM_REGISTRY_SERVER="$(cd / && npm config get registry)"'
)
# These packages download a browser as they are installed.
_NO_BROWSER = {
    "cypress": "CYPRESS_INSTALL_BINARY=0",
    "puppeteer": "PUPPETEER_SKIP_DOWNLOAD=1",
    "playwright": "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD=1",
}


def _installs(call: ScriptCall) -> bool:
    operands = [word for word in call.words[1:] if not word.startswith("-")]
    if call.words[0] not in MANAGERS or {"-g", "--global", "-v", "--version"} & {*call.words}:
        return False
    return operands in (["install"], ["i"], ["ci"]) or (call.words[0] == "yarn" and not operands)


@dataclass(frozen=True)
class PackageManager:
    name: str
    root: Project
    """Of the workspace."""

    @property
    def is_berry(self) -> bool:
        """Yarn 2 or later."""
        return self.name == "yarn" and self._version.partition(".")[0] != "1"

    @property
    def _lock(self) -> str:
        return next((name for name in _LOCK_FILES[self.name] if name in self.root.paths), "")

    def _versions(self) -> Iterator[str]:
        name, _, pinned = package_json(self.root).manager.partition("@")
        yield pinned if name == self.name else ""
        job = self.root.test_job(_installs)
        if job and self.name in _SET_UP_ACTIONS:
            action, key = _SET_UP_ACTIONS[self.name]
            yield from (step.inputs.get(key, "") for step in job.job.steps if step.uses.startswith(action))
        if self.name == "pnpm":
            written = re.search(r"lockfileVersion: '?([\d.]++)", self.root.read("pnpm-lock.yaml")[:100])
            yield _PNPM_BY_LOCK.get(written[1], "") if written else "10"
        if self.name == "yarn":
            written = re.search(r"__metadata:\s++version: (\d++)", self.root.read("yarn.lock")[:1000])
            is_berry = written or (".yarnrc.yml" in self.root.paths and not self._lock)
            yield _YARN_BY_LOCK.get(written[1] if written else "", "4") if is_berry else "1"

    @property
    def _version(self) -> str:
        """Whole, or its first numbers. Empty if any will do."""
        return next((found[0] for text in self._versions() if (found := _VERSION.match(text))), "")

    def _install_arguments(self, usual: tuple[str, ...]) -> str:
        if self.name == "npm":
            # `npm ci` refuses a lock file that lags behind, which a project that never runs it may have.
            how = "install --no-package-lock" if not self._lock else "ci"
            return f"{'install' if self._lock and usual and 'ci' not in usual else how} --no-audit --no-fund"
        if self.is_berry:
            return "install --immutable" if self._lock else "install --no-immutable"
        may_lag = "--no-frozen-lockfile" in usual or (
            self.name != "pnpm" and usual and not {"ci", "--frozen-lockfile", "--immutable"} & {*usual}
        )
        thawed = " --no-frozen-lockfile" * (self.name == "pnpm")
        # Alone of the managers, Yarn 1 refuses a package that names another version of node.
        lenient = " --ignore-engines" * (self.name == "yarn")
        return f"install{' --frozen-lockfile' if self._lock and not may_lag else thawed}{lenient}"

    @property
    def install(self) -> str:
        job = self.root.test_job(lambda call: _installs(call) and call.words[0] == self.name)
        usual = job.test.words if job else ()
        listed = self.root.read(self._lock if self._lock not in ("", "bun.lockb") else "package.json")
        variables = (
            variable
            for package, variable in _NO_BROWSER.items()
            if re.search(rf"""(?<![^\s"'/]){package}["@:]""", listed)
        )
        flags = (flag for flag in _INSTALL_FLAGS if flag in usual and not self.is_berry)
        return " ".join([*variables, self.name, self._install_arguments(usual), *flags])

    @property
    def launcher(self) -> str:
        """Starts an installed package's program, as a script would. It downloads nothing."""
        if self.is_berry or self.name == "pnpm":
            return f"{self.name} exec"
        return f"{'bunx' if self.name == 'bun' else 'npx'} --no-install"

    def in_shell(self, script: str) -> str:
        """With the installed packages' programs on PATH."""
        if self.is_berry:
            return f"yarn exec {quote(script)}"
        return f"{'pnpm exec sh' if self.name == 'pnpm' else 'npx'} -c {quote(script)}"

    @property
    def provide(self) -> str:
        name, version, package = self.name, self._version, self.name
        if self.is_berry and "yarnPath" in self.root.read(".yarnrc.yml"):
            # Any Yarn hands over to the one in the repository.
            version = "1"
        elif self.is_berry:
            package = "@yarnpkg/cli-dist"
        # Within the project, a manager or Corepack's stand-in for it would download the pinned version.
        found = f"$(cd / && COREPACK_ENABLE_NETWORK=0 {name} --version 2>/dev/null)"
        wanted = f"{version}.*" if version else "[0-9]*"
        install = f'npm install --global --prefix "${TOOLS}" --no-audit --no-fund --loglevel=error'
        step = f'[[ "{found}." == {wanted} ]] || {install} {package}@{version or "latest"}'
        if self.is_berry and not re.search("npmRegistr|npmAuth", self.root.read(".yarnrc.yml")):
            return f"{step}\n{_FOLLOW_NPM}"
        if name != "pnpm":
            return step
        # This build of it brings its own node, for a machine whose node is too old.
        whole = f"{install} --force @pnpm/exe@{version or 'latest'}"
        return f"{step}\n(cd / && pnpm --version) >/dev/null 2>&1 || {whole}"


def manager_of(project: Project) -> PackageManager:
    root = workspace_of(project)
    locked = [name for name, files in _LOCK_FILES.items() if not root.paths.isdisjoint(files)]
    job = root.test_job(lambda call: _installs(call) and (call.words[0] in locked or not locked))
    choices = [
        package_json(root).manager.partition("@")[0],
        job.test.words[0] if job else "",
        *locked,
        "pnpm" * ("pnpm-workspace.yaml" in root.paths),
        "yarn" * (".yarnrc.yml" in root.paths),
    ]
    return PackageManager(next((name for name in choices if name in MANAGERS), "npm"), root)


def _provide(name: str, project: Project) -> str:
    return PackageManager(name, workspace_of(project)).provide


PROGRAMS = {name: partial(_provide, name.removesuffix("x")) for name in ("pnpm", "yarn", "bun", "bunx")}
