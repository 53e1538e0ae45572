"""The data file: pull requests, and the review comments on them that were found valid or rejected."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field, ValidationError

from autoresearch.domain.places import Place, Side
from autoresearch.errors import UsageError
from autoresearch.values import Value, digest

_COUNTED = ("defect", "security", "performance")


class Label(Value):
    path: str
    side: Side = Side.NEW
    from_line: int
    to_line: int
    category: str
    note: str

    @property
    def key(self) -> str:
        return digest(self.model_dump(mode="json"), length=12)

    @property
    def place(self) -> Place:
        first, last = sorted((self.from_line, self.to_line))
        return Place(path=self.path, line=first, end_line=last, side=self.side, code="")

    @property
    def counts(self) -> bool:
        return any(word in self.category.lower() for word in _COUNTED)


class PullRequest(Value):
    repo: str = Field(pattern=r"^[\w.-]+/[\w.-]+$")
    url: str = Field(pattern=r"/\d+$")
    base: str
    head: str
    valid: tuple[Label, ...]
    rejected: tuple[Label, ...] = ()

    @property
    def number(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def name(self) -> str:
        return f"{self.repo}#{self.number}"

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.valid + self.rejected


class _Data(Value):
    pull_requests: list[PullRequest] = Field(min_length=1)


def load(path: Path) -> list[PullRequest]:
    try:
        return _Data.model_validate_json(path.read_text(encoding="utf-8-sig")).pull_requests
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"Cannot read {path}: {error}.", "Give the path of the data file.") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise UsageError(f"In {path}, {where}: {first['msg']}.", "See --help for the format.") from error


def chosen(pulls: Sequence[PullRequest], only: Sequence[str]) -> list[PullRequest]:
    for wanted in only:
        if (found := sum(wanted in (pull.url, pull.number) for pull in pulls)) != 1:
            raise UsageError(f"`{wanted}` names {found} of the pull requests.", "Give a URL from the data.")
    return [pull for pull in pulls if not only or pull.url in only or pull.number in only]
