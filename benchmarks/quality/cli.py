"""Compares one plain call with the review, on pull requests whose review comments have been labelled.

DATA is JSON: {"pull_requests": [{"repo": "OWNER/NAME", "url": ".../pull/7", "base": COMMIT,
"head": COMMIT, "valid": [LABEL], "rejected": [LABEL]}]}. A LABEL has "path", "from_line", "to_line",
"category", "note", and perhaps "side" (left or right). A valid label counts if its category has
the word defect, security or performance in it.

The review and judge steps need ANTHROPIC_API_KEY, and skip what is already done. To measure a
changed prompt or setting, use a new --out. Exits 3 if a review or a judgement is incomplete.
"""

import argparse
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from autoresearch.domain.results import EXIT_INCOMPLETE, EXIT_PASS, EXIT_USAGE
from autoresearch.errors import ExplainedError, UsageError
from autoresearch.model.access import Access
from autoresearch.model.factory import ModelFactory
from autoresearch.model.store import FolderCache
from autoresearch.parallel import in_parallel
from autoresearch.progress import progress_to, say
from autoresearch.settings.schema import Settings
from benchmarks.quality.clones import Commits, find_commits
from benchmarks.quality.judging import judge
from benchmarks.quality.labels import PullRequest, chosen, load
from benchmarks.quality.records import ARMS, Records
from benchmarks.quality.report import Case, details, report
from benchmarks.quality.reviewing import review
from benchmarks.quality.sizes import sizes

_STEPS = ("sizes", "review", "judge", "report")


def _some_of(names: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if not set(text.split(",")) <= set(names):
            raise argparse.ArgumentTypeError(f"choose from {','.join(names)}")
        return [name for name in names if name in text.split(",")]

    return parse


def _arguments(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.quality", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add, usual = parser.add_argument, Settings()
    add("data", type=Path, metavar="DATA")
    add("--clones", type=Path, help="holds each clone as OWNER+NAME/repo, OWNER+NAME or OWNER/NAME")
    add("--out", type=Path, required=True, help="where results and the model's answers are kept")
    add("--only", nargs="+", action="extend", default=[], metavar="URL_OR_NUMBER")
    add("--arms", type=_some_of(ARMS), default=ARMS, help=f"default: {','.join(ARMS)}")
    add(
        "--steps", type=_some_of(_STEPS), default=_STEPS[1:], help="sizes, or the default review,judge,report"
    )
    add("--jobs", type=int, default=1, help="how many reviews or judgements run at once")
    add("--model", default=usual.model.name, help="default: %(default)s")
    add("--max-cost", type=float, default=usual.max_cost, help="dollars for one review; default: %(default)s")
    add("--deadline", type=float, default=usual.model.deadline_minutes, help="minutes; default: %(default)s")
    add("--details", action="store_true", help="list the misses and false alarms of those in --only")
    args = parser.parse_args(words)
    if args.details and not args.only:
        parser.error("--details shows labels, so name the pull requests with --only")
    if not args.clones and {"sizes", "review"} & set(args.steps):
        parser.error("the sizes and review steps need --clones")
    if args.jobs < 1:
        parser.error("--jobs must be at least 1")
    return args


def _settings(args: argparse.Namespace) -> Settings:
    model = {"name": args.model, "deadline_minutes": args.deadline}
    try:
        return Settings.model_validate({"max_cost": args.max_cost, "model": model})
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{first['loc'][-1]}: {first['msg']}.", "Change that option.") from error


def _say(text: str) -> None:
    sys.stderr.write(f"{text}\n")


@contextmanager
def _interruptible() -> Iterator[threading.Event]:
    """A signal ends the reviews in hand as incomplete, so that what they spent is saved."""
    interrupt = threading.Event()
    before = {
        each: signal.signal(each, lambda *_: interrupt.set()) for each in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield interrupt
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _ask(
    args: argparse.Namespace,
    pulls: list[PullRequest],
    commits: dict[PullRequest, Commits],
    settings: Settings,
) -> bool:
    """The steps that need the model. Returns whether they finished."""

    def work(job: tuple[PullRequest, str]) -> bool:
        pull, name = job
        if interrupt.is_set():
            return False
        records, access = Records(args.out, pull), Access.from_environment(os.environ)
        models = ModelFactory(access, interrupt, FolderCache(records.workspace(name) / "answers"))
        with progress_to(lambda text: _say(f"{pull.name}, {name}: {text}")):
            if name in ARMS:
                problem = review(name, commits[pull], records, settings, models)
            else:
                problem = judge(pull, records, models.client(settings))
            say(f"INCOMPLETE. {problem}" if problem else "done")
        return not problem

    done = []
    with _interruptible() as interrupt:
        for step, names in (("review", args.arms), ("judge", ["judge"])):
            if step in args.steps:
                done += in_parallel(work, [(pull, name) for pull in pulls for name in names], args.jobs)
    return all(done)


def _run(args: argparse.Namespace) -> int:
    pulls, settings = chosen(load(args.data), args.only), _settings(args)
    reads_code = {"sizes", "review"} & set(args.steps)
    commits = {pull: find_commits(args.clones, pull) for pull in pulls if reads_code}
    if "sizes" in args.steps:
        print(sizes(commits, args.arms, settings))
    finished = _ask(args, pulls, commits, settings)
    if "report" in args.steps:
        saved = {pull: Records(args.out, pull) for pull in pulls}
        cases = [
            Case(pull, {arm: records.review(arm) for arm in args.arms}, records.judgement())
            for pull, records in saved.items()
        ]
        print(report(cases, args.arms), *(details(case) for case in cases if args.details), sep="\n", end="")
    return EXIT_PASS if finished else EXIT_INCOMPLETE


def main(words: Sequence[str]) -> int:
    try:
        return _run(_arguments(words))
    except ExplainedError as error:
        _say(str(error))
        return EXIT_USAGE if isinstance(error, UsageError) else EXIT_INCOMPLETE
