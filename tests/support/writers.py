"""A script for the fake model that plays `learn`'s scout and writers."""

import re

CART = "# The cart\n\n`shop/cart.py:total` adds the tax from `tax_on()`.\n"


def page_of(request):
    """The path of the page that a writer is asked for. None for any other request."""
    return (
        re.match(r"# Page: (.+)", request.question)[1]
        if request.system.startswith("# Role: writer")
        else None
    )


class ScriptedWriters:
    """`model.script = ScriptedWriters()` documents the shop in `docs/cart.md`, in 2 calls.

    `pages` maps a page's name (`summary` for that mode) to its text, or to a list of replies of which the last
    repeats. Requests of other commands go to `otherwise`.
    """

    def __init__(self, pages=None, sources=("shop/cart.py",), otherwise=None):
        pages = {"cart": CART} if pages is None else pages
        self.pages = {name: list(text) if isinstance(text, list) else [text] for name, text in pages.items()}
        self.sources = list(sources)
        self._otherwise = otherwise

    def __call__(self, request):
        if request.system.startswith("# Role: scout"):
            return {
                "pages": [
                    {"name": n, "purpose": f"Explain {n}.", "sources": self.sources} for n in self.pages
                ]
            }
        if (path := page_of(request)) is None:
            return self._otherwise(request)
        replies = self.pages.get(path.rpartition("/")[2].removesuffix(".md"), [CART])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        return {"text": reply} if isinstance(reply, str) else reply
