"""Says which values a tree already holds, in time that does not grow with their number."""

from collections.abc import Collection

from autoresearch.repo.search import values_in
from autoresearch.repo.tree import Tree
from autoresearch.text.literals import Literals, stands_alone

# git tries each value on each line. Past this many, it is quicker to read the lines here.
_FEW = 100
_LONG = 16


def present_in(tree: Tree, values: Collection[str]) -> set[str]:
    if len(values) <= _FEW:
        # A long value may follow an escape, which git takes for part of the word.
        long = {value for value in values if len(value) >= _LONG}
        return values_in(tree, long, whole_word=False) | values_in(tree, set(values) - long)
    literals, found = Literals(values), set[str]()
    long_word = f"[^ ]{{{min(_LONG, *map(len, values))},}}"
    for word in tree.git.lines(
        "grep", "--no-color", "--no-column", "--no-line-number", "-EIho", "-e", long_word, tree.oid, "--"
    ):
        text = word.decode(errors="replace")
        found.update(value for start, value in literals.occurrences(text) if stands_alone(text, start, value))
    return found
