"""Renders the prompts and reports that are shipped beside the code that uses them."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from autoresearch.text import markdown, plaintext
from autoresearch.values import digest


class Templates:
    def __init__(self, package: str, folder: str) -> None:
        self._loader = PackageLoader(package, folder)
        self._environment = Environment(
            loader=self._loader,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters.update(
            code=markdown.code,
            fenced=markdown.fenced,
            inline=markdown.inline,
            prose=markdown.prose,
            counted=plaintext.count,
            one_line=plaintext.one_line,
            quoted=_quoted,
        )
        self.version = cache(self._version)

    def render(self, name: str, /, **values: object) -> str:
        return self._environment.get_template(name).render(values).strip() + "\n"

    def source(self, name: str) -> str:
        return self._loader.get_source(self._environment, name)[0]

    def _version(self) -> str:
        return digest([self.source(name) for name in self._loader.list_templates()])


def _quoted(text: str) -> str:
    """For prompts: every line is marked, so that untrusted text cannot pose as one of our sections."""
    return "\n".join(f"> {line}" for line in plaintext.printable(text).strip("\n").split("\n"))
