"""The words of our replies to slash commands."""

from collections.abc import Mapping, Sequence

from autoresearch.domain.results import Review
from autoresearch.domain.usage import Usage
from autoresearch.reports import answers, wording
from autoresearch.reports.troubleshooting import folded_help
from autoresearch.text.fitting import fits
from autoresearch.text.markdown import fenced, inline
from autoresearch.text.plaintext import clip, one_line, printable
from autoresearch.text.redaction import redact
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
_ECHOED_CHARACTERS = 300
TESTS_ELSEWHERE = "The tests run in this repository's own workflow. To run them again, re-run its job."
RECORDING = "The review will take in these results next."
NO_ACCESS = "Only people with write access to this repository can give commands, so nothing was run."


def manual() -> str:
    return _TEMPLATES.render("help.md.j2")


def working(command: str, step: str = "") -> str:
    if command == "reply":
        return answers.CHECKING
    doing = f" {inline(step.rstrip('.'))}." if step else ""
    return f"Working on `{command}`.{doing} This comment will show the result."


def understood(task: str, title: str, options: Mapping[str, str]) -> str:
    """With no `task`, the task is the issue that has this `title`."""

    def shown(text: str) -> str:
        return inline(clip(one_line(redact(text)), _ECHOED_CHARACTERS))

    given = "; ".join(f"{key.capitalize()}: {shown(value)}" for key, value in options.items())
    asked = shown(task) if task else f"{shown(title)} (the title and description above)"
    return f"- **Task:** {asked}\n- **Options:** {given or 'the defaults'}"


def mistake(why: str) -> str:
    return f"{inline(why)} Nothing was run."


def not_recorded(why: str) -> str:
    return f"**These results did not change the review.** {inline(why)}"


def failure(command: str, why: str) -> str:
    return f"**`{command}` did not finish.** {inline(why)}{folded_help(why)}"


def cancelled(by: str) -> str:
    return f"Cancelled by {inline(by)}."


def cancelling(commands: Sequence[str], head: str) -> str:
    named = ", ".join(f"`{command}`" for command in commands)
    text = f"Stopping {named}." if commands else "No command is running."
    review = f" The model will not review more of {head[:7]} until someone comments `/autoresearch review`."
    return text + (review if head else "")


def rerunning(job: str) -> str:
    return f"`{job}` is running again."


def patch(text: str, limit: int) -> str:
    """Whole or not at all, since part of a patch would apply and mislead."""
    shown = printable(redact(text))
    block = fenced(shown.removesuffix("\n"), "diff")
    if not fits(block, limit):
        return "The patch is too long to show. Add `--push`, or use the command line."
    advice = (
        "Save it to a file, and run `git apply` on that."
        if shown == text
        else "Secrets, addresses or line endings were changed to show it. Apply it by hand, or add `--push`."
    )
    return f"{block}\n\n{advice}"


def footer(usage: Usage, model: str) -> str:
    return f"<sub>{inline(wording.spending(usage, model))}</sub>"


def recorded(command: str, review: Review, status: Review, *more: str) -> str:
    """The reply to a command that changed the review. `status` is what the summary's top shows."""
    done, title = "Dismissed. " if command == "dismiss" else "", wording.title(status)
    reasons = [wording.headline(status)]
    if status.awaited or "ship" in status.gates:
        reasons = [*wording.may_merge(status), *(() if status.override else wording.gate_results(status))]
    lines = [f"{done}**{title[0].upper()}{title[1:]}** at {status.head[:7]}. {inline(' '.join(reasons))}"]
    lines += (inline(text) for text in more if text)
    if command == "reply":
        # What became of the finding comes first, and the answer below has its own footer.
        return "\n\n".join([f"**{lines[1]}**", lines[0], *lines[2:]])
    return "\n\n".join([*lines, f"<sub>{inline(' · '.join(wording.footer(review)) or 'No files')}</sub>"])
