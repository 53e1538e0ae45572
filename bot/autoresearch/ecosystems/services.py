"""Finds the databases and other services that a workflow's job starts for its tests."""

import posixpath
import re
import textwrap
from collections.abc import Iterable, Iterator

from autoresearch.ecosystems.command_line import quote
from autoresearch.ecosystems.project import TestJob
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.ecosystems.workflows import WorkflowJob

_STARTS = re.compile(
    r"(?:sudo )?(?:docker[ -]compose\b.*? up\b(?P<composed>.*+)"
    r"|(?:systemctl start|service(?= \S+ start)) (?P<unit>\S++)"
    r"|docker run\b(?=.* (?:-d|--detach)\b))"
)
_SERVER = re.compile(r"postgres|mysql|mariadb|redis|mongo|elasticsearch|rabbitmq|memcached")
_MIGRATES = re.compile(
    r"\balembic upgrade|\b(?:prisma|knex|sequelize|diesel|sqlx) (?:db[: ])?(?:migrat|push)"
    r"|\bdb:(?:migrate|schema|prepare|setup)|\bflask db upgrade"
)
# The checkout's own environment is active, and these would make another.
_RUN_IN_ENVIRONMENT = re.compile(r"(?m)^(?:uv|poetry|pdm) run (?!-)")


def started_by(call: ScriptCall) -> list[str]:
    if not (found := _STARTS.match(text := " ".join(call.words))):
        return []
    named = re.findall(r"(?<!\S)[a-z][\w.-]*+", found["composed"] or found["unit"] or "")
    return named or _SERVER.findall(text)[:1] or ["containers"]


def services_of(job: WorkflowJob, calls: Iterable[ScriptCall]) -> list[str]:
    """By their images' names, or else by what the job calls them."""
    images = [
        str(each.get("image", name) if isinstance(each, dict) else each)
        for name, each in job.services.items()
    ]
    by_actions = [name for step in job.steps for name in _SERVER.findall(step.uses)[:1]]
    return list(
        dict.fromkeys(
            [*filter(None, images), *by_actions, *(name for call in calls for name in started_by(call))]
        )
    )


def needed_services(found: TestJob | None) -> list[str]:
    if not found:
        return []
    steps = found.steps_before
    calls = (call for call in found.before if call.step in steps or call.step == found.test.step)
    return services_of(found.job.but(steps=list(steps.values())), calls)


def migration_steps(found: TestJob) -> Iterator[str]:
    """The job's steps that prepare its database before the tests, in their folder.

    They are for CI alone. On a developer's machine they could empty or alter the database in daily use.
    """
    migrating = {call.step for call in found.before if _MIGRATES.search(" ".join(call.words))}
    for place, step in found.steps_before.items():
        if (
            place in migrating
            and "${{" not in step.run
            and posixpath.normpath(step.folder) == found.test.folder
        ):
            variables = (
                f"export {name}={quote(value)}"
                for name, value in step.env.items()
                if name.isidentifier() and "${{" not in value
            )
            script = "\n".join([*variables, _RUN_IN_ENVIRONMENT.sub("", step.run.strip())])
            # Indenting would change a here-document or a quoted text.
            indent = "" if re.search(r"""<<|['"]""", script) else "  "
            yield f'if [ -n "${{CI:-}}" ]; then\n{textwrap.indent(script, indent)}\nfi'
