"""Finds the changes to OpenAPI 3 files that would break an existing client."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autoresearch.regression.dimensions import checkout
from autoresearch.regression.dimensions.attempts import BrokenError, UnmeasuredError
from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.regression.dimensions.openapi_compatibility import Compatibility
from autoresearch.regression.dimensions.openapi_document import Node, OpenApiSpec, mapping, scalars, sequence
from autoresearch.text.plaintext import count

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class _Operation:
    title: str
    parameters: dict[str, tuple[str, Node]]
    """Each with its title, by what identifies it to a client."""
    body: Node
    successes: dict[str, Node]


def compare(patterns: tuple[str, ...], base: SideRunner, candidate: SideRunner) -> tuple[str, list[str]]:
    before, after = checkout.find(base.tree, patterns), checkout.find(candidate.tree, patterns)
    total, breaks = 0, []
    for name, path in before.items():
        old = OpenApiSpec(path, f"{name} on the base", UnmeasuredError)
        operations = _operations(old)
        total += len(operations)
        if name not in after:
            breaks.append(f"{name} was removed.")
            continue
        try:
            new = OpenApiSpec(after[name], f"{name} on the change", BrokenError)
            breaks += [f"{name}: {found}." for found in _breaks(operations, old, new)]
        except BrokenError as error:
            breaks.append(str(error))
        except RecursionError as error:
            raise UnmeasuredError(
                f"{name} nests too deeply. Compare it with `regression.api_contract.command` instead."
            ) from error
    if not total:
        raise UnmeasuredError(
            "No file that matches `openapi` has an operation on the base. Check the patterns in "
            "`regression.api_contract.openapi`."
        )
    return count(total, "OpenAPI operation"), breaks


def _operations(document: OpenApiSpec) -> dict[tuple[str, str], _Operation]:
    operations = {}
    for key, value in mapping(document.root.get("paths")).items():
        if not (path := str(key)).startswith("/"):
            continue
        item = document.resolve(value)
        for method in filter(item.__contains__, METHODS):
            node = mapping(item[method])
            declared = sequence(item.get("parameters")) + sequence(node.get("parameters"))
            responses = mapping(node.get("responses")).items()
            # A client never sees a placeholder's name, so renaming one changes nothing.
            operations[method, _PLACEHOLDER.sub("{}", path)] = _Operation(
                f"{method.upper()} {path}",
                dict(_parameter(document.resolve(parameter), path) for parameter in declared),
                document.resolve(node.get("requestBody")),
                {str(code): document.resolve(reply) for code, reply in responses if str(code)[:1] == "2"},
            )
    return operations


def _parameter(node: Node, path: str) -> tuple[str, tuple[str, Node]]:
    place, name = ("".join(scalars([node.get(key)])) for key in ("in", "name"))
    title = f"the {place} parameter {name}"
    if place == "path" and name in (placeholders := _PLACEHOLDER.findall(path)):
        return str(placeholders.index(name)), (title, node)
    return title.lower() if place == "header" else title, (title, node)


def _breaks(before: dict[tuple[str, str], _Operation], old: OpenApiSpec, new: OpenApiSpec) -> Iterator[str]:
    after = _operations(new)
    sent, received = Compatibility(old, new, sent=True), Compatibility(old, new, sent=False)
    for key, was in before.items():
        if not (now := after.get(key)):
            yield f"{was.title} was removed"
            continue
        yield from _request_breaks(was, now, sent)
        for code, response in was.successes.items():
            where = f"the {code} response of {was.title}"
            if code in now.successes:
                yield from _content_breaks(where, response, now.successes[code], received)
            else:
                yield f"{where} was removed"


def _request_breaks(was: _Operation, now: _Operation, sent: Compatibility) -> Iterator[str]:
    for key, (title, parameter) in now.parameters.items():
        _, earlier = was.parameters.get(key, ("", {}))
        if parameter.get("required") and not earlier.get("required") and parameter.get("in") != "path":
            yield f"{was.title} now requires {title}"
        if earlier:
            yield from sent.breaks(f"{title} of {was.title}", earlier.get("schema"), parameter.get("schema"))
    if now.body.get("required") and not was.body.get("required"):
        yield f"{was.title} now requires a request body"
    if now.body:
        yield from _content_breaks(f"the request of {was.title}", was.body, now.body, sent)


def _content_breaks(where: str, was: Node, now: Node, schemas: Compatibility) -> Iterator[str]:
    offered = mapping(now.get("content"))
    for media_type, content in mapping(was.get("content")).items():
        if media_type in offered:
            old, new = mapping(content), mapping(offered[media_type])
            yield from schemas.breaks(where, old.get("schema"), new.get("schema"))
        else:
            yield f"{where} can no longer be {media_type}"
