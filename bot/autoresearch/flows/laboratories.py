"""Opens a laboratory, with the regression gate as its guard."""

from dataclasses import replace
from functools import partial

from autoresearch.commands.regression.gate import measure_stability
from autoresearch.core.changes import Change
from autoresearch.core.stability import StabilityReport
from autoresearch.evidence.subject import Subject
from autoresearch.flows.executors import executor_for
from autoresearch.flows.runtime import Runtime
from autoresearch.lab.laboratory import Laboratory
from autoresearch.repo.changes import read_files
from autoresearch.repo.commits import commit_of
from autoresearch.repo.tree import Tree


def _compare(lab: Laboratory, before: Tree, after: Tree) -> StabilityReport:
    subject = lab.subject
    base = commit_of(before, subject.change.head)
    files = read_files(before, after, subject.rules, subject.settings.paths, ())
    change = Change(base, commit_of(after, base), files)
    plan = replace(lab.plan, settings=lab.plan.settings.but(bisect=False), detected="")
    return measure_stability(plan, change, before, after, lab.executor, lab.env, None, lambda _: None)


def laboratory(subject: Subject, runtime: Runtime) -> Laboratory:
    executor = partial(executor_for, runtime, sandbox=not runtime.unconfined)
    return Laboratory(subject, executor, runtime.env, runtime.progress, _compare)
