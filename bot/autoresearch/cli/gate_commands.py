"""review, regression and ship. Each imports its work late, so that `--help` starts at once."""

from pathlib import Path
from typing import Annotated

import typer

from autoresearch.cli.flags import (
    AsFormat,
    Base,
    ChainTo,
    Depth,
    FailOn,
    Format,
    Full,
    Head,
    NoModel,
    NoSandbox,
    OutputDir,
    Sandboxed,
    Sarif,
    option,
)
from autoresearch.domain.commands import chain_of


def review(
    base: Base = None,
    head: Head = None,
    staged: Annotated[bool, typer.Option("--staged", help="Review exactly what is staged.")] = False,
    pr: Annotated[str | None, option("Review this pull request instead.", "URL")] = None,
    post: Annotated[bool, typer.Option("--post", help="With --pr: post the review.")] = False,
    gates: Annotated[str | None, option("The gates to run, with commas. Default: all.", "LIST")] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only print the planned calls and cost. Needs no key.")
    ] = False,
    no_model: NoModel = False,
    full: Full = False,
    sarif: Sarif = None,
    sandbox: Sandboxed = False,
    depth: Depth = None,
    fail_on: FailOn = None,
    chain: ChainTo = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.TEXT,
    output_dir: OutputDir = None,
) -> None:
    """Review a change: your work tree, a commit or a pull request."""
    from autoresearch.cli.review import review_locally, review_options
    from autoresearch.cli.session import Session
    from autoresearch.commands.predict.arguments import PredictArguments
    from autoresearch.errors import UsageError

    if post and not pr:
        raise UsageError("--post needs a pull request.", "Add --pr URL.")
    if pr and chain:
        raise UsageError(
            "--chain cannot be used with --pr.", "Check the pull request out, and leave out --pr."
        )
    if pr and (base or head):
        raise UsageError("A pull request has its own base and head.", "Leave out --base and --head.")
    if staged and (pr or head or chain):
        raise UsageError("--staged reviews only what is staged.", "Leave out --head, --pr and --chain.")
    if estimate and (post or chain or format is Format.SARIF):
        raise UsageError(
            "--estimate only prints the cost, and runs no review.",
            "Leave out --post, --chain and --format sarif.",
        )
    options = review_options(
        "review", gates, no_model=no_model, full=full, sandbox=sandbox, sarif=sarif, staged=staged
    )
    arguments = PredictArguments.parse({"depth": depth, "fail-on": fail_on, "chain": chain})
    session = Session(format, output_dir, unconfined=no_sandbox)
    if estimate:
        from autoresearch.cli.estimate import estimate_locally, estimate_pull_request, print_estimate

        planned = (
            estimate_pull_request(session, arguments, pr, options)
            if pr
            else estimate_locally(session, arguments, base, head, options)
        )
        raise typer.Exit(print_estimate(planned, format))
    if not pr:
        raise typer.Exit(review_locally(session, arguments, base, head, options))
    from autoresearch.cli.pull_request import review_pull_request

    with session:
        raise typer.Exit(review_pull_request(session, arguments, pr, post, options))


def hook(
    gates: Annotated[str, option("The gates to run, with commas.", "LIST")] = "predict,security",
    no_model: NoModel = False,
    depth: Depth = None,
    fail_on: FailOn = None,
) -> None:
    """What the hooks for the pre-commit tool run: reviews the commit or the push in hand."""
    from autoresearch.cli.hook import run_hook

    raise typer.Exit(run_hook(gates, no_model, {"depth": depth, "fail-on": fail_on}))


