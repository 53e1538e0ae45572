"""Carries out `remember`, `forget` and `memory`. They need neither the code nor the model."""

import re
from datetime import UTC, datetime

from autoresearch.domain.feedback import ID_LENGTH
from autoresearch.domain.team_rules import Teaching, TeamRule
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.fates import past_pulls
from autoresearch.github.memory_issue import change_memory, read_memory
from autoresearch.github.pulls import PullAddress
from autoresearch.github.replies import REPLY_BYTES
from autoresearch.pull_request.comments.command import SlashCommand
from autoresearch.pull_request.memory import known_feedback
from autoresearch.reports.memory import listing
from autoresearch.state.memory import TeamMemory
from autoresearch.text.markdown import inline
from autoresearch.text.redaction import redact

_ID = re.compile(
    rf"[`#]?([0-9a-f]{{{ID_LENGTH}}})`?(?:[,:.]\s*|\s+|$)(?:(?:and|[-\u2013\u2014])\s+)?", re.IGNORECASE
)
_WHICH = "`/autoresearch memory` lists the IDs."


def _remember(api: Api, address: PullAddress, command: SlashCommand, source: Teaching) -> str:
    text, old = command.text, ""
    if found := _ID.match(text):
        if found[1].lower() in (rule.id for rule in read_memory(api, address).memory.rules):
            text, old = text[found.end() :], found[1].lower()
        elif not found[1].isalpha():  # as is a word such as "defaced"
            raise UsageError(f"No rule has the ID `{found[1]}`.", f"{_WHICH} Start a new rule with a word.")
    if not any(map(str.isalnum, text)):
        raise UsageError(
            "`remember` needs a rule.", "Write `/autoresearch remember` and the rule in plain words."
        )
    rule = TeamRule(text=redact(text), source=source)

    def change(memory: TeamMemory) -> TeamMemory:
        return memory.forgetting([old] if old not in ("", rule.id) else [], source).remembering(rule)

    issue = change_memory(api, address, change)
    replaced = f", in place of `{old}`" if old else ""
    reach = "It applies to code that is reviewed from now on, but not "
    reach += "on this pull request, or " if command.comment.on_pull else ""
    return (
        f"Remembered as `{rule.id}`{replaced}, in {issue.url}:\n\n> {inline(rule.text)}\n\n"
        f"{reach}on any that you already have open. It cannot silence a blocker or a secret."
    )


def _forget(api: Api, address: PullAddress, command: SlashCommand, source: Teaching) -> str:
    memory, text, ids = read_memory(api, address).memory, command.text, list[str]()
    while found := _ID.match(text):
        ids, text = [*ids, found[1].lower()], text[found.end() :]
    names = {rule.id: rule.text for rule in memory.rules}
    ids = ids or [
        id for id, words in names.items() if words.casefold().rstrip(".") == text.casefold().rstrip(".")
    ]
    if not ids:
        raise UsageError("This does not say what to forget.", f"Write `/autoresearch forget ID`. {_WHICH}")
    if not names.keys() >= set(ids):
        fates = known_feedback(past_pulls(api, address), ())
        names |= {each.id: f"{each.title} ({each.fate} on #{each.pull})" for each in fates}
    if unknown := [id for id in ids if id not in names]:
        raise UsageError(f"Nothing in the memory has the ID `{unknown[0]}`.", _WHICH)
    change_memory(api, address, lambda latest: latest.forgetting(ids, source))
    lines = "\n".join(f"- `{id}`: {inline(names[id])}" for id in dict.fromkeys(ids))
    return f"Forgotten:\n\n{lines}\n\nWhat was folded because of this is shown again at its next review."


def _list(api: Api, address: PullAddress) -> str:
    issue, pulls = read_memory(api, address), list(past_pulls(api, address))
    folded = [(pull.number, f) for pull in pulls for f in pull.findings if f.lesson and f.is_open]
    feedback = known_feedback(pulls, issue.memory.forgotten)
    return listing(issue.memory.in_force, issue.url, feedback, folded, REPLY_BYTES)


def answer_from_memory(api: Api, address: PullAddress, command: SlashCommand) -> str:
    """Safe to repeat. The commenter is known to have write access."""
    if command.name == "memory":
        return _list(api, address)
    comment = command.comment
    source = Teaching(by=comment.author, on=address.number, at=comment.written_at or datetime.now(UTC))
    return (_remember if command.name == "remember" else _forget)(api, address, command, source)
