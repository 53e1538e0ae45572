"""`autoresearch backtest`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from autoresearch.cli.flags import PageFormat
from autoresearch.cli.origin import origin_of
from autoresearch.cli.report_output import deliver
from autoresearch.cli.session import Session
from autoresearch.commands.arguments import Arguments
from autoresearch.commands.backtest.hindsight import with_hindsight
from autoresearch.commands.backtest.merged import MergedChange, merged_changes
from autoresearch.commands.backtest.replay import Replay
from autoresearch.commands.backtest.run import Backtest
from autoresearch.commands.review.local import work_tree_target
from autoresearch.commands.run_folder import open_folder
from autoresearch.domain.commands import GATES
from autoresearch.domain.outcomes import MODEL, TrackRecord
from autoresearch.domain.results import EXIT_INCOMPLETE, EXIT_PASS
from autoresearch.errors import UsageError
from autoresearch.github.endpoint import Endpoint
from autoresearch.progress import progress_to
from autoresearch.repo.git import Git
from autoresearch.repo.history import contains, is_shallow, required_commit
from autoresearch.repo.user_repository import UserRepository
from autoresearch.reports.track_record.text import change_line
from autoresearch.review.options import ReviewOptions
from autoresearch.settings.model import Provider
from autoresearch.settings.schema import Settings
from autoresearch.text.plaintext import count

_DEEPEN = "This is a shallow clone. For more, run `git fetch --unshallow`."


@dataclass(frozen=True)
class BacktestRequest:
    last: int
    branch: str | None
    options: ReviewOptions
    arguments: Arguments
    cap: float


def _changes(git: Git, tip: str, last: int) -> list[MergedChange]:
    if changes := merged_changes(git, tip, last):
        return changes
    remedy = _DEEPEN if is_shallow(git) else "Name another with --branch."
    raise UsageError("This branch has only one commit, so there is no change to review.", remedy)


def _left_out(options: ReviewOptions, settings: Settings) -> tuple[str, ...]:
    gates = (f"the {gate} gate" for gate in GATES if gate not in options.active(settings))
    return (*([MODEL] if options.model_off else []), *gates)


def _names(git: Git) -> tuple[str, str]:
    """The repository's name, and its page if `origin` is on the GitHub that we know."""
    origin, web = origin_of(git), Endpoint.from_environment(os.environ).web_url
    if origin and web.partition("://")[2].lower() == origin.host.lower():
        return origin.repository, f"{web}/{origin.repository}"
    return git.folder.name, ""


def _review(session: Session, backtest: Backtest, total: int) -> None:
    done = total - len(backtest.due())
    if len(backtest.outcomes) == total:
        again = f" Trying the {total - done:,} INCOMPLETE again." if done < total else ""
        session.say(f"Every change has a result from an earlier run.{again} --fresh starts over.")
    elif done:
        session.say(f"Resuming: {done:,} of {count(total, 'change')} have a result from an earlier run.")
    with session.progress_bar(done, total) as advance, progress_to(lambda line: advance(0, line)):
        for number, outcome in enumerate(backtest.run(), done + 1):
            session.say(f"[{number}/{total}] {change_line(outcome)}")
            advance(1, "")


def run_backtest(session: Session, request: BacktestRequest, format: PageFormat) -> int:
    options = request.options
    with UserRepository.containing(Path.cwd()) as git, session:
        tip = required_commit(git, request.branch or "HEAD")
        changes, (name, url) = _changes(git, tip, request.last), _names(git)
        branch = request.branch or git.text("branch", "--show-current") or tip[:7]
        today = request.arguments.apply(work_tree_target(git, session.cache))
        today = replace(today, foreign=not contains(git, "HEAD", tip))
        folder = open_folder(session.parent(git.folder), "backtest", branch)
        keyless = today.settings.model.provider is Provider.ANTHROPIC and not session.models.access.secret
        if keyless and options.asks_model(today.settings):
            session.say(
                "There is no key, so changes will be INCOMPLETE. Set ANTHROPIC_API_KEY, or add --no-model."
            )
        replay = Replay(today, options, session.executors, session.cache)
        backtest = Backtest(replay, changes, session.models, request.cap, fresh=not options.reuse_answers)
        _review(session, backtest, len(changes))
        outcomes = with_hindsight(git, changes, backtest.outcomes)
        short = f"The history holds only {count(len(changes), 'change')}. {_DEEPEN * is_shallow(git)}".strip()
        record = TrackRecord(
            source="backtest",
            repository=name,
            url=url,
            period=f"the last {count(len(changes), 'change')} on {branch}, "
            f"{changes[-1].date.date()} to {changes[0].date.date()}",
            left_out=_left_out(options, today.settings),
            unread=len(changes) - len(outcomes),
            notes=tuple(filter(None, [backtest.stopped, short if len(changes) < request.last else ""])),
            changes=tuple(outcomes),
        )
    deliver(record, format, folder)
    return EXIT_INCOMPLETE if backtest.stopped else EXIT_PASS
