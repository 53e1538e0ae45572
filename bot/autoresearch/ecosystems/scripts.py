"""Lists the commands that a workflow's job comes to, through the shell scripts and recipes that it calls."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, takewhile

from autoresearch.ecosystems.workflows import WorkflowJob
from autoresearch.repo.paths import join_path
from autoresearch.sandbox.shell_syntax import TooDeepError, parse

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
ASSIGNMENT = re.compile(r"\w+=")
_RULE = re.compile(r"^([\w./ -]++):(?!=)(.*+)\n((?:\t.*+\n?|\n|#.*+\n)*+)", re.MULTILINE)
_VARIABLE = re.compile(r"^(\w++) *+[:?]?= *+(.*+)", re.MULTILINE)
_EXPRESSION = re.compile(r"\$\{\{[^}\n]*+\}\}")
_DEEPEST, _MOST_CALLS = 4, 500
# Such a value may be right only beside the job's own containers. On a laptop it could name a real database.
_NOT_PLAIN = re.compile(r"[$`\n]|://|localhost|127\.0\.0\.1|(?:^|[ :=])[/~]")
_MACHINE_OR_SERVICE = re.compile(
    r"PATH|HOME|CI|BASH_ENV|LD_\w+|PG\w+|.*(?:HOST|PORT|USER|PASS|TOKEN|SECRET|KEY|URL|DB|DATABASE|COLOR"
    r"|POSTGRES|MYSQL|MARIA|REDIS|MONGO|SERVER|BACKEND|ENGINE).*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ScriptCall:
    words: tuple[str, ...]
    """Unquoted, from the program on. A word with `$` in it has a value that we do not know."""
    folder: str
    """Where it runs, from the root, which is "."."""
    env: Mapping[str, str]
    step: int = 0
    """Its step's place in the job."""

    @property
    def plain_env(self) -> dict[str, str]:
        """The variables that mean the same on any machine, such as DJANGO_SETTINGS_MODULE."""
        return {
            name: value
            for name, value in self.env.items()
            if name.isidentifier() and not (_MACHINE_OR_SERVICE.fullmatch(name) or _NOT_PLAIN.search(value))
        }


def _recipe(makefile: str, targets: list[str]) -> str:
    """What make would run for them, as far as plain rules and variables tell."""
    rules = {name: rule for rule in _RULE.finditer(makefile) for name in rule[1].split()}
    variables = dict(_VARIABLE.findall(makefile)) | {"MAKE": "make"}
    found = [rules[target] for target in dict.fromkeys(targets) if target in rules]
    text = "".join(f"make {rule[2].partition('#')[0]}\n" * bool(rule[2].strip()) + rule[3] for rule in found)
    text = re.sub(r"\$[({](\w++)[)}]", lambda name: variables.get(name[1], "$unknown"), text)
    return re.sub(r"(?m)^\t[@+-]*", "", text)


def _called(call: ScriptCall, read: Callable[[str], str]) -> str:
    """The shell code that this call runs, if it is the project's own."""

    def text(path: str) -> str:
        return read(join_path(call.folder, path))

    # As in `uv run bash scripts/test.sh`.
    words = call.words[2:] if call.words[1:2] == ("run",) else call.words
    words = words[next((at for at, word in enumerate(words) if not word.startswith("-")), 0) :]
    if words[:1] == ("make",):
        return _recipe(next(filter(None, map(text, MAKEFILES)), ""), list(words[1:]))
    path = next((word for word in words if word not in ("bash", "sh") and not word.startswith("-")), "")
    script = text(path) if "/" in path or path.endswith(".sh") else ""
    return script if path.endswith(".sh") or re.match(r"#!.*\b(?:ba)?sh\b", script) else ""


def calls_in(script: str, start: ScriptCall, read: Callable[[str], str]) -> Iterator[ScriptCall]:
    """`start` gives the folder and the variables. A script's commands follow the call that runs it."""
    return islice(_calls(script, start, read, 0), _MOST_CALLS)


def _calls(script: str, start: ScriptCall, read: Callable[[str], str], depth: int) -> Iterator[ScriptCall]:
    try:
        parsed = parse(_EXPRESSION.sub("$unknown", script), 0)
    except TooDeepError:
        return
    folder = start.folder
    for words in (each.words for each in parsed):
        assigned = list(takewhile(ASSIGNMENT.match, words))
        if not (words := words[len(assigned) :]):
            continue
        if words[0] == "cd":
            folder = join_path(folder, words[-1])
            continue
        env = {**start.env, **dict(word.split("=", 1) for word in assigned)}
        yield (call := ScriptCall(tuple(words), folder, env, start.step))
        if depth < _DEEPEST and (inner := _called(call, read)):
            # make gives each line a shell of its own.
            lines = inner.replace("\\\n", "").split("\n") if "make" in call.words else [inner]
            yield from (each for line in lines for each in _calls(line, call, read, depth + 1))


def calls_of(job: WorkflowJob, read: Callable[[str], str]) -> list[ScriptCall]:
    starts = (
        (step.run, ScriptCall((), posixpath.normpath(step.folder), job.env | step.env, place))
        for place, step in enumerate(job.steps)
    )
    return list(islice((call for run, start in starts for call in calls_in(run, start, read)), _MOST_CALLS))
