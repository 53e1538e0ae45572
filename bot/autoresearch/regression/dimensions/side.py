"""What a dimension needs of each side of the change."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autoresearch.sandbox.commands import Completed


@dataclass(frozen=True)
class SideRunner:
    tree: Path
    """A checkout, in which the change's own code has run: any path in it may be a link to anywhere."""
    run: Callable[..., Completed]
    """`run(script, **environment)`. If the side's `setup` failed, that failure is what comes back."""
