"""The commands that set the gate up, or host it. Each imports its work late, for the sake of `--help`."""

import os
from importlib.util import find_spec
from typing import Annotated

import typer

from autoresearch.cli.flags import ActionJob, option
from autoresearch.errors import UsageError


def init(
    action: Annotated[
        str | None,
        option("The repository and commit that the workflows take the Action from.", "OWNER/REPO@REF"),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite files that exist.")] = False,
    no_run: Annotated[
        bool, typer.Option("--no-run", help="Write the detected commands without trying them.")
    ] = False,
    audit: Annotated[
        bool, typer.Option("--audit", help="Write only the workflow for a weekly security audit.")
    ] = False,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="With --audit: use the scanners alone, with no key.")
    ] = False,
) -> None:
    """Try this repository's tests, and write the workflows and the settings."""
    from autoresearch.cli.init import run_init, run_init_audit

    if audit:
        raise typer.Exit(run_init_audit(force=force, action=action, with_model=not no_model))
    if no_model:
        raise UsageError("--no-model is for the audit's workflow.", "Add --audit, or leave it out.")
    raise typer.Exit(run_init(force=force, action=action, run=not no_run))


def doctor() -> None:
    """Check the settings, workflow, key, model, token and sandbox."""
    from autoresearch.cli.doctor import run_doctor

    raise typer.Exit(run_doctor())


def demo() -> None:
    """Build a small repository with real faults, and review it."""
    from autoresearch.cli.demo import run_demo

    run_demo()


def action(
    job: Annotated[
        ActionJob, typer.Argument(help="Which of the workflow's jobs this is.")
    ] = ActionJob.REVIEW,
) -> None:
    """What action.yml runs. Reads the GITHUB_* variables."""
    from autoresearch.action.main import run_action

    raise typer.Exit(run_action(job, os.environ))


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.", metavar="H")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.", metavar="P")] = 8080,
    setup: Annotated[
        str | None, option("With no credentials yet, create the App for this address.", "PUBLIC_URL")
    ] = None,
) -> None:
    """Run the GitHub App: POST /webhook, GET /healthz, GET /metrics."""
    if not all(map(find_spec, ("dbos", "flask", "prometheus_client", "pydantic_settings", "waitress"))):
        remedy = "Install them: python3 bootstrap.py install DIR app"
        raise UsageError("The App's libraries are not installed.", remedy)
    from autoresearch.server import main

    main.serve(host, port, setup)


def mcp(
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run your work tree's tests with your own rights.")
    ] = False,
    app: Annotated[
        str | None, option("The name of your GitHub App, if that reviews pull requests.", "SLUG")
    ] = None,
) -> None:
    """Serve reviews, regression and a pull request's findings to a coding agent, over stdio."""
    if not find_spec("mcp"):
        remedy = "Install it with the `mcp` extra, or: python3 bootstrap.py install DIR mcp"
        raise UsageError("The MCP SDK is not installed.", remedy)
    from autoresearch.cli.mcp_server import build_server

    build_server(sandbox=not no_sandbox, app=app).run()
