"""Takes a package's script apart into its steps, through the scripts that it calls, and tells their kinds."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from fnmatch import fnmatchcase
from itertools import dropwhile, pairwise, takewhile

from autoresearch.ecosystems.command_line import invocation, quote
from autoresearch.ecosystems.javascript.managers import MANAGERS, PackageManager
from autoresearch.ecosystems.javascript.packages import package_json, settings_of
from autoresearch.ecosystems.javascript.selection import RUNNERS
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.scripts import ASSIGNMENT
from autoresearch.sandbox.shell_syntax import simple_command, unquote

LONGEST_PACKAGE_SCRIPT = 5_000
_MOST_STEPS, _DEEPEST = 200, 12
_PIECE = re.compile(r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|&&|.""", re.DOTALL)
_FORMATTED = re.compile(r"\| *+(?:tap-[\w-]++|faucet|tnyan|colortape) *+$")
# After one of these, the steps that follow do not stand by themselves.
_SHELL_STATE = re.compile(r"(?:cd|pushd|source|\.|set|if|for|while|case|trap|export)\s|[({]")
_LAUNCHES = re.compile(r"(?:npx|bunx|cross-env|env|(?:npm|pnpm|yarn) exec|bun x) ")
_IN_MEMBERS = re.compile(
    r"(?:turbo|lerna|nx|wsrun) |(?:npm|pnpm|yarn|bun) (?:(?!-- )\S++ )*?"
    r"(?:-r|-ws?|-[FC]|recursive|workspaces?|--(?:recursive|workspaces?|filter|prefix|dir|cwd))[ =]"
)
_IN_FOLDER = re.compile(r"cd [\w./@-]++ && (?:(?:npm|pnpm|yarn|bun) [\w: -]++(?:&& |$))++")
_CHECKS = re.compile(
    r"(?:eslint|tslint|oxlint|jshint|jscs|xo|(?:semi|ts-)?standard|prettier|oxfmt|biome|dprint|stylelint|knip"
    r"|markdownlint[\w-]*+|remark|cspell|publint|attw|size-limit|bundlesize|eclint|flow|svelte-check|codecov"
    r"|coveralls|echo|date|true|(?:nyc|c8|istanbul) (?:report|check-coverage)|\w++ (?:audit|lint)) "
    r"|(?:vue-)?tsc (?!.*test).*--noEmit"
)
_CHECK_SCRIPT = re.compile(r"lint|format|prettier|style|audit|spell|size|check|types$")
_MAKES = re.compile(r"build|compile|gen|copy")
_BROWSER = re.compile(r"(?:playwright|cypress|wdio|nightwatch|testcafe|protractor) ")
_OTHER_RUNNERS = re.compile(
    r"(?:ava|tap|tape|uvu|jasmine|karma|borp|lab|qunit|tsd|tstyche|cucumber-js|wtr|web-test-runner"
    r"|(?:ng|ember|deno|hardhat) test) "
)
_COVERAGE_VALUED = re.compile(
    r"-[rxneo]|--(?:reporter|exclude|include|extension|lines|branches|functions|statements|src|config"
    r"|require|reports?-dir|temp-dir(?:ectory)?|nycrc-path)"
)


class StepKind(Enum):
    TEST = auto()
    CHECK = auto()
    """A linter or the like, on which no test depends."""
    BROWSER = auto()
    """End-to-end tests, which need a browser and the running application."""
    MEMBERS = auto()
    """It runs scripts of other packages."""
    OTHER = auto()


@dataclass(frozen=True)
class ScriptStep:
    kind: StepKind
    words: tuple[str, ...]
    """As written, from the program on. A step that is more than a simple command is one word."""
    env: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()
    """The names of those that it is within, the outermost first."""


class TangledScriptError(Exception):
    """Its steps cannot be run apart."""


def _parts(script: str) -> list[str]:
    parts: list[list[str]] = [[]]
    for piece in _PIECE.findall(script):
        if piece in ("&&", ";", "\n"):
            parts.append([])
        else:
            parts[-1].append(piece)
    return [text for part in parts if (text := "".join(part).strip())]


def _plain(words: list[str]) -> str:
    return " ".join([unquote(words[0]).rpartition("/")[2], *map(unquote, words[1:]), ""]) if words else ""


def _kind(words: list[str], scripts: tuple[str, ...]) -> StepKind:
    text = _plain(words)
    if _IN_MEMBERS.match(text) and not {"install", "ci"} & {*words[1:4]}:
        is_check = _CHECK_SCRIPT.search(f"{text} {''.join(scripts[-1:])}") and "test" not in text
        return StepKind.CHECK if is_check else StepKind.MEMBERS
    if _OTHER_RUNNERS.match(text) or invocation(" ".join(words), RUNNERS):
        return StepKind.TEST
    if _BROWSER.match(text):
        return StepKind.BROWSER
    is_named_so = any(_CHECK_SCRIPT.search(name) and not _MAKES.search(name) for name in scripts[-1:])
    runs_a_test_file = text.startswith(("node ", "tsx ", "ts-node ")) and re.search(r"test|spec\b", text)
    return StepKind.CHECK if _CHECKS.match(text) or (is_named_so and not runs_a_test_file) else StepKind.OTHER


