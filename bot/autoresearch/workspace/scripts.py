"""Runs a user's command, such as a guard, on one tree."""

import shlex
import uuid
from dataclasses import replace
from typing import NamedTuple

from autoresearch.ecosystems.results import REPORT
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.commands import Completed
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import clip, one_line, printable
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import Checkout

SHORTEST_PATIENCE = 30.0
_TIMES_THE_BASELINE = 5
_LINE_CHARACTERS = 400


class Objection(NamedTuple):
    """What a guard or a linter holds against a change."""

    why: str
    output: str
    """For the model."""


def timeout_for(usual_seconds: float) -> float:
    """How long a command may take before it counts as a hang."""
    return max(SHORTEST_PATIENCE, _TIMES_THE_BASELINE * usual_seconds)


def run_script(checkout: Checkout, tree: Tree, script: str, seconds: float | None = None) -> Completed:
    """The output has no colours, and its paths are from the root. A test command may be given as it is."""
    report = shlex.quote(str(checkout.room / f"report-{uuid.uuid4().hex}.xml"))
    checkout.hold(tree)
    done = checkout.run_within(script.replace(REPORT, report), seconds)
    plain = TestedTree(checkout.tree).strip
    return replace(done, stdout=plain(done.stdout), stderr=plain(done.stderr))


def transcript(done: Completed, lines: int = 60) -> str:
    """The end of each stream, for a model. It is masked before it is cut, so no secret is cut in two."""
    streams = (printable(mask_secrets(text)).strip() for text in (done.stdout, done.stderr))
    return "\n".join(
        clip(line, _LINE_CHARACTERS) for text in streams if text for line in text.split("\n")[-lines:]
    )


def failure(name: str, done: Completed) -> str:
    """A redacted sentence on how the command ended, with its last line."""
    last = clip(one_line(redact(done.last_words).rpartition("\n")[2]), 200).rstrip(".")
    return f"{name} {done.how}{last and f': {last}'}."


def command_name(script: str) -> str:
    return f"`{clip(redact(script), 60)}`"
