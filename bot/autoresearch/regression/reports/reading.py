"""Reads both sides' report files, each against the tree that it is about."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from autoresearch.domain.ci_reports import CiReports
from autoresearch.ecosystems.committed_tree import CommittedTree
from autoresearch.ecosystems.formats.junit import OtherXmlError, read_junit
from autoresearch.ecosystems.results import CaseOutcome, CaseResult, Tally
from autoresearch.regression.reports.origin import folder_of_run
from autoresearch.regression.sources import TestSources
from autoresearch.repo.paths import relative_path
from autoresearch.text.decoding import decode_text

Tallies = dict[str, Tally]
"""By the path of a report, or of a folder of them."""


def read_reports(reports: CiReports, sources: TestSources) -> Tallies:
    """Other XML, such as a coverage report, is left out."""
    tree, tallies = CommittedTree(sources.tree.blobs, sources.tree.text), {}
    projects = set(tree.python_projects)
    for path, data in sorted(reports.files.items()):
        tally = Tally()
        with suppress(OtherXmlError):
            if text := decode_text(data).strip():
                folder = folder_of_run(path, text, tree)
                roots = " ".join(relative_path(each, folder) for each in sorted(projects))
                read_junit(text, roots, tree.run_in(folder), tally, succeeded=True)
            else:
                tally.problems.append("The report is empty.")
            tally.problems = [f"`{path}`: {problem}" for problem in tally.problems]
            tallies[path] = tally
    return tallies


def _by_id(tally: Tally) -> dict[str, list[CaseResult]]:
    cases = defaultdict(list)
    for case in tally.cases:
        cases[case.id].append(case)
    return cases


def _are_tries(cases: list[CaseResult]) -> bool:
    """A runner tries a test again only after it has failed."""
    return all(case.outcome is CaseOutcome.FAIL for case in cases[:-1])


def fold_retries(tallies: Tallies, sources: TestSources, others: Iterable[Tally]) -> None:
    """Leaves the last try of each test that a report lists more than once.

    Not if they may be namesakes: those have a definition each, or are among the other side's results too.
    """
    namesakes = {test for other in others for test, cases in _by_id(other).items() if not _are_tries(cases)}
    for tally in tallies.values():
        last = {
            test: cases[-1]
            for test, cases in _by_id(tally).items()
            if cases[1:] and _are_tries(cases) and test not in namesakes
            if not sources.definitions_of(cases[0])[1:]
        }
        tally.cases = [
            case.but(retried=True) if case.id in last else case
            for case in tally.cases
            if last.get(case.id, case) is case
        ]
