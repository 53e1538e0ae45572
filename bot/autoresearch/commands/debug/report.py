"""debug's reply, and the files in its run folder."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import PurePosixPath

from autoresearch.commands.debug.record import Investigation
from autoresearch.domain.proofs import Conclusion
from autoresearch.domain.results import Result
from autoresearch.state.handoff import Handoff, Hypothesis
from autoresearch.text.fitting import cut_to, first_that_fits
from autoresearch.text.markdown import inline
from autoresearch.text.plaintext import table
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")


def results(hypotheses: Sequence[Hypothesis]) -> str:
    rows = (
        (number, h.proof.conclusion, h.id, h.location, h.hypothesis, h.proof.explanation)
        for number, h in enumerate(hypotheses, 1)
        if h.proof
    )
    return table([("iteration", "status", "id", "location", "hypothesis", "evidence"), *rows])


def _page(record: Investigation, diffs: Mapping[int, str], shown: int, *, whole: bool = False) -> str:
    """The first `shown` hypotheses, with the proven ones first. `diffs` are by rank."""
    proven = record.concluded(Conclusion.PROVEN)
    ordered = [*proven, *(h for h in record.hypotheses if h not in proven)]
    return _TEMPLATES.render(
        "report.md.j2",
        record=record,
        hypotheses=ordered[:shown],
        cut=len(ordered[shown:]),
        diffs=diffs,
        whole=whole,
    )


def brief(record: Investigation, diffs: Mapping[int, str]) -> str:
    return _page(record, diffs, len(record.hypotheses))


def reply(record: Investigation, diffs: Mapping[int, str], limit: int) -> str:
    """At most `limit` bytes. Whole hypotheses are left out, since half a code block is live text."""
    pages = (_page(record, diffs, shown) for shown in range(len(record.hypotheses), -1, -1))
    return first_that_fits(pages, limit) or cut_to(inline(record.result), limit)


def report_files(record: Investigation, diffs: Mapping[int, str]) -> dict[str, str]:
    # With their own endings, the project's test runner would find them here.
    tests = {
        f"proofs/{number}-{PurePosixPath(h.proof.test_path).name}.txt": h.proof.test_source
        for number, h in enumerate(record.hypotheses, 1)
        if h.proof and h.proof.conclusion is Conclusion.PROVEN
    }
    return {
        "overview.md": _page(record, diffs, len(record.hypotheses), whole=True),
        "debug-results.tsv": results(record.hypotheses),
        **tests,
    }


def handoff(record: Investigation, earlier: Handoff | None, commit: str, scope: tuple[str, ...]) -> Handoff:
    """It passes on the earlier command's findings, less those that were disproven."""
    disproven = {h.fingerprint for h in record.concluded(Conclusion.DISPROVEN)}
    return Handoff(
        tool="debug",
        status="incomplete" if record.result is Result.INCOMPLETE or record.unfinished else "complete",
        generated_at=datetime.now().astimezone(),
        commit_hash=commit,
        scope=scope or (earlier.scope if earlier else ()),
        summary={**record.counts},
        findings=tuple(f for f in earlier.findings if f.fingerprint not in disproven) if earlier else (),
        hypotheses=record.hypotheses,
        regressions=earlier.regressions if earlier else (),
        task=record.symptom,
    )
