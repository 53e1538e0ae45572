"""Redraws review.svg, the README's picture, from what `autoresearch demo` prints with no key."""

import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

PICTURE = Path(__file__).with_name("review.svg")
COLUMNS = 104
_FONT_FACE = re.compile(r"@font-face \{.*?\}\s*", re.DOTALL)


def demo_output() -> str:
    """Standard output only: the progress on standard error names local folders."""
    with tempfile.TemporaryDirectory() as cache:
        env = {"PATH": os.environ["PATH"], "AUTORESEARCH_CACHE_DIR": cache}
        env |= {"FORCE_COLOR": "1", "TERM": "xterm-256color", "COLUMNS": str(COLUMNS)}
        command = [str(Path(sys.executable).with_name("autoresearch")), "demo"]
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", check=True).stdout


def drawn(output: str) -> str:
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi(output.rstrip()))
    svg = console.export_svg(title="autoresearch demo", unique_id="review")
    # An image may not load Rich's web font, and some viewers would drop a line's leading spaces.
    return _FONT_FACE.sub("", svg).replace("<svg ", '<svg xml:space="preserve" ', 1)


if __name__ == "__main__":
    PICTURE.write_text(drawn(demo_output()), encoding="utf-8")
