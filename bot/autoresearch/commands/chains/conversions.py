"""Turns one command's handoff into the next command's input."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from autoresearch.domain.findings import Category, Label
from autoresearch.domain.places import file_of
from autoresearch.domain.proofs import Conclusion
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.search import lines_with
from autoresearch.repo.target import ReviewTarget
from autoresearch.settings.severity import Severity
from autoresearch.state.handoff import Handoff, HandoffFinding, Hypothesis
from autoresearch.text.plaintext import clip, count, one_line

_PATH = re.compile(r"(?<![\w./-])[\w./-]+\.\w+")
_ABOUT_SECURITY = re.compile(
    r"secur|auth|token|secret|password|credential|inject|privacy|permission|threat|attack|leak|encrypt|personal",
    re.IGNORECASE,
)
_MOST_FILES = 30


@dataclass(frozen=True)
class Input:
    values: dict[str, str]
    """By the next command's keys. Those that it does not have are dropped."""
    handoff: Handoff | None = None


def _scope(paths: Iterable[str], target: ReviewTarget | None) -> str:
    files = [path for path in dict.fromkeys(paths) if target and path in target.head.blobs]
    # A name is a pattern here, and a comma would end it.
    return "\n".join("/" + re.sub(r"[,{}]", "?", re.sub(r"[\[\]*?\\]", r"\\\g<0>", path)) for path in files)


def _text(handoff: Handoff) -> str:
    return handoff.converged_candidate.text if handoff.converged_candidate else handoff.outcome


def _named_files(handoff: Handoff, target: ReviewTarget | None) -> str:
    """The files that its findings cite, or else that its text names."""
    located: list[HandoffFinding | Hypothesis] = [*handoff.findings, *handoff.hypotheses]
    names = {name.strip("./") for name in _PATH.findall(f"{handoff.task} {_text(handoff)}")}
    paths = target.head.blobs if target else ()
    named = [path for path in paths if any(f"/{path}".endswith(f"/{name}") for name in names)]
    return _scope([file_of(item.location) for item in located] or named[:_MOST_FILES], target)


def _open_hypotheses(handoff: Handoff) -> list[Hypothesis]:
    """Those that a run has not disproven and that more than a minority held."""
    doubted = {f.fingerprint for f in handoff.findings if f.consensus is Label.MINORITY and not f.upheld}
    return [
        hypothesis
        for hypothesis in handoff.hypotheses
        if hypothesis.fingerprint not in doubted
        and not (hypothesis.proof and hypothesis.proof.conclusion is Conclusion.DISPROVEN)
    ]


def _to_debug(handoff: Handoff, target: ReviewTarget | None) -> Input | None:
    values = {"scope": _named_files(handoff, target), "context": clip(_text(handoff), 500)}
    if hypotheses := _open_hypotheses(handoff):
        symptom = f"{handoff.tool} suspects {count(len(hypotheses), 'problem')}, not yet tested"
        return Input(values | {"symptom": symptom}, handoff.but(hypotheses=tuple(hypotheses)))
    if handoff.regressions:
        failures = (
            f"{test.id} fails: {clip(one_line(test.message), 300)}" for test in handoff.regressions[:10]
        )
        return Input({"symptom": "\n".join(failures)}, handoff.but(hypotheses=()))
    if not handoff.task:
        return None
    values |= {"symptom": f"Implementing: {handoff.task}", "hypotheses": "\n".join(handoff.critique_themes)}
    return Input(values, handoff.but(hypotheses=()))


def _dependents(locations: Iterable[str], target: ReviewTarget) -> list[str]:
    found: list[str] = []
    for location in locations:
        path, line = file_of(location), location.rpartition(":")[2]
        around = [
            d for d in target.outline(path).definitions if line.isdecimal() and d.start <= int(line) <= d.end
        ]
        for definition in around[-1:] if around and len(around[-1].name) > 2 else ():
            users = lines_with(target.head, definition.name, whole_word=True, limit=200)
            found += [user for user, _ in users if user != path]
    return list(dict.fromkeys(found))[:_MOST_FILES]


