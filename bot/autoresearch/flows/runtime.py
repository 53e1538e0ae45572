"""What an entry point hands to a flow."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from autoresearch.core.errors import UsageError
from autoresearch.core.settings import Settings
from autoresearch.model.access import Access

GATES = ("predict",)


def cache_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("AUTORESEARCH_CACHE_DIR") or user_cache_path("autoresearch")).absolute()


def chosen_gates(text: str | None) -> tuple[str, ...]:
    names = (text or "").lower().replace(",", " ").split()
    if unknown := [name for name in names if name not in GATES]:
        raise UsageError(f"There is no gate `{unknown[0]}`.", f"Choose from: {', '.join(GATES)}.")
    return tuple(gate for gate in GATES if gate in names or not names)


@dataclass(frozen=True)
class Runtime:
    access: Access
    cache: Path
    progress: Callable[[str], None]
    interrupt: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Options:
    gates: tuple[str, ...] = GATES
    model_off: str = ""
    """Why the user turned the model off, if they did."""
    incremental: bool = True
    """Leave out what the last review has judged."""
    reuse_answers: bool = True
    adjust: Callable[[Settings], Settings] = lambda settings: settings
    """Applies the command's own arguments."""
