"""Reading syntax trees at a bounded cost, whatever their shape."""

from collections.abc import Iterator

from tree_sitter import Node

LONGEST_TEXT = 200


class Source:
    """A file's bytes. Slicing them is cheaper than `Node.text`, which copies the whole node."""

    def __init__(self, text: str) -> None:
        self.data = text.encode(errors="replace")

    def between(self, start: int, end: int, limit: int = LONGEST_TEXT) -> str:
        """The text on one line, in at most `limit` characters."""
        # Indentation folds away, so more is read than is kept.
        piece = self.data[start : min(end, start + 8 * limit)]
        return " ".join(piece.decode(errors="ignore").split())[:limit]

    def of(self, node: Node, limit: int = LONGEST_TEXT) -> str:
        return self.between(node.start_byte, node.end_byte, limit)


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    row, column = node.end_point
    # A node that takes in its newline, such as a #define, ends at the start of the next line.
    return max(first_line(node), row + 1 if column else row)


def ancestors(node: Node) -> Iterator[Node]:
    while (parent := node.parent) is not None:
        yield parent
        node = parent


def walk(node: Node) -> Iterator[Node]:
    """The node and its descendants in source order, without recursion."""
    cursor = node.walk()
    while cursor.node is not None:
        yield cursor.node
        if not cursor.goto_first_child():
            while not cursor.goto_next_sibling():
                if not cursor.goto_parent():
                    return
