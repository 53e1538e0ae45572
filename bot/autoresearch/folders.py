"""Our own folders: the cache, and scratch space that goes away even if this process is killed."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import safer
from platformdirs import user_cache_path


def cache_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("AUTORESEARCH_CACHE_DIR") or user_cache_path("autoresearch")).absolute()


def write_cache_file(file: Path, data: bytes) -> None:
    """Whole or not at all, and for its owner alone, as it may quote private code. It never raises."""
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with safer.open(file, "wb", temp_file=True) as stream:
            stream.write(data)


# Waits for our end of its input to close. Go's module cache is read-only, hence the chmod. After a kill,
# commands may still be writing for a moment, hence the second try.
_SWEEP = 'read _; rm -rf "$1" || { chmod -R u+rwx "$1"; rm -rf "$1"; } || { sleep 2; rm -rf "$1"; }'


@contextmanager
def scratch_folder(within: Path | None = None) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="autoresearch-", dir=within)).resolve()
    with subprocess.Popen(
        ["sh", "-c", _SWEEP, "sweep", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
        start_new_session=True,
    ):
        yield folder