class ScriptReader:
    def __init__(self, project: Project, manager: PackageManager) -> None:
        self._project, self._manager, self._left = project, manager, _MOST_STEPS
        self._scripts = package_json(project).scripts

    def steps(
        self, script: str, env: tuple[str, ...] = (), scripts: tuple[str, ...] = ()
    ) -> list[ScriptStep]:
        if len(script) > LONGEST_PACKAGE_SCRIPT or len(scripts) > _DEEPEST:
            raise TangledScriptError
        if _IN_FOLDER.fullmatch(script):
            return [ScriptStep(StepKind.MEMBERS, (script,), env, scripts)]
        found = []
        for part in _parts(script):
            self._left -= 1
            words = simple_command(_FORMATTED.sub("", part))
            if part.startswith("export ") and (exported := simple_command(f"env {part[7:]}")[1:]):
                env = (*env, *filter(ASSIGNMENT.match, exported))
            elif self._left < 0 or _SHELL_STATE.match(part):
                raise TangledScriptError
            elif words:
                found += self._of_command(words, env, scripts)
            else:
                kind = _kind(part.split(), scripts)
                if kind is StepKind.TEST:
                    raise TangledScriptError
                kind = StepKind.OTHER if part.startswith("echo ") and ">" in part else kind
                found.append(ScriptStep(kind, (part,), env, scripts))
        return found

    def _of_command(
        self, words: list[str], env: tuple[str, ...], scripts: tuple[str, ...]
    ) -> list[ScriptStep]:
        while True:
            env = (*env, *takewhile(ASSIGNMENT.match, words))
            words = list(dropwhile(ASSIGNMENT.match, words))
            if (inner := self._unwrapped(words)) == words:
                break
            words = inner
        if not words:
            return []
        names, arguments = self._called(words)
        if not names:
            return [ScriptStep(_kind(words, scripts), tuple(words), env, scripts)]
        return [step for name in names for step in self._of_script(name, arguments, env, scripts)]

    def _unwrapped(self, words: list[str]) -> list[str]:
        """Without a first program that only starts the next, or that measures its coverage."""
        text = _plain(words)
        if launcher := _LAUNCHES.match(text):
            return list(dropwhile(lambda word: word.startswith("-"), words[launcher[0].count(" ") :]))
        if text.startswith(("nyc ", "c8 ")) and not _CHECKS.match(text):
            own = takewhile(lambda it: it[1][:1] == "-" or _COVERAGE_VALUED.fullmatch(it[0]), pairwise(words))
            flags = [word for _, word in own]
            rest = words[len(flags) + 1 :]
            # nyc can be what loads the compiler.
            if words[0] != "nyc" or "require" not in f"{flags} {settings_of(self._project, 'nyc')}":
                return rest
            kept = (word for word in flags if not word.startswith("--check-coverage"))
            return ["nyc", *kept, "--check-coverage=false", *rest]
        rest = words[2:] if text.startswith(("yarn run ", "pnpm run ")) else words[1:]
        is_program = text.startswith(("yarn ", "pnpm ")) and rest and unquote(rest[0]) not in self._scripts
        return rest if is_program and _kind(rest, ()) is not StepKind.OTHER else words

    def _called(self, words: list[str]) -> tuple[list[str], list[str]]:
        """The package's own scripts that the command runs, and the arguments that it adds to them."""
        program, *rest = map(unquote, words)
        operands = [word for word in rest if not word.startswith("-")]
        if program in ("run-s", "run-p", "npm-run-all", "npm-run-all2"):
            return self._matching(operands), []
        if program == "concurrently" and all(re.match(r"(?:p?npm|yarn):", word) for word in operands):
            return self._matching([word.partition(":")[2].replace("*", "**") for word in operands]), []
        is_run = operands[:1] in (["run"], ["run-script"]) or (program == "node" and "--run" in rest)
        written = "".join(operands[is_run and program != "node" :][:1])
        is_short = program in ("yarn", "pnpm") or (program, written) in (("npm", "test"), ("npm", "t"))
        if program not in (*MANAGERS, "node") or not (is_run or is_short) or _IN_MEMBERS.match(_plain(words)):
            return [], []
        if pattern := re.fullmatch(r"/\^([\w:-]++)(?:\.[*+])?/", written):
            return [name for name in self._scripts if name.startswith(pattern[1])], []
        name = "test" if (program, written) == ("npm", "t") else written
        if name not in self._scripts:
            return [], []
        after = words[rest.index(written) + 2 :]
        if "--" in after:
            return [name], after[after.index("--") + 1 :]
        return [name], [] if program == "npm" else after

    def _matching(self, patterns: list[str]) -> list[str]:
        """None, unless every pattern has a match. `*` stops at a colon."""
        found = [
            [
                name
                for name in self._scripts
                if fnmatchcase(name, pattern) and ("**" in pattern or name.count(":") == pattern.count(":"))
            ]
            for pattern in patterns
        ]
        return [name for names in found for name in names] if all(found) else []

    def _of_script(
        self, name: str, arguments: list[str], env: tuple[str, ...], scripts: tuple[str, ...]
    ) -> list[ScriptStep]:
        """A script that holds no tests stays one step, so that its manager runs it."""
        within = (*scripts, name)
        separator = ["--"] if arguments and self._manager.name == "npm" else []
        call = (self._manager.name, "run", quote(name), *separator, *arguments)
        whole = ScriptStep(StepKind.OTHER, call, env, within)
        try:
            steps = self.steps(" ".join([self._scripts[name], *arguments]), env, within)
            if not self._manager.is_berry:
                before, after = (
                    self.steps(self._scripts.get(hook, ""), env, (*scripts, hook))
                    for hook in (f"pre{name}", f"post{name}")
                )
                steps = [*before, *steps, *after]
        except TangledScriptError:
            if re.search(r"test|spec|unit", name) or not scripts:
                raise
            return [replace(whole, kind=_kind(list(call), within))]
        return [whole] if scripts and steps and all(s.kind is StepKind.OTHER for s in steps) else steps
