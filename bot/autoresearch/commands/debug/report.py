"""What an investigation came to, as a reply and as the files in its run folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from autoresearch.commands.result import CommandResult
from autoresearch.domain.proofs import Conclusion
from autoresearch.domain.results import Result
from autoresearch.state.handoff import Handoff, Hypothesis
from autoresearch.text.fitting import cut_to, first_that_fits
from autoresearch.text.markdown import inline
from autoresearch.text.plaintext import table
from autoresearch.text.templates import Templates

_UNDECIDED = (
    "Nothing was proven or disproven, so a fault may still be there. "
    "Say more about the input that fails, or give your own `--hypotheses`."
)
_TEMPLATES = Templates(__package__, "templates")


@dataclass(frozen=True)
class Investigation:
    symptom: str
    hypotheses: tuple[Hypothesis, ...]
    """One that was not tested has no proof."""
    source: str = ""
    """The command that handed them over."""
    unfinished: str = ""
    """The cause, and the next step."""
    has_lead: bool = True
    """False if an earlier command left it nothing to look into."""

    def concluded(self, conclusion: Conclusion) -> list[Hypothesis]:
        return [h for h in self.hypotheses if h.proof and h.proof.conclusion is conclusion]

    @property
    def counts(self) -> dict[str, int]:
        counts = {conclusion.value: len(self.concluded(conclusion)) for conclusion in Conclusion}
        return counts | {"untested": len(self.hypotheses) - sum(counts.values())}

    @property
    def undecided(self) -> bool:
        """Whether it ran to its end, and no test showed anything either way."""
        decided = self.concluded(Conclusion.PROVEN) or self.concluded(Conclusion.DISPROVEN)
        return self.has_lead and not (decided or self.unfinished)

    @property
    def result(self) -> Result:
        if self.concluded(Conclusion.PROVEN):
            return Result.FAIL
        return Result.INCOMPLETE if self.unfinished or self.undecided else Result.PASS

    @property
    def reason(self) -> str:
        parts = ", ".join(f"{number} {name}" for name, number in self.counts.items() if number)
        ending = _UNDECIDED if self.undecided else self.unfinished
        if not parts:
            return self.unfinished or f"There was no hypothesis to test. {ending}".strip()
        total = "1 hypothesis" if len(self.hypotheses) == 1 else f"{len(self.hypotheses)} hypotheses"
        return f"{total}: {parts}. {ending}".strip()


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


def _reply(record: Investigation, diffs: Mapping[int, str], limit: int) -> str:
    """At most `limit` bytes. Whole hypotheses are left out, since half a code block is live text."""
    pages = (_page(record, diffs, shown) for shown in range(len(record.hypotheses), -1, -1))
    return first_that_fits(pages, limit) or cut_to(inline(record.result), limit)


def build_handoff(
    record: Investigation, earlier: Handoff | None, commit: str, scope: tuple[str, ...]
) -> Handoff:
    """It passes on the earlier command's findings, less those that were disproven."""
    disproven = {h.fingerprint for h in record.concluded(Conclusion.DISPROVEN)}
    return Handoff(
        tool="debug",
        status="incomplete" if record.result is Result.INCOMPLETE or record.unfinished else "complete",
        commit_hash=commit,
        scope=scope or (earlier.scope if earlier else ()),
        summary={**record.counts},
        findings=tuple(f for f in earlier.findings if f.fingerprint not in disproven) if earlier else (),
        hypotheses=record.hypotheses,
        regressions=earlier.regressions if earlier else (),
        task=record.symptom,
    )


def build_result(record: Investigation, diffs: Mapping[int, str], handoff: Handoff) -> CommandResult:
    # With their own endings, the project's test runner would find them here.
    tests = {
        f"proofs/{number}-{PurePosixPath(h.proof.test_path).name}.txt": h.proof.test_source
        for number, h in enumerate(record.hypotheses, 1)
        if h.proof and h.proof.conclusion is Conclusion.PROVEN
    }
    overview = _page(record, diffs, len(record.hypotheses), whole=True)
    return CommandResult(
        topic=record.symptom or "hypotheses",
        result=record.result,
        reason=record.reason,
        reply=partial(_reply, record, diffs),
        brief=_page(record, diffs, len(record.hypotheses)),
        files={"overview.md": overview, "debug-results.tsv": results(record.hypotheses), **tests},
        handoff=handoff,
        undecided=record.undecided,
    )
