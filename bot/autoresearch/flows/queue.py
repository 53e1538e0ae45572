"""A pull request's turn in the merge queue: its verdicts are carried, and only the scanners run again."""

from dataclasses import replace

from autoresearch.core.family import MODEL_GATES
from autoresearch.core.results import GateResult, Result
from autoresearch.evidence.subject import Subject
from autoresearch.flows.policy import model_waiver
from autoresearch.flows.pull_request import Published, with_advisories
from autoresearch.flows.review import run_gates, with_ship
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.github.api import Api
from autoresearch.github.conversation import read_conversation
from autoresearch.github.publish import write_checks
from autoresearch.github.pulls import Pull
from autoresearch.github.recall import recall

_UNREVIEWED = GateResult(
    Result.INCOMPLETE,
    "The pull request holds no finished review of its head. Run its checks again, then queue it.",
)


def review_queued(api: Api, pull: Pull, subject: Subject, runtime: Runtime, options: Options) -> Published:
    """`subject` is the queue's commit against its parent. Nothing is posted on the pull request."""
    conversation = read_conversation(api, pull.address)
    state, waiver = recall(conversation), model_waiver(pull, subject)
    # The group's patches can differ from the head's in their context, and no model is here to ask again.
    findings = (
        f.but(watched={path: subject.change.patch_id(path) for path in f.watched}) for f in state.findings
    )
    override = state.override_of(conversation.head)
    state = state.but(findings=tuple(findings), override=override and override.but(head=pull.head))
    keyless = replace(
        with_advisories(options, api, pull), model_off=waiver or "Carried from the pull request."
    )
    outcome = run_gates(subject, state, runtime, keyless, Standing(posts=True))
    carried = state.verdicts.gates if state.verdicts and state.verdicts.head == conversation.head else {}
    gates = dict(outcome.review.gates)
    needs_model = not waiver and any(not file.skipped for file in subject.change.files)
    for name in MODEL_GATES if needs_model else ():
        if name in gates and gates[name].result in (Result.PASS, Result.SKIPPED):
            earlier = carried.get(name, _UNREVIEWED)
            gates[name] = replace(earlier, reason=f"{earlier.reason} (From {conversation.head[:7]}.)")
    outcome = replace(outcome, review=replace(outcome.review, gates=gates))
    if gates.pop("ship", None) and outcome.state.verdicts:
        outcome = with_ship(subject, outcome, outcome.state.verdicts.but(gates=gates))
    return Published.of(outcome, write_checks(api, pull, outcome.review))