def _to_fix(handoff: Handoff, target: ReviewTarget | None) -> Input | None:
    weights = {
        f.fingerprint: f.severity.weight * f.personas_agreed / f.personas_total for f in handoff.findings
    }

    def proven(hypothesis: Hypothesis) -> bool:
        return bool(hypothesis.proof and hypothesis.proof.conclusion is Conclusion.PROVEN)

    # A guess of debug's own that it could not prove is no reason to change code.
    targets = [h for h in _open_hypotheses(handoff) if proven(h) or h.fingerprint]
    # fix may not edit tests, and a LOW remark on one must not keep it from finishing.
    remarks = {
        f.fingerprint
        for f in handoff.findings
        if f.severity is Severity.LOW and is_test_file(file_of(f.location))
    }
    targets = [h for h in targets if h.fingerprint not in remarks]
    targets.sort(key=lambda h: (not proven(h), -weights.get(h.fingerprint, 0)))
    handed = handoff.but(hypotheses=tuple(targets))
    if targets:
        cascade = _dependents((h.location for h in targets), target) if target else []
        return Input({"target": targets[0].hypothesis, "cascade": ", ".join(cascade)}, handed)
    if handoff.regressions:
        return Input({}, handed)
    if not handoff.task or handoff.hypotheses:
        return None
    scope = _named_files(handoff, target)
    return Input({"target": handoff.task, "scope": scope, "fix-rationale": _text(handoff)}, handed)


def _to_security(handoff: Handoff, target: ReviewTarget | None) -> Input:
    findings = [finding for finding in handoff.findings if finding.type is Category.SECURITY]
    vectors = [f.title for f in findings] or [t for t in handoff.critique_themes if _ABOUT_SECURITY.search(t)]
    scope = _scope((file_of(f.location) for f in findings), target) or _named_files(handoff, target)
    focus = f"What {handoff.tool} raised: {'; '.join(vectors)}" if vectors else ""
    return Input({"scope": scope, "focus": focus}, handoff)


def _to_predict(handoff: Handoff, target: ReviewTarget | None) -> Input:
    design = clip(one_line(_text(handoff)), 300)
    goal = f"Stress-test this design: {design}" if design else ""
    return Input({"scope": _named_files(handoff, target), "goal": goal}, handoff)


def _digest(handoff: Handoff) -> str:
    problems = [f"- {h.hypothesis} ({h.location}) {h.detail}".strip() for h in _open_hypotheses(handoff)]
    failures = [f"- {test.id} fails" for test in handoff.regressions]
    return "\n".join(filter(None, [_text(handoff), *problems, *failures]))


def _to_reason(handoff: Handoff, target: ReviewTarget | None) -> Input | None:
    question = handoff.task or f"What should be done about what {handoff.tool} found?"
    found = _digest(handoff)
    return Input({"task": f"{question}\n\n{found}", "domain": handoff.domain}, handoff) if found else None


def _to_plan(handoff: Handoff, target: ReviewTarget | None) -> Input | None:
    goal = handoff.task or next((h.hypothesis for h in _open_hypotheses(handoff)), "")
    return Input({"goal": goal, "context": _digest(handoff)}, handoff) if goal else None


def _to_loop(handoff: Handoff, target: ReviewTarget | None) -> Input | None:
    keys = ("goal", "scope", "metric", "direction", "verify", "guard")
    values = {key: str(handoff.summary.get(key, "")) for key in keys}
    return Input(values, handoff) if values["verify"] else None


def _to_scenario(handoff: Handoff, target: ReviewTarget | None) -> Input | None:
    values = {
        "scenario": _digest(handoff),
        "context": handoff.task,
        "domain": handoff.domain or "software",
        "focus": next(iter(handoff.critique_themes), ""),
        "depth": "standard",
    }
    return Input(values, handoff) if values["scenario"] else None


def _to_probe(handoff: Handoff, target: ReviewTarget | None) -> Input | None:
    found = _digest(handoff)
    values = {"topic": handoff.task, "context": found} if handoff.task else {"topic": found}
    return Input(values, handoff) if found else None


def _to_learn(handoff: Handoff, target: ReviewTarget | None) -> Input:
    themes = "".join(f"\nAn objection that shaped it: {theme}" for theme in handoff.critique_themes)
    context = f"From {handoff.tool}: {handoff.task}\n{_digest(handoff)}{themes}"
    return Input({"mode": "update" if handoff.lineage_path else "", "context": context}, handoff)


def _to_improve(handoff: Handoff, target: ReviewTarget | None) -> Input:
    return Input({"profile": handoff.task or "This project's users", "context": _digest(handoff)}, handoff)


_CONVERSIONS: dict[str, Callable[[Handoff, ReviewTarget | None], Input | None]] = {
    "debug": _to_debug,
    "fix": _to_fix,
    "security": _to_security,
    "predict": _to_predict,
    "reason": _to_reason,
    "plan": _to_plan,
    "loop": _to_loop,
    "scenario": _to_scenario,
    "probe": _to_probe,
    "learn": _to_learn,
    "improve": _to_improve,
}


def convert(handoff: Handoff, command: str, target: ReviewTarget | None) -> Input | None:
    """None if it leaves that command nothing to do. regression, ship and evals take no text."""
    found = _CONVERSIONS[command](handoff, target) if command in _CONVERSIONS else Input({}, handoff)
    return found and Input({key: value for key, value in found.values.items() if value}, found.handoff)
