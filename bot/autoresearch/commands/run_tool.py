"""The tool with which a model runs a snippet or a profile before it answers."""

import textwrap
from dataclasses import replace

from pydantic import BaseModel, Field

from autoresearch.commands.context import CommandContext
from autoresearch.ecosystems.registry import setup_builds
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.errors import UnavailableError
from autoresearch.model.prompts import A, Prefix, Tool, ToolError
from autoresearch.progress import say
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.commands import Completed
from autoresearch.sandbox.executors import Unconfined
from autoresearch.text.fitting import cut_middle
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import one_line, printable
from autoresearch.workspace.checkout import Checkout, StoppedError
from autoresearch.workspace.scripts import command_name

MOST_RUNS = 6
SECONDS = 120
_SCRIPT_CHARACTERS = 20_000
_END_CHARACTERS = 4_000
_MASKED_CHARACTERS = 50_000


class RunScript(BaseModel):
    script: str = Field(min_length=1, max_length=_SCRIPT_CHARACTERS)


def _excerpt(text: str) -> str:
    """A profile's point is at its start, and a traceback's at its end.

    Far more is masked than is shown, so that no secret is cut in two.
    """
    masked = printable(mask_secrets(cut_middle(text, _MASKED_CHARACTERS)))
    return textwrap.indent(cut_middle(masked.strip("\n"), _END_CHARACTERS), "> ", lambda _: True)


def _describe(what: str, done: Completed, checkout: Checkout) -> str:
    plain = TestedTree(checkout.tree).strip
    streams = {"Standard output": done.stdout, "Standard error": done.stderr}
    printed = [f"{name}:\n{_excerpt(plain(text))}" for name, text in streams.items() if text.strip()]
    return "\n".join(
        [f"{what} {done.how} after {done.seconds:.1f} seconds.", *(printed or ["It printed nothing."])]
    )


class _ScriptRunner:
    """For one question. Its calls come one after another, on the thread that asked."""

    def __init__(self, checkout: Checkout, tree: Tree) -> None:
        self._checkout, self._tree, self._left = checkout, tree, MOST_RUNS

    def __call__(self, ask: RunScript) -> str:
        if not self._left:
            raise ToolError("You have no runs left. Answer from what you have seen.")
        if "\0" in ask.script:
            raise ToolError("A script cannot hold a NUL character.")
        self._left -= 1
        try:
            return f"{self._run(ask.script)}\nRuns left: {self._left}."
        except StoppedError:
            raise
        except UnavailableError as error:
            self._left = 0
            say(f"The model's script was not run. {error.problem}")
            raise ToolError(f"Nothing can be run now.\n{_excerpt(error.problem)}") from None

    def _run(self, script: str) -> str:
        checkout, parts = self._checkout, []
        checkout.reset(self._tree)
        builds = setup_builds(checkout.plan.setup) if self._tree.changed_paths(checkout.files) else []
        if builds and not (built := checkout.run_within("\n".join(builds), None)).ok:
            parts.append(_describe("What is built may be out of date, as the build", built, checkout))
        say(f"The model runs {command_name(one_line(mask_secrets(script)))}")
        return "\n".join([*parts, _describe("The script", checkout.run_within(script, SECONDS), checkout)])


def may_run(context: CommandContext) -> bool:
    """Only the sandbox can keep a script off the network and the user's files.

    A comment may not supply a shell command, so neither may it dictate one to the model.
    """
    workspace = context.require_workspace()
    has_tools = workspace.target.settings.model.tool_turns > 0
    return has_tools and not context.from_comment and not isinstance(workspace.executor, Unconfined)


def with_run_tool(prefix: Prefix[A], context: CommandContext, tree: Tree) -> Prefix[A]:
    """For one question, as it counts the runs. Where the model may run nothing, the prefix is as it was."""
    if not may_run(context):
        return prefix
    description = (
        "Run a script with `bash -e -o pipefail` at the root of a throwaway copy of the project, as its "
        "files are now, with its dependencies installed. There is no network. Each run starts from a clean "
        "copy, and nothing that it writes becomes part of your answer. Give code in a here-document, as in "
        f"`python - <<'EOF'`. You have {MOST_RUNS} runs, of at most {SECONDS} seconds each. You see the "
        f"first and last {_END_CHARACTERS:,} characters of each stream."
    )
    runner = _ScriptRunner(context.require_workspace().scratch_checkout, tree)
    tool = Tool("run_script", description, RunScript, runner, repeatable=False)
    return replace(prefix, tools=(*prefix.tools, tool))
