"""What our GraphQL queries share: their files, their variables, and paging."""

from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from typing import Any


def read_query(name: str) -> str:
    return files(__package__).joinpath(f"{name}.graphql").read_text(encoding="utf-8")


def owner_and_name(repository: str) -> dict[str, str]:
    owner, name = repository.split("/")
    return {"owner": owner, "name": name}


def all_nodes(
    first: Mapping[str, Any], connections: Iterable[str], fetch: Callable[..., Any]
) -> tuple[Any, dict[str, list[Any]]]:
    """Pages through several connections of one object at once. Returns its last copy, and their nodes.

    `fetch` takes each connection's cursor under the connection's name. A connection that the object lacks
    is empty, and null nodes are left out.
    """
    nodes: dict[str, list[Any]] = {key: [] for key in connections}
    cursors: dict[str, str | None] = dict.fromkeys(nodes)
    parent = first
    while True:
        pages = {key: parent[key] for key in nodes if key in parent}
        for key, page in pages.items():
            nodes[key] += filter(None, page["nodes"])
            cursors[key] = page["pageInfo"]["endCursor"] or cursors[key]
        if not any(page["pageInfo"]["hasNextPage"] for page in pages.values()):
            return parent, nodes
        parent = fetch(**cursors)
