"""Where a review comment may sit, and where it is after later pushes."""

import re
from functools import lru_cache

HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


@lru_cache(maxsize=4096)
def commentable(repository, base, commit, path):
    """Maps each (side, line) that takes a comment to its hunk's number."""
    hunks, hunk, old, new = {}, 0, 0, 0
    for text in repository.patch(repository.git("merge-base", base, commit), commit, path, context=3):
        if header := HUNK_HEADER.match(text):
            hunk, old, new = hunk + 1, int(header[1]), int(header[3])
        elif hunk and text.startswith("-"):
            hunks["LEFT", old] = hunk
            old += 1
        elif hunk and text.startswith(("+", " ")):
            hunks["RIGHT", new] = hunk
            old, new = old + text.startswith(" "), new + 1
    return hunks


def anchor_error(hunks, comment):
    """Why GitHub would refuse the comment's position, or None. Like GitHub, it does not name the comment."""
    if not hunks:
        return "Path could not be resolved"
    hunk = hunks.get((comment.get("side", "RIGHT"), comment.get("line")))
    if hunk is None:
        return "Line could not be resolved"
    if "start_line" not in comment:
        return None
    if hunks.get((comment.get("start_side"), comment["start_line"])) != hunk:
        return "Pull request review thread start line must be part of the same hunk as the line."
    if comment["start_line"] >= comment["line"]:
        return "Pull request review thread start line must precede the end line."
    return None


def current_lines(repository, thread, base, head):
    """The thread's (start_line, line) at the head, or (None, None) once it is outdated."""
    first, shift = thread.start_line or thread.line, 0
    if thread.side == "RIGHT":
        for start, removed, added in _edits(repository, thread.commit_id, head, thread.path):
            if start + removed <= first:
                shift += added - removed
            elif start <= thread.line:
                return None, None
    if (thread.side, thread.line + shift) not in commentable(repository, base, head, thread.path):
        return None, None
    return thread.start_line and thread.start_line + shift, thread.line + shift


@lru_cache(maxsize=4096)
def _edits(repository, old, new, path):
    """Each edit as (first old line, lines removed, lines added)."""
    headers = filter(None, map(HUNK_HEADER.match, repository.patch(old, new, path, context=0)))
    counts = [(int(header[1]), int(header[2] or 1), int(header[4] or 1)) for header in headers]
    # For a pure insertion, git names the line before it.
    return [(start + (removed == 0), removed, added) for start, removed, added in counts]
