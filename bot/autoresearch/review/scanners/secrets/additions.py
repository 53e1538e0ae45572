"""Finds the secrets on the lines that an edit adds."""

import re
from bisect import bisect_right
from collections.abc import Callable, Container, Iterator
from itertools import accumulate, pairwise

from autoresearch.repo.tree import Document
from autoresearch.review.scanners.secrets.clues import may_hold_secret
from autoresearch.review.scanners.secrets.kinds import ENTROPY, KEYWORD, PRIVATE_KEY, Secret
from autoresearch.review.scanners.secrets.liveness import Surroundings
from autoresearch.review.scanners.suppressions import covers_next_line
from autoresearch.text.assignments import assigned_spans
from autoresearch.text.encoded import DEEPEST, Span, Unescaped, encoded_texts
from autoresearch.text.literals import Literals
from autoresearch.text.plausibility import is_placeholder, reads_as_name

# A header alone is code that handles keys, so the key's text has to follow closely.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?=[^-]{0,120}?[A-Za-z0-9+/]{40}|\s+[\w-]+: )"
    r"((?:[^-]++|-(?!----))*+)"
)
_KEY_TEXT = re.compile(r"(?<!\\)[A-Za-z0-9+/]{40,}+=*")
# Keys that start so are longer than three lines.
_LONG_KEYS = ("MII", "b3BlbnNzaC")
_ELLIPSIS = re.compile(r"\.\.\.|…")


def _is_an_example(body: str, pieces: list[str]) -> bool:
    is_cut = len(pieces) <= 3 and len(pieces[0]) <= 80 and pieces[0].startswith(_LONG_KEYS)
    made_up = sum(is_placeholder(piece) or reads_as_name(piece) for piece in pieces)
    return made_up * 2 > len(pieces) or bool(is_cut and _ELLIPSIS.search(body))


def _key_spans(text: str) -> Iterator[list[Span]]:
    for found in _PRIVATE_KEY.finditer(text):
        lines = list(_KEY_TEXT.finditer(text, *found.span(1)))
        if lines and not _is_an_example(found[1], [line[0] for line in lines]):
            yield [found.span(), *(line.span() for line in lines)]


class _Search:
    """Each character belongs to one secret at most, so the most specific kinds are looked for first."""

    def __init__(self, path: str, document: Document, is_new: Callable[[str], bool], depth: int) -> None:
        self._path, self._document, self._depth = path, document, depth
        self._text = document.text
        self._starts = [0, *accumulate(len(line) + 1 for line in document.lines)]
        self._new = {number for number, line in enumerate(document.lines, 1) if is_new(line)}
        self._taken = bytearray(len(self._text))
        self._surroundings = Surroundings(path, document)

    def _line_at(self, position: int) -> int:
        return bisect_right(self._starts, position)

    def _take(self, spans: list[Span]) -> bool:
        if any(self._taken.find(1, start, end) >= 0 for start, end in spans):
            return False
        for start, end in spans:
            self._taken[start:end] = b"\1" * (end - start)
        return True

    def _in_pieces(self, secret: Secret, spans: list[Span]) -> Secret:
        pieces = tuple(self._text[start:end] for start, end in spans)
        # Keys of one type may share their first lines, and the last may be a few characters.
        long_pieces = [piece for piece in pieces if len(piece) >= 40] or [pieces[0]]
        return secret._replace(value=long_pieces[len(long_pieces) * 2 // 3], pieces=pieces)

    def private_keys(self) -> Iterator[Secret]:
        if "PRIVATE" not in self._text:
            return
        plain = Unescaped(self._text)
        unescaped = ([plain.as_written(*span) for span in spans] for spans in _key_spans(plain.text))
        headers = set()
        for (start, _), *spans in (*_key_spans(self._text), *unescaped):
            if self._take(spans) and start not in headers:
                headers.add(start)
                yield self._in_pieces(Secret(PRIVATE_KEY, "", self._line_at(start)), spans)

    def encoded(self) -> Iterator[Secret]:
        """The gravest that each encoded text holds."""
        for spans, text in encoded_texts(self._text) if self._depth < DEEPEST else ():
            if not any(self._line_at(start) in self._new for start, _ in spans):
                continue
            inside = _Search(self._path, Document(text), bool, self._depth + 1).secrets()
            if (found := [secret for secret in inside if secret.kind is not ENTROPY]) and self._take(spans):
                kind = max((secret.kind for secret in found), key=lambda kind: kind.severity.weight)
                decoded = frozenset(value for s in found for value in s.decoded or [s.value])
                yield self._in_pieces(Secret(kind, "", self._line_at(spans[0][0]), decoded=decoded), spans)

    def _on_lines(self) -> Iterator[tuple[Secret, int]]:
        for number in sorted(self._new):
            if may_hold_secret(line := self._document.lines[number - 1]):
                # Importing detect-secrets takes longer than scanning most changes.
                from autoresearch.review.scanners.secrets.detection import secrets_in

                for (kind, value), start in secrets_in(self._path, line).items():
                    yield Secret(kind, value, number), self._starts[number - 1] + start

    def _assigned(self) -> Iterator[tuple[Secret, int]]:
        plain = Unescaped(self._text)
        unescaped = assigned_spans(plain.text) if plain.text != self._text else ()
        for start, end in (*assigned_spans(self._text), *(plain.as_written(*span) for span in unescaped)):
            if (number := self._line_at(start)) in self._new:
                yield Secret(KEYWORD, self._text[start:end], number), start

    def secrets(self) -> list[Secret]:
        whole = [*self.private_keys(), *self.encoded()]
        found = [*self._on_lines(), *self._assigned()]
        found.sort(key=lambda pair: pair[0].kind is ENTROPY)
        kept = [
            secret._replace(kind=self._surroundings.kind_of(secret, start))
            for secret, start in found
            if self._take([(start, start + len(secret.value))])
        ]
        return [*whole, *sorted(kept, key=lambda secret: secret.line)]


def added_secrets(
    path: str, document: Document, earlier: list[Document], old_hashes: Container[int] = ()
) -> list[Secret]:
    """`old_hashes` stands for the lines of an earlier version that is too large to hold."""
    # A line under a suppression comment is looked at again, in case the comment has gone.
    old = {
        line
        for version in earlier
        for above, line in pairwise(["", *version.lines])
        if not covers_next_line(above)
    }
    found = _Search(
        path, document, lambda line: line not in old and hash(line) not in old_hashes, 0
    ).secrets()
    keys = Literals(secret.value for secret in found if secret.kind is PRIVATE_KEY)
    old_keys = {value for version in earlier for value in keys.first_positions(version.text)}
    were_encoded: set[str] = set()
    if any(secret.decoded for secret in found):
        before = (secret for version in earlier for secret in _Search(path, version, bool, 0).encoded())
        # One that stands as it did is left to the caller, as its suppression comment may have gone.
        values = {secret.value for secret in found}
        were_encoded = {value for secret in before if secret.value not in values for value in secret.decoded}
    return [s for s in found if s.value not in old_keys and not (s.decoded and s.decoded <= were_encoded)]
