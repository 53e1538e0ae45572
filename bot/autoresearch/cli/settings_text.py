"""The settings that `init` writes. They must never run less than detection would, unnoticed."""

import re
import textwrap
from collections.abc import Sequence

from autoresearch.cli.job_steps import to_yaml
from autoresearch.cli.trial_run import TriedSuite
from autoresearch.ecosystems.command_line import in_folder, in_subshell
from autoresearch.ecosystems.interface import SuiteCommands
from autoresearch.ecosystems.scripts import ScriptCall, calls_in
from autoresearch.ecosystems.services import migration_steps, needed_services
from autoresearch.repo.paths import relative_path
from autoresearch.text.plaintext import one_line

_HEADER = """\
# Settings for Autoresearch. Every key is optional.
# They are read from the base branch, so a pull request's edits to them apply once merged.
"""
_EXAMPLE = {"setup": "pip install -e . pytest", "test": "python -m pytest --junitxml={report}"}
_LEFT_TO_DETECTION = """\
# The commands are detected on each run, and so follow the versions of packages in your own files.
# To edit them, uncomment these lines, and keep their packages up to date.
"""
_PINNED_PACKAGE = re.compile(r"[\w.,\[\]-]++ *+[<>=~!]=?\d")


def _migrations(suite: SuiteCommands) -> list[str]:
    return list(migration_steps(suite.job)) if suite.job and needed_services(suite.job) else []


def _entry(suite: SuiteCommands) -> dict[str, str]:
    setup, migrations = suite.setup, _migrations(suite)
    if suite.setup_folder not in ("", suite.folder):
        above = relative_path(suite.setup_folder, suite.folder)
        setup = (in_subshell if migrations else in_folder)(above, setup)
    entry = {
        "folder": suite.folder,
        "setup": "\n".join(filter(None, [setup, *migrations])),
        "test": suite.test,
    }
    return {key: value for key, value in entry.items() if value not in ("", ".")}


def _is_left_to_detection(tried: Sequence[TriedSuite]) -> bool:
    """Written down, the versions that a set-up copies from a manifest would hide each later upgrade."""
    start = ScriptCall((), ".", {})
    calls = (call for each in tried for call in calls_in(each.suite.setup, start, lambda _: ""))
    copies = any(_PINNED_PACKAGE.match(word) for call in calls if "pip" in call.words for word in call.words)
    return copies and not any(_migrations(each.suite) for each in tried)


def is_only_a_comment(suite: TriedSuite, tried: Sequence[TriedSuite]) -> bool:
    """One that failed, unless a working one beside it would keep the gate from missing its tests."""
    own = suite.suite
    return suite.failed and not any(
        not other.failed
        and (not own.language or (other.suite.folder, other.suite.language) == (own.folder, own.language))
        for other in tried
    )


def _commented(text: str) -> str:
    return textwrap.indent(text, "# ")


def _tried_entry(suite: TriedSuite, tried: Sequence[TriedSuite]) -> str:
    """Without the cause of a failure, which may name this machine's paths."""
    text = to_yaml([_entry(suite.suite)])
    remark = f"# Detected for {one_line(suite.name)}{', and failed when it was tried' * suite.failed}.\n"
    return remark + (_commented(text) if is_only_a_comment(suite, tried) else text)


def _proposed_entry(suite: SuiteCommands) -> str:
    remark = f"# Not tried: {suite.runner} needs your application to be running.\n"
    return remark + _commented(to_yaml([_entry(suite)]))


def prove_text(*, wanted: bool) -> str:
    """To follow the rest."""
    remark = "# Puts the top findings to a test in the sandbox, and posts the test with a tested fix.\n"
    return f"\n{remark}{'' if wanted else '# '}prove: true\n"


def settings_text(tried: Sequence[TriedSuite], proposed: Sequence[SuiteCommands]) -> str:
    """With `suites`, unlike `test`, the gate names the tests that nothing runs. With none, it detects."""
    if not (tried or proposed):
        example = _commented(to_yaml({"regression": _EXAMPLE}))
        return f"{_HEADER}\n# No tests were detected. For example:\n{example}"
    listing = "".join([*(_tried_entry(each, tried) for each in tried), *map(_proposed_entry, proposed)])
    section = f"regression:\n  suites:\n{textwrap.indent(listing, '    ')}"
    if _is_left_to_detection(tried):
        section = _LEFT_TO_DETECTION + _commented(section)
    return f"{_HEADER}\n{section}"
