"""The maintainers' guideline files that a model is shown, and what had to be cut from them."""

from collections.abc import Iterable, Iterator

from autoresearch.repo.target import ReviewTarget
from autoresearch.text.plaintext import clip, list_names

MOST_CHARACTERS = 60_000
"""For all the files that bear on one change."""


def _names(target: ReviewTarget, paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for path in paths for name in target.guidelines(path)))


def _texts(target: ReviewTarget, paths: Iterable[str]) -> dict[str, str]:
    """By file. Equal texts come once."""
    documents = {name: target.rules.document(name) for name in _names(target, paths)}
    by_text = {"\n".join(document.masked): name for name, document in documents.items() if document}
    return {name: text for text, name in by_text.items()}


def _reviewed(target: ReviewTarget) -> list[str]:
    return [file.path for file in target.change.files if file.reviewable]


def _longest_allowed(target: ReviewTarget) -> int:
    """Short files are sent whole, and only the longest share what room is left."""
    lengths, room = sorted(map(len, _texts(target, _reviewed(target)).values())), MOST_CHARACTERS
    for done, length in enumerate(lengths):
        if length > (share := room // (len(lengths) - done)):
            return share
        room -= length
    return MOST_CHARACTERS


def guidelines_for(target: ReviewTarget, paths: Iterable[str]) -> dict[str, str]:
    texts = _texts(target, paths)
    longest = _longest_allowed(target) if texts else 0
    return {name: clip(text, longest) for name, text in texts.items()}


def guideline_cuts(target: ReviewTarget) -> Iterator[str]:
    paths, longest = _reviewed(target), _longest_allowed(target)
    if cut := [f"`{name}`" for name, text in _texts(target, paths).items() if len(text) > longest]:
        yield (
            f"The reviewers saw only the first {longest:,} characters of {list_names(cut, 5)}. "
            f"The guidelines for one change may have {MOST_CHARACTERS:,} in all."
        )
    if unread := [f"`{name}`" for name in _names(target, paths) if not target.rules.document(name)]:
        yield f"The reviewers did not see {list_names(unread, 5)}. Save guidelines as text under 20 MB."
