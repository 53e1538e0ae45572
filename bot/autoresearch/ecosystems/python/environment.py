"""Makes each side import its own Python code.

An editable install, or a copy in site-packages, would give both sides the same code, and any change
would look STABLE. So each side gets its own environment, and its source folders go on PYTHONPATH.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.python.interpreters import choose_python
from autoresearch.ecosystems.python.suite import python_suite

_HELPER = Path(__file__).with_name("inside_python.py")
_USUAL_ROOTS = (".", "src", "lib")
_PIP = re.compile(r"(?<!uv )pip")
_INTERPRETER = re.compile(r"(?<![^\s;&|(])(/[\w./+-]*/bin)/(python[\d.]*|pytest)(?!\S)")


def import_roots(paths: Collection[str]) -> dict[str, set[str]]:
    """Each folder that could be on the import path, with the top-level names that it would provide."""
    files = [PurePosixPath(path) for path in paths if path.endswith(".py")]
    packages = {file.parent for file in files if file.name == "__init__.py" and file.parent.name}
    roots = defaultdict(set)
    # A folder with no __init__.py can be a namespace package, so every folder above a package counts.
    for item in {*files, *(folder for file in files for folder in file.parents if folder.name)}:
        if packages.isdisjoint(item.parents) and item.stem.isidentifier():
            roots[str(item.parent)].add(item.stem)
    return roots


def _python_path(
    roots: Mapping[str, set[str]], found: Mapping[str, list[str]], tree: Path, folders: Collection[str]
) -> list[Path]:
    """The roots to put on PYTHONPATH, given where each name was `found` without them."""
    chosen, room = [], tree.parent
    usual = {str(PurePosixPath(folder, root)) for folder in folders for root in _USUAL_ROOTS}
    for root, names in sorted(roots.items()):
        places = [
            (name, Path(place)) for name in names - sys.stdlib_module_names for place in found.get(name, ())
        ]
        from_a_checkout = any(
            place.with_suffix("").parts[-len(Path(root, name).parts) :] == Path(root, name).parts
            for name, place in places
        )
        # What `setup` built and installed for this side may have compiled parts that the sources lack.
        built_here = any(p.is_relative_to(room) and not p.is_relative_to(tree) for _, p in places)
        hides_the_library = not sys.stdlib_module_names.isdisjoint(names) and not from_a_checkout
        if (root in usual or from_a_checkout) and not built_here and not hides_the_library:
            chosen.append(tree / root)
    return chosen


def create_environment(room: Path, env: Mapping[str, str], setup: str, projects: Iterable[Project]) -> None:
    """As `venv` in that folder. Where this fails, PYTHONPATH alone keeps the sides apart.

    Another `setup` than the detected one may count on the user's own Python, and on what that has installed.
    """
    found = (python_suite(above) for project in projects for above in project.upwards() if setup)
    suite = next(
        (each for each in found if each and each.commands.setup and each.commands.setup in setup), None
    )
    if python := choose_python(env, room, *((suite.requires_python, suite.python) if suite else ())):
        shutil.copy(_HELPER, room)
        options = ["pip"] * bool(_PIP.search(setup)) + ["alone"] * bool(suite and suite.is_managed)
        command = [python, "-I", str(_HELPER), "create", str(room / "venv"), *options]
        subprocess.run(command, cwd=room, env=env, capture_output=True)


def own_code(
    roots: Mapping[str, set[str]], test: str, tree: Path, folders: Collection[str], run: Callable[[str], str]
) -> list[Path]:
    """What to put on PYTHONPATH for `test`, which runs in `folders`. `run` gives a script's output."""
    # No environment of ours can replace a Python that the command names by its full path.
    named = _INTERPRETER.search(test)
    python = f"{named[1]}/{named[2].replace('pytest', 'python')}" if named else "python"
    shallowest_first = sorted(roots, key=lambda root: (root.count("/"), root))
    names = list(dict.fromkeys(name for root in shallowest_first for name in sorted(roots[root])))
    output = run(shlex.join([python, str(tree.with_name(_HELPER.name)), "locate", *names[:3000]]))
    try:
        found = json.loads(output.strip().rpartition("\n")[2])
    except ValueError:
        found = {}
    return _python_path(roots, found, tree, folders)
