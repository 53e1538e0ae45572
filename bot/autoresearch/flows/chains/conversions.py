"""Turns one command's handoff into the next command's input."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from autoresearch.core.changes import file_of
from autoresearch.core.findings import Category, Label
from autoresearch.core.handoff import Handoff, HandoffFinding, Hypothesis
from autoresearch.core.plaintext import clipped, count, one_line
from autoresearch.core.proofs import Conclusion
from autoresearch.evidence.subject import Subject
from autoresearch.repo.search import lines_with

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


def _scope(paths: Iterable[str], subject: Subject | None) -> str:
    files = [path for path in dict.fromkeys(paths) if subject and path in subject.head.blobs]
    # A name is a pattern here, and a comma would end it.
    return "\n".join("/" + re.sub(r"[,{}]", "?", re.sub(r"[\[\]*?\\]", r"\\\g<0>", path)) for path in files)


def _text(handoff: Handoff) -> str:
    return handoff.converged_candidate.text if handoff.converged_candidate else handoff.outcome


def _named_files(handoff: Handoff, subject: Subject | None) -> str:
    """The files that its findings cite, or else that its text names."""
    located: list[HandoffFinding | Hypothesis] = [*handoff.findings, *handoff.hypotheses]
    names = {name.strip("./") for name in _PATH.findall(f"{handoff.task} {_text(handoff)}")}
    paths = subject.head.blobs if subject else ()
    named = [path for path in paths if any(f"/{path}".endswith(f"/{name}") for name in names)]
    return _scope([file_of(item.location) for item in located] or named[:_MOST_FILES], subject)


def _standing(handoff: Handoff) -> list[Hypothesis]:
    """Those that a run has not disproven and that more than a minority held."""
    doubted = {f.fingerprint for f in handoff.findings if f.consensus is Label.MINORITY and not f.upheld}
    return [
        hypothesis
        for hypothesis in handoff.hypotheses
        if hypothesis.fingerprint not in doubted
        and not (hypothesis.proof and hypothesis.proof.conclusion is Conclusion.DISPROVEN)
    ]


def _to_debug(handoff: Handoff, subject: Subject | None) -> Input | None:
    values = {"scope": _named_files(handoff, subject), "context": clipped(_text(handoff), 500)}
    if hypotheses := _standing(handoff):
        symptom = f"{handoff.tool} suspects {count(len(hypotheses), 'problem')}, not yet tested"
        return Input(values | {"symptom": symptom}, handoff.but(hypotheses=tuple(hypotheses)))
    if handoff.regressions:
        failures = (
            f"{test.id} fails: {clipped(one_line(test.message), 300)}" for test in handoff.regressions[:10]
        )
        return Input({"symptom": "\n".join(failures)}, handoff.but(hypotheses=()))
    if not handoff.task:
        return None
    values |= {"symptom": f"Implementing: {handoff.task}", "hypotheses": "\n".join(handoff.critique_themes)}
    return Input(values, handoff.but(hypotheses=()))


def _dependents(locations: Iterable[str], subject: Subject) -> list[str]:
    found: list[str] = []
    for location in locations:
        path, line = file_of(location), location.rpartition(":")[2]
        around = [
            d for d in subject.outline(path).definitions if line.isdecimal() and d.start <= int(line) <= d.end
        ]
        for definition in around[-1:] if around and len(around[-1].name) > 2 else ():
            users = lines_with(subject.head, definition.name, whole_word=True, limit=200)
            found += [user for user, _ in users if user != path]
    return list(dict.fromkeys(found))[:_MOST_FILES]


def _to_fix(handoff: Handoff, subject: Subject | None) -> Input | None:
    weights = {
        f.fingerprint: f.severity.weight * f.personas_agreed / f.personas_total for f in handoff.findings
    }

    def proven(hypothesis: Hypothesis) -> bool:
        return bool(hypothesis.proof and hypothesis.proof.conclusion is Conclusion.PROVEN)

    # A guess of debug's own that it could not prove is no reason to change code.
    targets = [h for h in _standing(handoff) if proven(h) or h.fingerprint]
    targets.sort(key=lambda h: (not proven(h), -weights.get(h.fingerprint, 0)))
    handed = handoff.but(hypotheses=tuple(targets))
    if targets:
        cascade = _dependents((h.location for h in targets), subject) if subject else []
        return Input({"target": targets[0].hypothesis, "cascade": ", ".join(cascade)}, handed)
    if handoff.regressions:
        return Input({}, handed)
    if not handoff.task or handoff.hypotheses:
        return None
    scope = _named_files(handoff, subject)
    return Input({"target": handoff.task, "scope": scope, "fix-rationale": _text(handoff)}, handed)


def _to_security(handoff: Handoff, subject: Subject | None) -> Input:
    findings = [finding for finding in handoff.findings if finding.type is Category.SECURITY]
    vectors = [f.title for f in findings] or [t for t in handoff.critique_themes if _ABOUT_SECURITY.search(t)]
    scope = _scope((file_of(f.location) for f in findings), subject) or _named_files(handoff, subject)
    focus = f"What {handoff.tool} raised: {'; '.join(vectors)}" if vectors else ""
    return Input({"scope": scope, "focus": focus}, handoff)


def _to_predict(handoff: Handoff, subject: Subject | None) -> Input:
    design = clipped(one_line(_text(handoff)), 300)
    goal = f"Stress-test this design: {design}" if design else ""
    return Input({"scope": _named_files(handoff, subject), "goal": goal}, handoff)


def _digest(handoff: Handoff) -> str:
    problems = [f"- {h.hypothesis} ({h.location}) {h.detail}".strip() for h in _standing(handoff)]
    failures = [f"- {test.id} fails" for test in handoff.regressions]
    return "\n".join(filter(None, [_text(handoff), *problems, *failures]))


def _to_reason(handoff: Handoff, subject: Subject | None) -> Input | None:
    question = handoff.task or f"What should be done about what {handoff.tool} found?"
    found = _digest(handoff)
    return Input({"task": f"{question}\n\n{found}", "domain": handoff.domain}, handoff) if found else None


def _to_plan(handoff: Handoff, subject: Subject | None) -> Input | None:
    goal = handoff.task or next((h.hypothesis for h in _standing(handoff)), "")
    return Input({"goal": goal, "context": _digest(handoff)}, handoff) if goal else None


def _to_loop(handoff: Handoff, subject: Subject | None) -> Input | None:
    keys = ("goal", "scope", "metric", "direction", "verify", "guard")
    values = {key: str(handoff.summary.get(key, "")) for key in keys}
    return Input(values, handoff) if values["verify"] else None


def _to_scenario(handoff: Handoff, subject: Subject | None) -> Input | None:
    values = {
        "scenario": _digest(handoff),
        "context": handoff.task,
        "domain": handoff.domain or "software",
        "focus": next(iter(handoff.critique_themes), ""),
        "depth": "standard",
    }
    return Input(values, handoff) if values["scenario"] else None


def _to_probe(handoff: Handoff, subject: Subject | None) -> Input | None:
    found = _digest(handoff)
    return (
        Input({"topic": handoff.task or found, "context": found * bool(handoff.task)}, handoff)
        if found
        else None
    )


def _to_learn(handoff: Handoff, subject: Subject | None) -> Input:
    themes = "".join(f"\nAn objection that shaped it: {theme}" for theme in handoff.critique_themes)
    context = f"From {handoff.tool}: {handoff.task}\n{_digest(handoff)}{themes}"
    return Input({"mode": "update" if handoff.lineage_path else "", "context": context}, handoff)


def _to_improve(handoff: Handoff, subject: Subject | None) -> Input:
    return Input({"profile": handoff.task or "This project's users", "context": _digest(handoff)}, handoff)


_CONVERSIONS: dict[str, Callable[[Handoff, Subject | None], Input | None]] = {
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


def convert(handoff: Handoff, target: str, subject: Subject | None) -> Input | None:
    """None if it leaves that command nothing to do. regression, ship and evals take no text."""
    found = _CONVERSIONS[target](handoff, subject) if target in _CONVERSIONS else Input({}, handoff)
    return found and Input({key: value for key, value in found.values.items() if value}, found.handoff)
