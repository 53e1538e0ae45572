"""The tree that the tests ran in, for relating a runner's words to its files."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote

from autoresearch.ecosystems.files import Unreadable, read_plain
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.repo.paths import join_path

MAX_MESSAGE = 1500
MAX_SOURCE_BYTES = 2_000_000
# XML cannot hold the escape character, so pytest spells it out in its reports.
COLOUR = re.compile(r"(?:\x1b|#x1B)\[[0-9;]*+m")
FRAME = re.compile(r"""(?<![^\s("'])([^\s()"':]++)(?::|", line )(\d{1,9})""")
# Stack frames of runtimes and libraries would crowd out what went wrong.
FOREIGN_FRAME = re.compile(r"node_modules/|[( ]node:|\(<anonymous>\)|^\s*+at /rustc/")
_MISSING_MODULE = re.compile(
    r"(?:ModuleNotFoundError: |ImportError: |(?:Error[^:\n]*+: )?Cannot find (?:module|package) )"
)
_NO_SERVICE = re.compile(
    r"ECONNREFUSED|[cC]onnection refused|(?:[cC]an't|could not) connect to (?:\w+ ){0,2}server"
)
# A frame of unittest's or Jest's set-up, which fails before the test has started, or our word for mocha's.
_SET_UP = re.compile(
    r"(?:^[> ]*+def |: in )(?:async)?[sS]etUp(?:Class)?\b|_callCircusHook|^The test was never started\.$",
    re.MULTILINE,
)


class TestedTree:
    """Links are never followed, so nothing outside the tree can be seen through it."""

    def __init__(self, root: Path, folder: str = ".") -> None:
        """`folder` is where the command ran."""
        self._root, self.folder = root, folder
        spellings = {spell(str(path)) for path in (root.absolute(), root.resolve()) for spell in (str, quote)}
        choices = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        self._prefix = re.compile(rf"(?:file://)?(?:{choices})(/|(?![\w.-]))")
        self._listing = cache(self._list)
        self.read = cache(self._read)
        self.find = cache(self._find)

    def _list(self, folder: str) -> dict[str, bool]:
        try:
            with os.scandir(self._root / folder) as entries:
                return {
                    entry.name: entry.is_dir(follow_symlinks=False)
                    for entry in entries
                    if not entry.is_symlink()
                }
        except OSError:
            return {}

    def entries(self, folder: str) -> dict[str, bool]:
        """Each name in a folder ("" is the root), and whether it is a folder itself."""
        reached = ""
        for part in folder.split("/") if folder not in ("", ".") else ():
            if not self._listing(reached).get(part):
                return {}
            reached = posixpath.join(reached, part)
        return self._listing(reached)

    def walk(self, folder: str, skipped: str) -> Iterator[str]:
        """The files below a folder, in order, but for those in folders whose names match `skipped`."""
        pending = ["" if folder == "." else folder]
        while pending:
            for name, is_folder in sorted(self.entries(here := pending.pop()).items()):
                if not is_folder:
                    yield posixpath.join(here, name)
                elif not re.fullmatch(skipped, name):
                    pending.append(posixpath.join(here, name))

    def on_disk(self, path: str) -> Path:
        return self._root / path

    def has(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        return self.entries(folder).get(name) is False

    def from_root(self, path: str) -> str:
        return join_path(self.folder, path)

    def locate(self, path: str) -> str:
        """The file that a runner means by that path, from the root. Empty if there is none."""
        return next(filter(self.has, (self.from_root(path), path)), "")

    def _read(self, path: str) -> str:
        try:
            return read_plain(self._root / path, MAX_SOURCE_BYTES) if self.has(path) else ""
        except Unreadable:
            return ""

    def _find(self, pattern: str, path: str) -> frozenset[str]:
        return frozenset(re.findall(pattern, self.read(path)))

    def strip(self, text: str) -> str:
        """Without colours, and with paths relative to the tree."""
        return self._prefix.sub(lambda match: "" if match[1] else ".", COLOUR.sub("", text))

    def failed(self, case: CaseResult, message: str, trace: str = "", *, folder: str = "") -> CaseResult:
        """The case as a failure. Paths in the trace may be relative to `folder`."""
        frames = list(self._frames(self.strip(trace or message), folder))
        if frames and frames[0][0].endswith(".py"):
            frames.reverse()  # Python alone prints the deepest frame last.
        at = next((frame for frame in frames if frame[0] == case.file), frames[0] if frames else None)
        gist = _gist(self.strip(message))
        ran = case.ran and not (
            _MISSING_MODULE.match(gist) or _NO_SERVICE.search(gist) or _SET_UP.search(trace or message)
        )
        return case.but(outcome=CaseOutcome.FAIL, message=gist, at=at, ran=ran)

    def error(self, name: str, message: str, trace: str = "", *, file: str = "") -> CaseResult:
        error = self.failed(
            CaseResult(id=name, outcome=CaseOutcome.FAIL, file=file, ran=False), message, trace
        )
        return error.but(file=error.at[0]) if error.at and not file else error

    def _frames(self, trace: str, folder: str) -> Iterator[tuple[str, int]]:
        for written, line in FRAME.findall(trace):
            paths = (join_path(base, written) for base in (folder or self.folder, ""))
            path = next(filter(self.has, paths), "")
            if path and "node_modules/" not in path and "site-packages/" not in path:
                yield path, int(line)


def _gist(message: str) -> str:
    """Whole lines only: a secret that was cut in two would escape redaction."""
    kept, left = [], MAX_MESSAGE
    for line in message.strip().split("\n"):
        if line.lstrip().startswith("at ") and FOREIGN_FRAME.search(line):
            continue
        shown = line.rstrip() if len(line) < MAX_MESSAGE else f"[a line of {len(line):,} characters]"
        if (left := left - len(shown) - 1) < 0:
            break
        kept.append(shown)
    return "\n".join(kept).strip()
