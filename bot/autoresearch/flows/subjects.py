"""Builds what is to be reviewed from git objects."""

from dataclasses import replace

from autoresearch.core.changes import Change
from autoresearch.evidence.subject import Subject
from autoresearch.flows.runtime import Options, Runtime
from autoresearch.repo.changes import read_files
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.symbols import SymbolIndex
from autoresearch.repo.tree import Tree


def read_subject(
    about: Change, head: Tree, rules: Tree, rules_are: str, runtime: Runtime, options: Options
) -> Subject:
    """`about` is the change without its files. `rules_are` says in messages where the settings were read."""
    settings = options.adjust(read_settings(rules, rules_are))
    base = Tree(head.git, about.base)
    change = replace(about, files=read_files(base, head, rules, settings.paths, about.scope))
    index = SymbolIndex(runtime.cache / "symbols" if options.incremental else None)
    return Subject(change, base, head, rules, settings, index)
