"""Whether anyone can read what we write to a repository."""

from collections.abc import Mapping
from typing import Any


def is_public(repository: Mapping[str, Any]) -> bool:
    """`repository` is as the API describes it. It is private only if that says so."""
    return repository.get("private") is not True or repository.get("visibility") == "public"
