"""How far the search of a repository's history has come. It holds places, and never a secret."""

from autoresearch.state.record import CachedRecord, CommitId


class HistoryProgress(CachedRecord):
    NAME = "The record of the search of the history"
    rules: str = ""
    """A hash of all that decides what the search finds."""
    tips: tuple[CommitId, ...] = ()
    """These commits and their ancestors have been searched."""
    edits: tuple[tuple[CommitId, str, str, tuple[str, ...]], ...] = ()
    """Those in which something was found: the commit, the path, the blob and the parents' blobs."""
