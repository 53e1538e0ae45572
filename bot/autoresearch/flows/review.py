"""Runs the gates on a subject. Decides everything, and writes nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from autoresearch.commands.ship import report as ship_report
from autoresearch.commands.ship.checklist import checklist
from autoresearch.commands.ship.gate import decide, verdicts_of
from autoresearch.core import masking
from autoresearch.core.hits import Scan
from autoresearch.core.parallel import in_parallel
from autoresearch.core.results import Coverage, FileResult, GateResult, Result, Review
from autoresearch.core.settings import OnIncomplete
from autoresearch.core.state import ReviewState
from autoresearch.core.verdicts import Verdicts
from autoresearch.evidence.subject import Subject
from autoresearch.flows.notices import change_notices, invalid_settings
from autoresearch.flows.outcome import Outcome, Revision
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.flows.stability import run_project_code
from autoresearch.repo import left_out


def _scan(subject: Subject, runtime: Runtime, options: Options) -> Scan | None:
    if "security" not in options.gates:
        return None
    from autoresearch.commands.security.sarif_input import read_sarif
    from autoresearch.commands.security.scanners import scan

    runtime.progress("Scanning for secrets and known weaknesses")
    found = scan(subject)
    # Before anything else reads the files.
    masking.hide(found.secrets)
    imported = read_sarif(options.sarif, subject.change, options.sarif_root or subject.head.git.folder)
    return found + imported + options.advisories(subject)


def _findings(
    subject: Subject,
    state: ReviewState,
    scan: Scan | None,
    runtime: Runtime,
    options: Options,
    standing: Standing,
) -> Outcome:
    if not (standing.posts or scan or "predict" in options.gates):
        return Outcome(Review(subject.change.base, subject.change.head, subject.settings, {}), state)
    # Imported late, so that running only the tests starts sooner.
    from autoresearch.flows.findings import find_problems

    if not (scan or "predict" in options.gates):
        options = replace(options, model_off="It was left out.")
    return find_problems(subject, state, scan, runtime, options, standing)


def with_ship(subject: Subject, outcome: Outcome, verdicts: Verdicts, doubts: Sequence[str] = ()) -> Outcome:
    """`doubts` are reasons to think that `verdicts` are not all there are. No setting lets those pass."""
    ship, checks = decide(verdicts.gates, [*verdicts.checks, *checklist(subject)])
    review = replace(outcome.review, checklist=checks)
    if doubts:
        ship = ship if ship.result is Result.FAIL else GateResult(Result.INCOMPLETE, " ".join(doubts))
        review = replace(review, settings=review.settings.but(on_incomplete=OnIncomplete.FAIL))
    if review.override:
        ship = GateResult(Result.PASS, str(review.override))
    review = replace(review, gates=verdicts.gates | {"ship": ship})
    return replace(outcome, review=review, documents=(*outcome.documents, ("ship", ship_report.report_files)))


def _left_out(subject: Subject) -> list[FileResult]:
    return [FileResult(path, Coverage.SKIPPED, left_out.REASON) for path in subject.left_out]


def _decided(
    subject: Subject,
    state: ReviewState,
    options: Options,
    standing: Standing,
    off: Sequence[str],
    found: Outcome,
    tested: Outcome,
) -> Outcome:
    def revised(revision: Revision) -> Outcome:
        assert found.revised
        return _decided(subject, state, options, standing, off, found.revised(revision), tested)

    review = replace(
        found.review,
        gates=found.review.gates
        | tested.review.gates
        | dict.fromkeys(off, GateResult(Result.SKIPPED, "Turned off in the settings.")),
        stability=tested.review.stability,
        checklist=tested.review.checklist,
        files=(*found.review.files, *_left_out(subject)),
        awaited=tested.review.awaited,
        override=state.override_of(subject.change.head),
        notes=(*change_notices(subject), *found.review.notes),
    )
    if subject.settings_only and (problem := invalid_settings(subject)):
        review = replace(review, gates=dict.fromkeys(review.gates, GateResult(Result.FAIL, problem)))
    if review.awaited:
        # No setting lets a change through before its tests have had their time.
        review = replace(review, settings=review.settings.but(on_incomplete=OnIncomplete.FAIL))
    verdicts = verdicts_of(review, len(state.commands))
    outcome = Outcome(
        review,
        found.state.but(verdicts=verdicts) if standing.posts else found.state,
        found.documents + tested.documents,
        subject,
        revised if found.revised else None,
    )
    return with_ship(subject, outcome, verdicts) if "ship" in options.gates else outcome


def run_gates(
    subject: Subject, state: ReviewState, runtime: Runtime, options: Options, standing: Standing
) -> Outcome:
    # A gate's own command runs it even where the settings leave it out of reviews.
    off = [gate for gate in options.gates if gate not in (*subject.settings.gates, "ship", options.command)]
    asked, options = options, replace(options, gates=tuple(gate for gate in options.gates if gate not in off))
    scan = _scan(subject, runtime, options)
    jobs: list[Callable[[], Outcome]] = [
        lambda: _findings(subject, state, scan, runtime, options, standing),
        lambda: (
            Outcome(options.tester(subject, state, options), state)
            if options.tester
            else run_project_code(subject, runtime, options, with_commands=asked.ship_commands)
        ),
    ]
    found, tested = in_parallel(lambda job: job(), jobs, len(jobs))
    return _decided(subject, state, options, standing, off, found, tested)
