"""Makes links that are written for GitHub work on the site, by copying in the files outside docs/."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
_LINK = re.compile(r"(?<=\]\()(?![a-z]+:)[^)#\s]+")


def _in_site(path: str) -> str:
    """MkDocs would take the README for the index, and skips a folder whose name starts with a dot."""
    return "overview.md" if path == "README.md" else path.removeprefix("docs/").removeprefix(".")


def _target(page: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link))


def _reached(page: str, seen: set[str]) -> Iterator[str]:
    seen.add(page)
    yield page
    if page.endswith(".md"):
        for link in _LINK.findall((ROOT / page).read_text(encoding="utf-8")):
            if (target := _target(page, link)) not in seen and (ROOT / target).is_file():
                yield from _reached(target, seen)


def _relinked(page: str) -> str:
    folder = posixpath.dirname(_in_site(page)) or "."
    text = (ROOT / page).read_text(encoding="utf-8")
    return _LINK.sub(lambda link: posixpath.relpath(_in_site(_target(page, link[0])), folder), text)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    seen: set[str] = set()
    pages = [f"docs/{file.src_uri}" for file in files.documentation_pages()]
    for path in {path for page in pages for path in _reached(page, seen)}:
        content = _relinked(path) if path.endswith(".md") else (ROOT / path).read_bytes()
        if old := files.get_file_from_path(_in_site(path)):
            files.remove(old)
        files.append(File.generated(config, _in_site(path), content=content))
    return files
