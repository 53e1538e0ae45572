"""Asks the model for hypotheses and experiments, and has the experiments run."""

from collections.abc import Mapping, Sequence

from autoresearch.domain.proofs import Conclusion, Edit, Proof, inconclusive
from autoresearch.errors import UnavailableError
from autoresearch.model.client import Model
from autoresearch.model.errors import setting
from autoresearch.model.prompts import Prefix, Question
from autoresearch.repo.symbols.languages import is_source
from autoresearch.review.context.tools import repository_tools
from autoresearch.review.verify.proof import material
from autoresearch.review.verify.proof.answers import DebugAnswer, Experiment, Idea, TestAudit
from autoresearch.review.verify.proof.hypotheses import Spot, spot_of
from autoresearch.review.verify.proof.material import PROMPTS
from autoresearch.review.verify.proof.rules import Judgement, Seen, conclude
from autoresearch.review.verify.proof.runner import ExperimentRunner
from autoresearch.review.verify.proof.scrutiny import LONGEST_TEST, objection
from autoresearch.review.verify.proof.tripwires import LANGUAGES, can_be_judged
from autoresearch.state.handoff import Hypothesis
from autoresearch.text.redaction import redact_and_clip
from autoresearch.workspace.edits import EditError
from autoresearch.workspace.workspace import Workspace

ATTEMPTS = 3
_OUTPUT_CHARACTERS = 2_000


def _proof(verdict: Judgement, experiment: Experiment, fix: Sequence[Edit]) -> Proof:
    proof = inconclusive(verdict.explanation).but(output=redact_and_clip(verdict.output, _OUTPUT_CHARACTERS))
    if verdict.conclusion is Conclusion.INCONCLUSIVE:
        return proof
    return proof.but(
        conclusion=verdict.conclusion,
        test_path=experiment.test_path,
        test_source=experiment.test_source,
        fix=tuple(fix),
    )


def _normalise(experiment: Experiment) -> Experiment:
    paths = {name: getattr(experiment, name).strip().removeprefix("./") for name in ("path", "test_path")}
    source = experiment.test_source.replace("\r\n", "\n").rstrip() + "\n"
    return experiment.model_copy(update={**paths, "test_source": source})


class Investigator:
    """It raises UnavailableError where the model or the sandbox fails."""

    def __init__(
        self, workspace: Workspace, model: Model, told: Mapping[str, str], scope: tuple[str, ...] = ()
    ) -> None:
        """The checkout is set up first, so that nothing is spent where no test could run."""
        target = workspace.target
        self._workspace, self._model, self._target = workspace, model, target
        _ = workspace.executor
        if not workspace.plan.tests:
            raise UnavailableError("No way to run tests was found.", f"Set {setting('regression.test')}.")
        workspace.checkout.hold(target.head)
        tools, version = repository_tools(target), f"{target.base.oid}..{target.head.oid}"
        system = PROMPTS.render("system.md.j2", longest=LONGEST_TEST)
        self._prefix = Prefix(system, material.context(workspace, told, scope), DebugAnswer, tools, version)
        self._auditor = Prefix(PROMPTS.render("auditor.md.j2"), "", TestAudit, tools, version)
        self._taken: set[str] = set()

    def next_idea(self, earlier: Sequence[Hypothesis]) -> Idea | None:
        text = PROMPTS.render("hypothesise.md.j2", earlier=earlier)
        return self._model.ask(self._prefix, Question(f"hypothesise/{len(earlier)}", text)).idea

    def test(self, hypothesis: Hypothesis) -> Proof:
        cited = spot_of(hypothesis.location, self._target.head)
        if cited and is_source(cited.path) and not can_be_judged(cited.path):
            return inconclusive(f"Only code in {LANGUAGES} can be put to a test.")
        shown = {
            "hypothesis": hypothesis,
            "code": material.code_around(self._target, cited),
            "neighbour": material.neighbour(self._target, cited),
            "taken": sorted(self._taken),
        }
        failed: list[tuple[Experiment, Proof]] = []
        veto = None
        while len(failed) < ATTEMPTS:
            text = PROMPTS.render("experiment.md.j2", failed=failed, **shown)
            answer = self._model.ask(self._prefix, Question(f"experiment/{len(failed)}", text))
            if answer.experiment is None:
                return failed[-1][1] if failed else inconclusive(f"No test was written. {answer.why_not}")
            experiment = _normalise(answer.experiment)
            # The model may not choose the line by which a finding is withdrawn.
            spot = cited or (None if hypothesis.fingerprint else Spot(experiment.path, experiment.line))
            proof = self._attempt(experiment, spot)
            if proof.conclusion is Conclusion.DISPROVEN:
                # A veto stands, or trying again would wear it down.
                veto = veto or self._veto(hypothesis, experiment, spot)
                proof = veto or proof
            if proof.conclusion is not Conclusion.INCONCLUSIVE:
                self._taken.add(proof.test_path)
                return proof
            failed.append((experiment, proof))
        return failed[-1][1]

    def _attempt(self, experiment: Experiment, cited: Spot | None) -> Proof:
        if experiment.test_path in self._taken:
            return inconclusive("Another hypothesis's test has that path.")
        outline = self._target.outline(cited.path if cited else experiment.path)
        if flaw := objection(experiment, {d.name for d in outline.definitions if d.kind != "constant"}):
            return inconclusive(flaw)
        try:
            found = ExperimentRunner(self._workspace, experiment).observe(cited)
        except EditError as error:
            return inconclusive(str(error))
        held = {run.seen for run in found.fixed} == {Seen.PASSED}
        return _proof(conclude(found), experiment, experiment.fix if held else ())

    def _veto(self, hypothesis: Hypothesis, experiment: Experiment, cited: Spot | None) -> Proof | None:
        """The auditor sees the test, and nothing that its author said about it."""
        code = material.code_around(self._target, cited)
        text = PROMPTS.render("audit.md.j2", hypothesis=hypothesis, code=code, test=experiment.test_source)
        audit = self._model.ask(self._auditor, Question("audit", text))
        if audit.uses_predicted_input and audit.would_fail_if_true:
            return None
        return inconclusive(
            f"The test passed, but a second reader found that it misses the point. {audit.explanation}"
        )
