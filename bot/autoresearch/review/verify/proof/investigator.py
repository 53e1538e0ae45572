"""Asks the model for hypotheses and experiments, and has the experiments run."""

from collections.abc import Mapping, Sequence

from autoresearch.domain.proofs import Conclusion, Edit, Proof, inconclusive
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.errors import UnavailableError
from autoresearch.model.client import Model
from autoresearch.model.errors import setting
from autoresearch.model.prompts import Prefix, Question
from autoresearch.repo.symbols.languages import is_source
from autoresearch.review.context.tools import repository_tools
from autoresearch.review.verify.proof import material
from autoresearch.review.verify.proof.answers import DebugAnswer, Experiment, Idea
from autoresearch.review.verify.proof.cited import CitedCode
from autoresearch.review.verify.proof.example import Example, find_example
from autoresearch.review.verify.proof.material import PROMPTS
from autoresearch.review.verify.proof.rules import Judgement, Seen, conclude
from autoresearch.review.verify.proof.runner import ExperimentRunner
from autoresearch.review.verify.proof.scrutiny import LONGEST_TEST, objection
from autoresearch.review.verify.proof.second_reader import SecondReader
from autoresearch.review.verify.proof.tripwires import LANGUAGES, can_be_judged
from autoresearch.state.handoff import Hypothesis
from autoresearch.text.redaction import redact_and_clip
from autoresearch.workspace.edits import EditError
from autoresearch.workspace.loading import check_tests_load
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
    """It raises UnavailableError where the model, the sandbox or the project's set-up fails."""

    def __init__(
        self, workspace: Workspace, model: Model, told: Mapping[str, str], scope: tuple[str, ...] = ()
    ) -> None:
        target = workspace.target
        self._workspace, self._model, self._target = workspace, model, target
        _ = workspace.executor
        if not workspace.head_plan.tests:
            raise UnavailableError("No way to run tests was found.", f"Set {setting('regression.test')}.")
        self.files = workspace.file_runner
        tools, version = repository_tools(target), f"{target.base.oid}..{target.head.oid}"
        system = PROMPTS.render("system.md.j2", longest=LONGEST_TEST)
        self._prefix = Prefix(system, material.context(workspace, told, scope), DebugAnswer, tools, version)
        self._reader = SecondReader(target, model, tools, version)
        self._taken: dict[str, CitedCode] = {}
        self._tests_load = False

    def next_idea(self, earlier: Sequence[Hypothesis]) -> Idea | None:
        if not earlier:
            self._example(None)
        text = PROMPTS.render("hypothesise.md.j2", earlier=earlier)
        return self._model.ask(self._prefix, Question(f"hypothesise/{len(earlier)}", text)).idea

    def test(self, hypothesis: Hypothesis, cited: CitedCode | None) -> Proof:
        """Where nothing is `cited`, the model names the line. It may not do so for a finding."""
        if cited is None and hypothesis.fingerprint:
            return inconclusive("The code that it cites is no longer there to be run.")
        if cited and is_source(cited.path) and not can_be_judged(cited.path):
            return inconclusive(f"Only code in {LANGUAGES} can be put to a test.")
        if cited and hypothesis.fingerprint and is_test_file(cited.path):
            return inconclusive("It is about a test, and only the project's own code can be put to one.")
        shown = {
            "hypothesis": hypothesis,
            "cited": cited,
            "code": material.code_around(self._target, cited),
            "example": self._example(cited),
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
            code = cited or CitedCode(experiment.path, experiment.line, experiment.line)
            proof = self._attempt(experiment, code)
            # A veto stands, or trying again would wear it down.
            if proof.conclusion is Conclusion.PROVEN:
                if objected := self._reader.veto_proof(hypothesis, code, proof):
                    return objected
            elif proof.conclusion is Conclusion.DISPROVEN:
                veto = veto or self._reader.veto_disproof(hypothesis, code, proof)
                proof = veto or proof
            if proof.conclusion is not Conclusion.INCONCLUSIVE:
                self._taken[proof.test_path] = code
                return proof
            failed.append((experiment, proof))
        return failed[-1][1]

    def code_tested(self, proof: Proof) -> CitedCode | None:
        """The code that a proof or a disproof of ours was shown to bear on."""
        return self._taken.get(proof.test_path)

    def _example(self, cited: CitedCode | None) -> Example | None:
        """It comes before any call, so that nothing is spent where the project cannot be set up."""
        example = find_example(self._target, self.files, cited)
        if not (example and self.files.can_run(example.path, self._target.head.text(example.path))):
            self._workspace.checkout.reset(self._target.head)
        if example and not (example.works or self._tests_load):
            check_tests_load(self._workspace)
        self._tests_load |= bool(example)
        return example

    def _attempt(self, experiment: Experiment, cited: CitedCode) -> Proof:
        if experiment.test_path in self._taken:
            return inconclusive("Another hypothesis's test has that path.")
        outline = self._target.outline(cited.path, cited.side)
        if flaw := objection(experiment, {d.name for d in outline.definitions if d.kind != "constant"}):
            return inconclusive(flaw)
        try:
            found = ExperimentRunner(self._target, self.files, experiment).observe(cited)
        except EditError as error:
            return inconclusive(str(error))
        held = {run.seen for run in found.fixed} == {Seen.PASSED}
        return _proof(conclude(found), experiment, experiment.fix if held else ())
