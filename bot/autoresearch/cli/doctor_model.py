"""The doctor's check of the model: a short conversation with each schema and tool that a review sends."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from autoresearch.cli.checkup import Checkup, broken, ok, warning
from autoresearch.model.access import Access
from autoresearch.model.client import Model
from autoresearch.model.errors import Cause, ModelError, setting
from autoresearch.model.names import fallback_of
from autoresearch.model.prompts import Prefix, Question
from autoresearch.review.answers import ReviewAnswer
from autoresearch.review.context.tools import trial_tools
from autoresearch.review.verify.proof.answers import DebugAnswer, TestAudit
from autoresearch.settings.model import ModelSettings
from autoresearch.settings.schema import Settings

_TRIAL_TOKENS = 1024
_TRIAL_MINUTES = 1
_ANSWER = "give the shortest answer that fits the schema, with lists and text left empty."
# One tool call, so that a turn is sent back as it is in a review.
_WITH_A_TOOL = Question[Any]("doctor", f"This is a connection test. Call `search` once, then {_ANSWER}")
_AT_ONCE = replace(_WITH_A_TOOL, text=f"This is a connection test. Call no tool, and {_ANSWER}")


def _try(settings: Settings, tried: ModelSettings, access: Access, is_fallback: bool) -> Checkup:
    small = tried.but(max_output_tokens=_TRIAL_TOKENS, deadline_minutes=_TRIAL_MINUTES, fallback="off")
    model = Model(small, access, cap=settings.max_cost, is_fallback=is_fallback)
    if model.halted:
        return warning(f"{tried.name} was not tried, as there is no key.")
    trials: dict[str, type[BaseModel]] = {"a review": ReviewAnswer}
    if settings.prove:
        trials |= {"a proof": DebugAnswer, "a proof's audit": TestAudit}
    ignores_tools = False
    for purpose, answer in trials.items():
        question = _WITH_A_TOOL if answer is ReviewAnswer and tried.tool_turns else _AT_ONCE
        try:
            _, trail = model.consult(Prefix("", "", answer, trial_tools()), question)
            ignores_tools |= question is _WITH_A_TOOL and not trail.calls
        except ModelError as error:
            # An answer that outgrows the trial's small room was still accepted and begun.
            if error.cause is not Cause.CUT_OFF:
                return _failure(error, tried.name, purpose, model.usage.cost_usd, is_fallback)
    answered = f"{tried.name} answered, for ${model.usage.cost_usd:.4f},"
    if ignores_tools:
        return warning(
            f"{answered} but did not call the tool that it was asked to.",
            "Check that any gateway passes on `tools`.",
        )
    found = f"{answered} with a review's schemas and tools."
    return warning(found, model.price_note) if model.price_note else ok(found)


def _failure(error: ModelError, name: str, purpose: str, cost: float, is_fallback: bool) -> Checkup:
    problem, remedy = error.problem, error.remedy
    if error.cause is Cause.DEADLINE:
        problem, remedy = f"{name} did not answer a short question within a minute.", "Run it again."
    if error.cause in (Cause.REJECTED, Cause.BAD_ANSWER, Cause.REFUSAL):
        problem = f"{name} does not work with the schema and tools of {purpose}. {problem}"
    if error.cause in (Cause.BAD_ANSWER, Cause.REFUSAL):
        key = setting("model.fallback" if is_fallback else "model.name")
        remedy = f"Change {key}, or check that any gateway passes on `output_config` and `tools`."
    return broken(f"{problem} The test cost ${cost:.4f}." if cost else problem, remedy)


def check_model(settings: Settings, access: Access) -> Checkup:
    return _try(settings, settings.model, access, is_fallback=False)


def check_fallback(settings: Settings, access: Access) -> Checkup:
    """Reviews work without one until the first refusal, so only one that was named must work."""
    named = settings.model.fallback != "auto"
    if not (fallback := fallback_of(settings.model)):
        none = "There is none, so a refusal leaves a review INCOMPLETE."
        return (
            ok(none) if named else warning(none, f"Set {setting('model.fallback')} to a model, or to `off`.")
        )
    checkup = _try(settings, fallback, access, is_fallback=True)
    return warning(checkup.found, checkup.remedy) if checkup.remedy and not named else checkup
