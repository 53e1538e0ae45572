"""What a change does to its CI files. This is the evidence that a leg came or went on purpose."""

import re
from collections import Counter
from functools import cached_property

from autoresearch.regression.edits import TestEdits
from autoresearch.regression.reports.legs import words_in
from autoresearch.repo.manifests import is_workflow

_OTHER_CI = re.compile(
    r"(?:^|/)(?:\.gitlab-ci\.yml|\.travis\.yml|(?:azure|bitbucket)-pipelines\.yml|Jenkinsfile|tox\.ini|noxfile\.py)$"
    r"|^\.(?:circleci|buildkite|gitlab)/"
)
# Neither a comment nor the version of an action says which jobs run.
_BESIDE_THE_POINT = re.compile(r"(?:^|\s)#.*|\buses: *\S+@\S+", re.MULTILINE)


def is_ci_file(path: str) -> bool:
    return bool(is_workflow(path) or _OTHER_CI.search(path))


class CiEdits:
    def __init__(self, edits: TestEdits) -> None:
        self._edits = edits

    @cached_property
    def _words(self) -> set[str]:
        """Those that it puts in or takes out."""
        edits = self._edits
        paths = list(filter(is_ci_file, edits.edited | edits.added))
        before, after = (
            Counter(
                word
                for path in paths
                for line in _BESIDE_THE_POINT.sub("", side.tree.text(path)).split("\n")
                for word in words_in(line)
            )
            for side in (edits.base, edits.head)
        )
        return {*(before - after), *(after - before)}

    def __bool__(self) -> bool:
        return bool(self._words)

    def mention(self, shard: str, others: list[set[str]]) -> bool:
        """Whether they name it, by more than a shard's number or what all the `others` are called too."""
        own = words_in(shard) - (set.intersection(*others) if others else set())
        spellings = {spelling for word in own for spelling in (word, re.sub(r"^\D+|\.", "", word))}
        edited = {spelling for word in self._words for spelling in (word, word.replace(".", ""))}
        return any(len(word) > 1 for word in spellings & edited)
