"""The gates' commands and their flags. Each imports its work late, so that `--help` starts at once."""

from typing import Annotated

import typer

from autoresearch.cli.flags import (
    AsFormat,
    Base,
    Chain,
    Depth,
    Evals,
    EvalsInterval,
    FailOn,
    Format,
    Full,
    Head,
    NoModel,
    NoSandbox,
    OutputDir,
    Sandboxed,
    Sarif,
    Scope,
    Words,
    evals_flags,
    valued,
)
from autoresearch.core.family import chain_of


def review(
    base: Base = None,
    head: Head = None,
    pr: Annotated[str | None, valued("Review this pull request instead.", "URL")] = None,
    post: Annotated[bool, typer.Option("--post", help="With --pr: post the review.")] = False,
    gates: Annotated[str | None, valued("The gates to run, with commas. Default: all.", "LIST")] = None,
    no_model: NoModel = False,
    full: Full = False,
    sarif: Sarif = None,
    sandbox: Sandboxed = False,
    depth: Depth = None,
    fail_on: FailOn = None,
    chain: Chain = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.TEXT,
    output_dir: OutputDir = None,
) -> None:
    """Review a change: your work tree, a commit or a pull request."""
    from autoresearch.cli.review import review_locally, review_options, review_pull_request
    from autoresearch.cli.session import Session
    from autoresearch.core.errors import UsageError

    if post and not pr:
        raise UsageError("--post needs a pull request.", "Add --pr URL.")
    if pr and chain:
        raise UsageError("A chain works on a checkout.", "Check the pull request out, and leave out --pr.")
    if pr and (base or head):
        raise UsageError("A pull request has its own base and head.", "Leave out --base and --head.")
    options = review_options(
        gates, no_model=no_model, full=full, sandbox=sandbox, sarif=sarif or (), depth=depth, fail_on=fail_on
    )
    with Session(format, output_dir, unconfined=no_sandbox) as session:
        if pr:
            raise typer.Exit(review_pull_request(session, pr, post, options))
        raise typer.Exit(review_locally(session, base, head, options, chain_of(chain or "")))


def predict(
    text: Words = None,
    scope: Scope = None,
    goal: Annotated[str | None, valued("What the panel should concentrate on.", "TEXT")] = None,
    depth: Depth = None,
    personas: Annotated[str | None, valued("The number of seats, 3 to 8.", "N")] = None,
    rounds: Annotated[str | None, valued("The most rounds of debate, 1 to 3.", "N")] = None,
    iterations: Annotated[str | None, valued("Like --rounds, but any number, or 'unlimited'.", "N")] = None,
    adversarial: Annotated[bool, typer.Option("--adversarial", help="Seat the red-team personas.")] = False,
    budget: Annotated[str | None, valued("The most findings for a batch of files. Default: 40.", "N")] = None,
    fail_on: FailOn = None,
    incremental: Annotated[bool, typer.Option("--incremental", help="Build on the last run.")] = False,
    evals: Evals = False,
    evals_interval: EvalsInterval = None,
    base: Base = None,
    head: Head = None,
    chain: Chain = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.TEXT,
    output_dir: OutputDir = None,
) -> None:
    """Have a panel of personas analyse, debate and rank what may go wrong."""
    from autoresearch.cli.predict import run_predict
    from autoresearch.cli.session import Session

    flags = {
        "scope": "\n".join(scope) if scope else None,
        "goal": goal,
        "depth": depth,
        "personas": personas,
        "rounds": rounds,
        "iterations": iterations,
        "adversarial": "true" if adversarial else None,
        "budget": budget,
        **evals_flags(evals, evals_interval),
        "fail-on": fail_on,
        "chain": chain,
    }
    session = Session(format, output_dir, unconfined=no_sandbox)
    raise typer.Exit(run_predict(session, flags, text or [], base, head, incremental))


def regression(
    base: Base = None,
    head: Head = None,
    setup: Annotated[str | None, valued("Prepares a fresh checkout.", "COMMAND")] = None,
    test: Annotated[str | None, valued("Runs the tests, writing JUnit XML to {report}.", "COMMAND")] = None,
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
    sandbox: Sandboxed = False,
    chain: Chain = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.TEXT,
    output_dir: OutputDir = None,
) -> None:
    """Run the tests on both sides of a change: STABLE or UNSTABLE. Needs no model."""
    from autoresearch.cli.review import regression_options, review_locally
    from autoresearch.cli.session import Session

    overrides = {
        "setup": setup,
        "test": test,
        "reruns": reruns,
        "max_runs": max_runs,
        "bisect": False if no_bisect else None,
    }
    with Session(format, output_dir, unconfined=no_sandbox) as session:
        options = regression_options(sandbox=sandbox, full=full, **overrides)
        raise typer.Exit(review_locally(session, base, head, options, chain_of(chain or "")))


def security(
    text: Words = None,
    scope: Scope = None,
    focus: Annotated[str | None, valued("What the red team should concentrate on.", "TEXT")] = None,
    iterations: Annotated[
        str | None, valued("The most probes of a scope, or 'unlimited'. Default: 15.", "N")
    ] = None,
    evals: Evals = False,
    evals_interval: EvalsInterval = None,
    fail_on: FailOn = None,
    no_model: NoModel = False,
    full: Full = False,
    sarif: Sarif = None,
    base: Base = None,
    head: Head = None,
    chain: Chain = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.TEXT,
    output_dir: OutputDir = None,
) -> None:
    """Scan for secrets and known weaknesses, then have a red team probe the code."""
    from autoresearch.cli.security import run_security
    from autoresearch.cli.session import Session
    from autoresearch.commands.security.arguments import SecurityArguments

    flags = {
        "scope": "\n".join(scope) if scope else None,
        "focus": focus,
        **evals_flags(evals, evals_interval),
        "iterations": iterations,
        "fail-on": fail_on,
        "chain": chain,
    }
    arguments = SecurityArguments.parse(flags, text or [])
    session = Session(format, output_dir, unconfined=no_sandbox)
    raise typer.Exit(
        run_security(session, arguments, base, head, no_model=no_model, full=full, sarif=sarif or ())
    )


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
        str | None, valued("With --deploy: approve this commit, by its hash.", "COMMIT")
    ] = None,
    base: Base = None,
    head: Head = None,
    no_model: NoModel = False,
    sandbox: Sandboxed = False,
    fail_on: FailOn = None,
    chain: Chain = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.TEXT,
    output_dir: OutputDir = None,
) -> None:
    """Run every gate and the checklist, and say whether the change may merge."""
    from dataclasses import replace

    from autoresearch.cli.review import review_locally, review_options
    from autoresearch.cli.session import Session

    options = review_options(
        None, no_model=no_model, full=False, sandbox=sandbox, sarif=(), depth=None, fail_on=fail_on
    )
    options = replace(options, command="ship")
    flags: dict[str, object] = {
        "deploy": deploy,
        "checklist-only": checklist_only,
        "dry-run": dry_run,
        "rollback": rollback,
        "auto-rollback": auto_rollback,
    }
    if any(flags.values()) or approve is not None:
        from autoresearch.cli.deploy import run_deploy, wish_from

        flags |= {"chain": chain, "head": head, "format sarif": format is Format.SARIF}
        wish = wish_from(flags, base, approve, options)
        raise typer.Exit(run_deploy(wish, format, output_dir))
    with Session(format, output_dir, unconfined=no_sandbox) as session:
        raise typer.Exit(review_locally(session, base, head, options, chain_of(chain or "")))
