"""backtest and report. Each imports its work late, so that `--help` starts at once."""

from pathlib import Path
from typing import Annotated

import typer

from autoresearch.cli.flags import (
    AsPageFormat,
    Depth,
    FailOn,
    NoModel,
    NoSandbox,
    OutputDir,
    PageFormat,
    Sandboxed,
    option,
)

MOST_CHANGES = 10_000


def backtest(
    last: Annotated[
        int, typer.Option(min=1, max=MOST_CHANGES, metavar="N", help="How many changes to review.")
    ] = 30,
    branch: Annotated[str | None, option("Where they were merged. Default: your branch.", "REF")] = None,
    gates: Annotated[str | None, option("The gates to run, with commas. Default: all.", "LIST")] = None,
    no_model: NoModel = False,
    max_cost: Annotated[
        float, typer.Option(min=0, metavar="DOLLARS", help="The most that this run may spend in all.")
    ] = 10,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start again, and do not resume.")] = False,
    depth: Depth = None,
    fail_on: FailOn = None,
    sandbox: Sandboxed = False,
    no_sandbox: NoSandbox = False,
    format: AsPageFormat = PageFormat.TEXT,
    output_dir: OutputDir = None,
) -> None:
    """Review the last changes that were merged, to see what the check would have done. Posts nothing."""
    from dataclasses import replace

    from autoresearch.cli.backtest import BacktestRequest, run_backtest
    from autoresearch.cli.review import review_options
    from autoresearch.cli.session import Session
    from autoresearch.commands.predict.arguments import PredictArguments

    options = review_options("review", gates, no_model=no_model, sandbox=sandbox)
    arguments = PredictArguments.parse({"depth": depth, "fail-on": fail_on})
    request = BacktestRequest(last, branch, replace(options, reuse_answers=not fresh), arguments, max_cost)
    raise typer.Exit(run_backtest(Session(format, output_dir, unconfined=no_sandbox), request, format))


def report(
    backtest: Annotated[
        Path | None, typer.Argument(help="A backtest's folder or JSON. Default: read pull requests.")
    ] = None,
    repo: Annotated[str | None, option("The repository. Default: that of `origin`.", "OWNER/REPO")] = None,
    since: Annotated[str | None, option("The first day, as 2026-01-31 or 7d. Default: 30d.", "DAY")] = None,
    until: Annotated[str | None, option("The last day. Default: today.", "DAY")] = None,
    account: Annotated[
        list[str] | None, option("Your App's account, such as 'my-app[bot]'.", "LOGIN")
    ] = None,
    app: Annotated[bool, typer.Option("--app", help="Read the App's database, and not GitHub.")] = False,
    format: AsPageFormat = PageFormat.TEXT,
    output_dir: OutputDir = None,
) -> None:
    """Show what the check has blocked, what people did about it, and what it cost. Writes an HTML page."""
    from autoresearch.cli.report import Period, earlier_run, home_folder, pull_requests
    from autoresearch.cli.report_output import deliver
    from autoresearch.commands.run_folder import open_folder
    from autoresearch.errors import UsageError
    from autoresearch.progress import progress_to

    if backtest and (repo or since or until or account or app):
        raise UsageError(
            "A report on a backtest covers the changes in that backtest.",
            "Give only --format and --output-dir with it.",
        )
    if app and account:
        raise UsageError("The App's database holds only its own reviews.", "Leave out --account.")
    with progress_to(lambda line: typer.echo(line, err=True)):
        period = Period.parse(since, until)
        record = earlier_run(backtest) if backtest else pull_requests(repo, period, account or (), app)
    parent = output_dir or home_folder() / "autoresearch"
    deliver(record, format, open_folder(parent, "report", record.repository))
