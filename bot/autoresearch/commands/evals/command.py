"""Finds the table, and analyses it."""

from autoresearch.commands.evals.analysis import Analysis
from autoresearch.commands.evals.arguments import EvalsArguments
from autoresearch.commands.evals.report import product_of
from autoresearch.commands.evals.series import series_of
from autoresearch.commands.evals.sources import find_table
from autoresearch.core.product import Product
from autoresearch.lab.assignment import Assignment


def run(arguments: EvalsArguments, assignment: Assignment) -> Product:
    name, sheet = find_table(arguments.text("source"), assignment)
    series = series_of(sheet, arguments.values.get("metric", ""), arguments.direction)
    subject, handoff = assignment.subject, assignment.handoff
    return product_of(
        Analysis(series), name, subject.change.head if subject else "", handoff.task if handoff else ""
    )
