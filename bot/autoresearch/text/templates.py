"""Renders the prompts and reports that are shipped beside the code that uses them."""

from functools import cache, cached_property
from typing import TYPE_CHECKING

from autoresearch.text import markdown, plaintext
from autoresearch.values import digest

if TYPE_CHECKING:
    from jinja2 import Environment, PackageLoader


class Templates:
    """Jinja is imported when it is first needed, so that tests can start sooner."""

    def __init__(self, package: str, folder: str) -> None:
        self._place = package, folder
        self.version = cache(self._version)

    @cached_property
    def _loader(self) -> "PackageLoader":
        from jinja2 import PackageLoader

        return PackageLoader(*self._place)

    @cached_property
    def _environment(self) -> "Environment":
        from jinja2 import Environment, StrictUndefined

        environment = Environment(
            loader=self._loader,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        environment.filters.update(
            code=markdown.code,
            fenced=markdown.fenced,
            inline=markdown.inline,
            prose=markdown.prose,
            counted=plaintext.count,
            one_line=plaintext.one_line,
            quoted=_quoted,
        )
        return environment

    def compile_all(self) -> None:
        for name in self._loader.list_templates():
            self._environment.get_template(name)

    def render(self, name: str, /, **values: object) -> str:
        return self._environment.get_template(name).render(values).strip() + "\n"

    def source(self, name: str) -> str:
        return self._loader.get_source(self._environment, name)[0]

    def _version(self) -> str:
        return digest([self.source(name) for name in self._loader.list_templates()])


def _quoted(text: str) -> str:
    """For prompts: every line is marked, so that untrusted text cannot pose as one of our sections."""
    return "\n".join(f"> {line}" for line in plaintext.printable(text).strip("\n").split("\n"))
