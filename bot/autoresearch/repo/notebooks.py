"""Leaves a Jupyter notebook's outputs out of what is reviewed. They are still searched for secrets."""

import json
import re

_OPENS = re.compile(r'( +)"(?:outputs|attachments)": [\[{]')


def is_notebook(path: str) -> bool:
    return path.endswith(".ipynb")


def _sources(text: str) -> object:
    return [(cell["cell_type"], cell["source"]) for cell in json.loads(text)["cells"]]


def without_outputs(text: str) -> str:
    """With the lines of its outputs blank, so that the cells keep their line numbers."""
    lines, ends = [], ("", "")
    for line in text.split("\n"):
        if ends[0] and not line.startswith(ends):
            lines.append("")
            continue
        opens = _OPENS.fullmatch(line)
        ends = (f"{opens[1]}]", f"{opens[1]}}}") if opens else ("", "")
        lines.append(line)
    blanked = "\n".join(lines)
    # Indentation can lie, and must not hide a cell.
    try:
        return blanked if _sources(blanked) == _sources(text) else text
    except (ValueError, LookupError, TypeError, RecursionError):
        return text
