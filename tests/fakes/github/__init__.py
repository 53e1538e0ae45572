"""A strict GitHub on loopback, backed by a real git repository."""

from .contracts import contracts_installed
from .hub import FakeGitHub

__all__ = ["FakeGitHub", "contracts_installed"]
