"""A strict GitHub on loopback, backed by real git repositories."""

from . import events
from .contracts import contracts_installed
from .hub import FakeGitHub

__all__ = ["FakeGitHub", "contracts_installed", "events"]
