"""The accept command. It imports its work late, for the sake of `--help`."""

from pathlib import Path
from typing import Annotated

import typer

from autoresearch.cli.flags import option
from autoresearch.errors import UsageError

_MOST_LISTED = 20


def accept(
    ids: Annotated[
        list[str] | None, typer.Argument(help="The findings' IDs, as an audit shows them.", metavar="[ID]...")
    ] = None,
    reason: Annotated[str | None, option("Why the team can live with them. Required.", "TEXT")] = None,
    until: Annotated[str | None, option("The last day on which this holds, as YYYY-MM-DD.", "DATE")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Accept every finding that the last audit left open.")
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="The review.json of an audit that ran elsewhere."),
    ] = None,
) -> None:
    """Accept findings of an audit, in a file for the team to commit."""
    import os

    from autoresearch.commands.audit import accept as accepting
    from autoresearch.commands.review.local import work_tree_target
    from autoresearch.folders import cache_folder
    from autoresearch.repo.user_repository import UserRepository
    from autoresearch.settings.file import ACCEPTED_PATH
    from autoresearch.text.plaintext import count, loggable, one_line

    if bool(ids) == everything:
        raise UsageError("accept needs either the IDs of findings or --all.", "Give one or the other.")
    if not (reason and one_line(reason).strip()):
        raise UsageError("accept needs a reason.", 'Add one, as in --reason "Only admins can reach it".')
    day, cache = accepting.last_day(until), cache_folder(os.environ)
    with UserRepository.containing(Path.cwd()) as git:
        latest, known = accepting.audited_elsewhere(report) if report else accepting.audited_here(git, cache)
        findings = accepting.named(ids, known) if ids else latest
        if not findings:
            print("The last audit left nothing open, so there is nothing to accept.")
            return
        accepting.accept(work_tree_target(git, cache), findings, reason, day)
    for finding in findings[:_MOST_LISTED]:
        print(
            loggable(
                one_line(f"{finding.fingerprint}  {finding.severity}  {finding.title} ({finding.place})")
            )
        )
    if rest := findings[_MOST_LISTED:]:
        print(f"And {len(rest):,} more.")
    print(
        f"Accepted {count(len(findings), 'finding')}{f' until {day}' if day else ''}. Commit {ACCEPTED_PATH}."
    )
