"""Finds the table, and analyses it."""

from autoresearch.commands.context import CommandContext
from autoresearch.commands.evals.analysis import Analysis
from autoresearch.commands.evals.arguments import EvalsArguments
from autoresearch.commands.evals.report import product_of
from autoresearch.commands.evals.series import series_of
from autoresearch.commands.evals.sources import find_table
from autoresearch.commands.result import CommandResult


def run(arguments: EvalsArguments, context: CommandContext) -> CommandResult:
    name, sheet = find_table(arguments.text("source"), context)
    series = series_of(sheet, arguments.values.get("metric", ""), arguments.direction)
    target, handoff = context.target, context.handoff
    return product_of(
        Analysis(series), name, target.change.head if target else "", handoff.task if handoff else ""
    )
