"""Makes each side import its own Python code.

An editable install, or a copy in site-packages, would give both sides the same code, and any change
would look STABLE. So each side gets its own environment, and its source folders go on PYTHONPATH.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

_USUAL_ROOTS = (".", "src", "lib")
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


def interpreter_of(script: str) -> str:
    """The Python that a command names by its full path, which no environment of ours can replace."""
    found = _INTERPRETER.search(script)
    return f"{found[1]}/{found[2].replace('pytest', 'python')}" if found else "python"


def python_path(
    roots: Mapping[str, set[str]], found: Mapping[str, list[str]], room: Path, tree: Path
) -> list[Path]:
    """The roots to put on PYTHONPATH, given where each name was `found` without them."""
    chosen = []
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
        if (root in _USUAL_ROOTS or from_a_checkout) and not built_here and not hides_the_library:
            chosen.append(tree / root)
    return chosen
