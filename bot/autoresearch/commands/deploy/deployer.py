"""`ship --deploy`. Only the command line imports this, and only an approved plan's commands run."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from autoresearch.commands.arguments import Arguments
from autoresearch.commands.deploy.plan import (
    SHORT_SHA,
    Deployment,
    DeployMode,
    DeployPlan,
    LogEntry,
    Phase,
    names_commit,
    plan_for,
    setting_of,
    unconfigured,
)
from autoresearch.commands.deploy.report import build_result
from autoresearch.commands.result import CommandResult
from autoresearch.commands.review.local import change_target, review_local
from autoresearch.commands.run_folder import write_report, write_result
from autoresearch.domain.results import Result, Review
from autoresearch.errors import ExplainedError, UsageError
from autoresearch.folders import if_idle
from autoresearch.model.errors import setting
from autoresearch.model.factory import ModelFactory
from autoresearch.progress import say
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.git import Git
from autoresearch.repo.history import required_commit
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.reports.json_report import as_json
from autoresearch.reports.markdown import summary
from autoresearch.review.options import ReviewOptions
from autoresearch.sandbox.commands import Command, Completed, Ending, Limits
from autoresearch.sandbox.executors import Executors, Unconfined
from autoresearch.settings.ship import DeploySettings
from autoresearch.text.plaintext import clip, count
from autoresearch.text.redaction import redact

# Tests never get these, but publishing a release needs them.
_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN")
# A deployment that is ended halfway does harm, so these catch only a runaway.
_LIMITS = Limits(memory_mb=1 << 20, processes=1 << 15)
_ACTING = (Phase.SHIP, Phase.VERIFY)


@dataclass(frozen=True)
class DeployRequest:
    mode: DeployMode
    base: str | None
    approve: str | None
    """The value of `--approve`."""
    with_rollback: bool
    options: ReviewOptions
    arguments: Arguments


@dataclass(frozen=True)
class Operator:
    """The person who runs the command."""

    see_review: Callable[[Review], None]
    see_plan: Callable[[DeployPlan], None]
    confirms: Callable[[DeployPlan], bool]
    """Always false without a terminal."""


def _result_of(done: Completed) -> Result:
    if done.ok:
        return Result.PASS
    return Result.INCOMPLETE if done.ending is Ending.INTERRUPTED else Result.FAIL


@dataclass
class Deployer:
    git: Git
    request: DeployRequest
    operator: Operator
    models: ModelFactory
    executors: Executors
    cache: Path
    parent: Path
    """Where the run folder goes."""
    folder: Path | None = None
    review: Review | None = None
    _started: datetime = field(default_factory=lambda: datetime.now().astimezone())
    _settings: DeploySettings = field(default_factory=DeploySettings)
    _phase: Phase = Phase.IDENTIFY
    _state: Deployment = field(init=False)

    def run(self) -> CommandResult:
        self._state = Deployment(self.request.mode)
        try:
            result, reason = self._phases()
        except ExplainedError as error:
            acted = any(entry.phase is Phase.SHIP for entry in self._state.entries)
            self._log(LogEntry(self._phase, Result.INCOMPLETE, error.problem))
            result = Result.INCOMPLETE
            reason = f"{error} Check the deployment by hand." if acted else str(error)
        self._state = replace(self._state, result=result, reason=reason)
        return self._log(
            LogEntry(Phase.LOG, Result.PASS, f"Ended at {datetime.now().astimezone():%F %T %z}.")
        )

    def _write(self, state: Deployment) -> CommandResult:
        """Again at every step, so that even a killed run leaves its log."""
        review = self.review
        reports = {"checklist.md": summary(review), "review.json": as_json(review)} if review else {}
        result = build_result(state, self._started, reports)
        if self.folder is None:
            self.folder = write_result(self.parent, result)
            return result
        # A command such as `git clean -x` may have removed it.
        self.folder.mkdir(parents=True, exist_ok=True)
        files = {".gitignore": "*\n", **result.files, "handoff.json": result.handoff.text}
        for name, text in files.items():
            write_report(self.folder / name, text)
        return result

    def _log(self, entry: LogEntry) -> CommandResult:
        self._state = replace(self._state, entries=(*self._state.entries, entry))
        return self._write(self._state)

    def _require_unmoved(self) -> None:
        if self.git.commit("HEAD") != self._state.commit:
            raise UsageError(
                f"HEAD has moved from {self._state.commit[:SHORT_SHA]}.", "Nothing more was run. Start again."
            )

    def _require_clean(self, *, untracked: bool) -> None:
        flags = (f"--untracked-files={'normal' if untracked else 'no'}", "--ignore-submodules=none")
        if lines := self.git.text("--no-optional-locks", "status", "--porcelain", *flags):
            paths = ", ".join(line.split(maxsplit=1)[-1] for line in lines.split("\n"))
            raise UsageError(
                f"The work tree differs from the commit: {clip(paths, 200)}.",
                "Commit or remove the changes.",
            )

    def _identify(self) -> None:
        request, commit = self.request, required_commit(self.git, "HEAD")
        self._state = replace(self._state, commit=commit)
        self._require_clean(untracked=True)
        if request.approve is not None and not names_commit(request.approve, commit):
            raise UsageError(
                f"`--approve` does not name the commit that is checked out, {commit[:SHORT_SHA]}.",
                f"It takes at least {SHORT_SHA} digits of the hash, and no branch or tag.",
            )
        # From the commit itself, so that naming the commit names the commands too.
        self._settings = read_settings(Tree(self.git, commit)).ship.deploy
        if missing := unconfigured(request.mode, self._settings, with_rollback=request.with_rollback):
            name = setting(f"ship.deploy.{setting_of(missing)}")
            raise UsageError(f"There is no {missing} command.", f"Set {name}, and commit it.")
        title = self.git.text("log", "-1", "--no-show-signature", "--format=%s", commit, "--")
        self._log(LogEntry(Phase.IDENTIFY, Result.PASS, f"{commit} {clip(redact(title), 100)}"))

    def _inventory(self) -> ReviewTarget:
        self._phase = Phase.INVENTORY
        target = change_target(self.git, self.request.base, self._state.commit, self.cache)
        change = target.change
        if not change.files:
            raise UsageError(
                "Nothing differs from the base, so the checklist would look at nothing.",
                "Name what is deployed now with `--base`, such as the last release's tag.",
            )
        commits = int(self.git.text("rev-list", "--count", f"{change.base}..{change.head}", "--"))
        size = f"{count(commits, 'commit')} and {count(len(change.files), 'file')}"
        detail = f"{size} since {change.base[:SHORT_SHA]}."
        if target.settings.ship.deploy != self._settings:
            detail += " The commands in `ship.deploy` are among the changes."
        say(detail)
        self._log(LogEntry(Phase.INVENTORY, Result.PASS, detail))
        return self.request.arguments.apply(target)

    def _checklist(self, target: ReviewTarget) -> Result:
        self._phase = Phase.CHECKLIST
        base, options = self.request.base, self.request.options
        self.review = review_local(
            target, base, "HEAD", options, self.models, self.executors, self.cache
        ).review
        self.operator.see_review(self.review)
        self._require_unmoved()
        # The verdict, since `on_incomplete: pass` can make the exit status 0.
        verdict = self.review.verdict
        gates = ", ".join(f"{name} {gate.result}" for name, gate in self.review.gates.items())
        self._log(LogEntry(Phase.CHECKLIST, verdict, f"{self.review.gates['ship'].reason} ({gates})"))
        return verdict

    def _approved(self, plan: DeployPlan, *, by_flag: bool) -> bool:
        self._phase = Phase.APPROVAL
        self.operator.see_plan(plan)
        approved = not self.executors.interrupt.is_set() and (by_flag or self.operator.confirms(plan))
        how = "Approved with `--approve`" if by_flag else "Approved at the terminal"
        result = Result.PASS if approved else Result.INCOMPLETE
        self._log(LogEntry(Phase.APPROVAL, result, f"{how if approved else 'Not approved'}: {plan.phrase}."))
        return approved

    def _execute(self, phase: Phase, script: str) -> Result:
        self._phase, executors, root = phase, self.executors, self.git.folder
        self._require_unmoved()
        # What is built may be untracked, and shipping may itself change files.
        if phase is not Phase.ROLLBACK and self._state.outcome(Phase.SHIP) != Result.PASS:
            self._require_clean(untracked=False)
        running = LogEntry(phase, Result.INCOMPLETE, f"`{script}` was started.")
        self._write(replace(self._state, entries=(*self._state.entries, running)))
        say(redact(f"{phase.capitalize()}: {script}"))
        env = {name: executors.env[name] for name in _TOKENS if name in executors.env}
        limits = replace(_LIMITS, seconds=self._settings.timeout_minutes * 60)
        done = Unconfined(executors.env, executors.interrupt).run(
            Command(script, root, root, limits, env | {"AUTORESEARCH_COMMIT": self._state.commit})
        )
        result = _result_of(done)
        self._log(LogEntry(phase, result, f"`{script}` {done.how}.", done.stdout + done.stderr))
        return result

    def _carry_out(self, plan: DeployPlan) -> Result:
        """Stops at the first command that does not succeed."""
        results = (self._execute(phase, script) for phase, script in plan.commands)
        return next((result for result in results if result is not Result.PASS), Result.PASS)

    def _offer_rollback(self, plan: DeployPlan) -> str:
        rollback = plan_for(DeployMode.ROLLBACK, plan.commit, self._settings)
        if not rollback.commands:
            return "No rollback is configured: check the deployment by hand."
        if self.executors.interrupt.is_set() or not (
            plan.fallback or self._approved(rollback, by_flag=False)
        ):
            return (
                f"To roll back: `autoresearch ship --deploy --rollback --approve {plan.commit[:SHORT_SHA]}`."
            )
        if self._carry_out(rollback) is Result.PASS:
            return "It was rolled back."
        return "The rollback did not succeed either: check the deployment by hand."

    def _act(self, plan: DeployPlan) -> tuple[Result, str]:
        if not self._approved(plan, by_flag=self.request.approve is not None):
            remedy = f"Confirm it at a terminal, or add `--approve {plan.commit[:SHORT_SHA]}`."
            return Result.INCOMPLETE, f"Not approved, so none of its commands was run. {remedy}"
        self._require_clean(untracked=True)
        result = self._carry_out(plan)
        if result is not Result.PASS:
            ending = f"The {self._phase} phase {'failed' if result is Result.FAIL else 'was interrupted'}."
            if self._phase in _ACTING:
                return result, f"{ending} {self._offer_rollback(plan)}"
            if plan.mode is DeployMode.ROLLBACK:
                return result, f"{ending} Check the deployment by hand."
            return result, f"{ending} Nothing was shipped."
        shipped = (
            "Shipped and verified." if self._settings.verify else "Shipped. No verify command is configured."
        )
        others = {
            DeployMode.DRY_RUN: "The dry run passed. Nothing was shipped.",
            DeployMode.ROLLBACK: "Rolled back.",
        }
        return result, others.get(plan.mode, shipped)

    def _phases(self) -> tuple[Result, str]:
        mode = self.request.mode
        self._identify()
        if (
            mode is not DeployMode.ROLLBACK
            and (verdict := self._checklist(self._inventory())) is not Result.PASS
        ):
            return verdict, "The checklist did not pass, so none of the deployment's commands was run."
        if mode is DeployMode.CHECKLIST:
            return Result.PASS, "The checklist passed. Nothing was shipped."
        plan = plan_for(mode, self._state.commit, self._settings, with_rollback=self.request.with_rollback)
        with if_idle(self.git.common_folder) as alone:
            if not alone:
                raise UsageError(
                    "Another deployment is under way from this clone, so nothing was run.",
                    "Wait for it to end, or stop it, and start again.",
                )
            return self._act(plan)
