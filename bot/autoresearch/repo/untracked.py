"""The one rule for which untracked files may leave the work tree: source, docs, manifests and workflows.

Nobody has chosen to share an untracked file, so one of any other kind stays out of prompts, the model's
tools and commits. It goes by a list of what is allowed, since data and credentials can have any name.
"""

import re
from pathlib import Path, PurePosixPath

from autoresearch.core.manifests import is_lock_file, is_manifest, is_workflow
from autoresearch.core.settings_file import SETTINGS_PATHS
from autoresearch.repo.symbols import is_source

_OTHER_SOURCE = """
    sh bash zsh fish ps1 psm1 bat cmd awk pl pm t lua tcl r jl pyx pxd pyw kt kts scala sbt groovy gradle clj
    cljs cljc swift m mm dart ex exs erl hrl hs ml mli fs fsx vb elm zig nim cr d v sv vhd vhdl f90 cu cuh
    asm s sol gd glsl hlsl wgsl el lisp scm rkt vim sql vue svelte astro html htm css scss sass less erb ejs
    hbs haml slim pug twig liquid j2 jinja jinja2 tmpl gohtml heex cshtml razor jsp proto graphql gql thrift
    prisma tf bicep nix rego cmake mk bzl dockerfile feature"""
_DOCS = "md mdx markdown rst adoc asciidoc tex pod"
_SUFFIXES = {f".{suffix}" for suffix in f"{_OTHER_SOURCE} {_DOCS}".split()}
_NAMES = re.compile(
    r"""(?:README|LICEN[CS]E|COPYING|NOTICE|CHANGELOG|CHANGES|CONTRIBUTING|CMakeLists)(?:\.txt)?
      | (?:Docker|Container)file(?:\.\w+)? | (?:[Mm]ake|Rake|[Jj]ust|Jenkins|Vagrant)file | GNUmakefile
      | (?:BUILD|WORKSPACE|MODULE)(?:\.bazel)? | meson\.build | MANIFEST\.in | py\.typed | (?:tox|pytest)\.ini
      | [jt]sconfig(?:\.\w+)?\.json | CODEOWNERS | \.git(?:ignore|attributes) | \.dockerignore""",
    re.VERBOSE,
)
_MIGRATION = re.compile(r"(?:^|/)(?:migrations?|migrate)/", re.IGNORECASE)
_ROWS = re.compile(
    rb"^(?:--.*\bdump\b|COPY\b.*\bFROM stdin|(?:INSERT|REPLACE) INTO\b.*\bVALUES\s*\(\s*['\"\d])",
    re.IGNORECASE | re.MULTILINE,
)
_SAMPLE_BYTES = 100_000


def read_start(file: Path, size: int) -> bytes:
    """Nothing for a link, which could lead anywhere, or for a file that has gone or may not be read."""
    try:
        if file.is_symlink():
            return b""
        with file.open("rb") as opened:
            return opened.read(size)
    except OSError:
        return b""


def may_leave(root: Path, path: str) -> bool:
    name = PurePosixPath(path)
    # `.env.sh` is source by its ending, and holds what `.env` does.
    if name.name.lower().startswith(".env"):
        return False
    if name.suffix.lower() == ".sql":
        return bool(_MIGRATION.search(path)) or not _ROWS.search(read_start(root / path, _SAMPLE_BYTES))
    return bool(
        is_source(path)
        or name.suffix.lower() in _SUFFIXES
        or _NAMES.fullmatch(name.name)
        or is_manifest(path)
        or is_lock_file(path)
        or is_workflow(path)
        or path in SETTINGS_PATHS
        or (not name.suffix and read_start(root / path, 2) == b"#!")
    )
