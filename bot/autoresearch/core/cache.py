"""Where the command line keeps what it can do without."""

from collections.abc import Mapping
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("AUTORESEARCH_CACHE_DIR") or user_cache_path("autoresearch")).absolute()
