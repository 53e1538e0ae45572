#!/usr/bin/env python3
"""Installs Autoresearch from this folder into a virtual environment, with the locked dependencies.

python3 bootstrap.py demo                   run `autoresearch demo`
python3 bootstrap.py test [PYTEST ARGS]     run the tests
python3 bootstrap.py test --quick           only those that start no process or server
python3 bootstrap.py test --cov             also measure branch coverage, and fail under 90%
python3 bootstrap.py install [DIR [LOCK]]   only install; by default into .venv, for development
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def install(folder: Path, lock: str) -> Path:
    """Returns the folder of the environment's programs. Does nothing if it is up to date."""
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    requirements, stamp = ROOT / "requirements" / f"{lock}.txt", folder / f"installed-{lock}"
    wanted = hashlib.sha256(bytes(ROOT) + requirements.read_bytes() + (ROOT / "pyproject.toml").read_bytes())
    if stamp.exists() and stamp.read_text() == wanted.hexdigest():
        return programs
    print(f"Installing into {folder} ...", file=sys.stderr, flush=True)
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    # -I, and our own folder to work in: the current one may hold another project's files.
    pip = [
        str(programs / "python"),
        "-I",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--no-deps",
    ]
    subprocess.run([*pip, "--require-hashes", "--requirement", str(requirements)], cwd=ROOT, check=True)
    subprocess.run([*pip, "--editable", "."], cwd=ROOT, check=True)
    stamp.write_text(wanted.hexdigest())
    return programs


def newer_python() -> Path | None:
    """A job may have put an older Python first on PATH for the project. It stays there."""
    cached = Path(os.environ.get("RUNNER_TOOL_CACHE", "/opt/hostedtoolcache")).glob("Python/*/*/bin")
    folders = [folder for folder in (*map(Path, os.get_exec_path()), *cached) if folder.is_absolute()]
    suitable = "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"
    for python in (found for folder in folders for found in sorted(folder.glob("python3.[1-9][0-9]"))):
        if not subprocess.run([python, "-I", "-c", suitable], capture_output=True).returncode:
            return python
    return None


def main(arguments: list[str]) -> int:
    command, *rest = arguments or [""]
    if command == "demo":
        return subprocess.call([install(ROOT / ".venv", "runtime") / "autoresearch", "demo"])
    if command == "test":
        programs = install(ROOT / ".venv", "dev")
        # Without saved bytecode, each process that a test starts would compile the source again.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        subprocess.call([programs / "python", "-m", "compileall", "-qq", "bot"], cwd=ROOT)
        return subprocess.call([programs / "pytest", "--numprocesses=auto", *rest], cwd=ROOT)
    if command == "install":
        folder = Path(rest[0]).absolute() if rest else ROOT / ".venv"
        install(folder, rest[1] if rest[1:] else "runtime" if rest else "dev")
        return 0
    print(__doc__, file=sys.stderr)
    return 2


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036  (this runs before anything has checked)
        if python := newer_python():
            os.execv(python, [python, "-I", *sys.argv])
        sys.exit("Autoresearch needs Python 3.11 or newer, and found none. Put one on PATH, even last.")
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; pip's message is above.")
