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
    """Each folder that holds top-level packages or modules, with their names."""
    files = [PurePosixPath(path) for path in paths if path.endswith(".py")]
    packages = {file.parent for file in files if file.name == "__init__.py"}
    roots = defaultdict(set)
    for package in packages:
        if package.name and package.parent not in packages:
            roots[str(package.parent)].add(package.name)
    for file in files:
        if len(file.parts) == 1:
            roots["."].add(file.stem)
        elif file.parts[0] in _USUAL_ROOTS and PurePosixPath(file.parts[0]) not in packages:
            roots[file.parts[0]].add(file.parts[1].removesuffix(".py"))
    return {root: set(filter(str.isidentifier, names)) for root, names in roots.items()}


def interpreter_of(script: str) -> str:
    """The Python that a command names by its full path, which no environment of ours can replace."""
    found = _INTERPRETER.search(script)
    return f"{found[1]}/{found[2].replace('pytest', 'python')}" if found else "python"


def python_path(
    roots: Mapping[str, Collection[str]], found: Mapping[str, str], room: Path, tree: Path
) -> list[Path]:
    """The roots to put on PYTHONPATH, given where each name was `found` without them."""
    chosen = []
    for root, names in sorted(roots.items()):
        places = {name: Path(found[name]) for name in names if found.get(name)}
        ours = {name: place for name, place in places.items() if name not in sys.stdlib_module_names}
        from_a_checkout = any(place.with_suffix("").match(f"{root}/{name}") for name, place in ours.items())
        # What `setup` built and installed for this side may have compiled parts that the sources lack.
        built_here = any(p.is_relative_to(room) and not p.is_relative_to(tree) for p in places.values())
        hides_the_library = not sys.stdlib_module_names.isdisjoint(names) and not from_a_checkout
        if (root in _USUAL_ROOTS or from_a_checkout) and not built_here and not hides_the_library:
            chosen.append(tree / root)
    return chosen