def regression(
    base: Base = None,
    head: Head = None,
    setup: Annotated[str | None, option("Prepares a fresh checkout.", "COMMAND")] = None,
    test: Annotated[str | None, option("Runs the tests, writing JUnit XML to {report}.", "COMMAND")] = None,
    reruns: Annotated[
        int | None, typer.Option(min=1, help="Reruns of a newly failing test. Default: 5.")
    ] = None,
    max_runs: Annotated[
        int | None, typer.Option(min=2, help="The most commands to run. Default: 200.")
    ] = None,
    no_bisect: Annotated[
        bool, typer.Option("--no-bisect", help="Do not look for the commit at fault.")
    ] = False,
    full: Annotated[
        bool, typer.Option("--full", help="Run the base even if its results are cached.")
    ] = False,
    base_reports: Annotated[
        Path | None, option("Run no suite: take the base's JUnit reports from here.", "DIR")
    ] = None,
    head_reports: Annotated[Path | None, option("Take the change's JUnit reports from here.", "DIR")] = None,
    rerun: Annotated[
        str | None, option("With reports: reruns new failures, writing to {report}.", "COMMAND")
    ] = None,
    sandbox: Sandboxed = False,
    chain: ChainTo = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.TEXT,
    output_dir: OutputDir = None,
) -> None:
    """Run the tests on both sides of a change: STABLE or UNSTABLE. Needs no model."""
    from autoresearch.cli.review import review_locally, review_options
    from autoresearch.cli.session import Session
    from autoresearch.commands.regression.arguments import RegressionArguments

    given = {
        "setup": setup,
        "test": test,
        "reruns": reruns,
        "max_runs": max_runs,
        "bisect": "no" if no_bisect else None,
    }
    arguments = RegressionArguments(
        {k: str(v) for k, v in given.items() if v is not None}, chain_of(chain or "")
    )
    options = review_options("regression", "regression", full=full, sandbox=sandbox)
    session = Session(format, output_dir, unconfined=no_sandbox)
    if base_reports or head_reports or rerun:
        from autoresearch.cli.ci_reports import compare_folders

        folders = (base_reports, head_reports)
        raise typer.Exit(compare_folders(session, arguments, (base, head), folders, rerun, options))
    raise typer.Exit(review_locally(session, arguments, base, head, options))


def ship(
    deploy: Annotated[bool, typer.Option("--deploy", help="Then deploy, once you have approved.")] = False,
    checklist_only: Annotated[
        bool, typer.Option("--checklist-only", help="With --deploy: stop after the checklist.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="With --deploy: stop after the dry run.")
    ] = False,
    rollback: Annotated[bool, typer.Option("--rollback", help="With --deploy: only roll back.")] = False,
    auto_rollback: Annotated[
        bool, typer.Option("--auto-rollback", help="With --deploy: approve the rollback too, for a failure.")
    ] = False,
    approve: Annotated[
        str | None, option("With --deploy: approve this commit, by its hash.", "COMMIT")
    ] = None,
    base: Base = None,
    head: Head = None,
    no_model: NoModel = False,
    sandbox: Sandboxed = False,
    fail_on: FailOn = None,
    chain: ChainTo = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.TEXT,
    output_dir: OutputDir = None,
) -> None:
    """Run every gate and the checklist, and say whether the change may merge."""
    from autoresearch.cli.review import review_locally, review_options
    from autoresearch.cli.session import Session
    from autoresearch.commands.predict.arguments import PredictArguments

    options = review_options("ship", None, no_model=no_model, sandbox=sandbox)
    arguments = PredictArguments.parse({"fail-on": fail_on, "chain": chain})
    flags: dict[str, object] = {
        "deploy": deploy,
        "checklist-only": checklist_only,
        "dry-run": dry_run,
        "rollback": rollback,
        "auto-rollback": auto_rollback,
    }
    if any(flags.values()) or approve is not None:
        from autoresearch.cli.deploy import deploy_request, run_deploy

        flags |= {"chain": chain, "head": head, "format sarif": format is Format.SARIF}
        request = deploy_request(flags, base, approve, options, arguments)
        raise typer.Exit(run_deploy(request, format, output_dir))
    session = Session(format, output_dir, unconfined=no_sandbox)
    raise typer.Exit(review_locally(session, arguments, base, head, options))
