"""Checks requests against GitHub's published schemas, once `npm ci --prefix tests/contracts` has run."""

import json
import re
from functools import cache
from pathlib import Path

import graphql
import jsonschema

from .wire import Violation

PACKAGES = Path(__file__).parents[2] / "contracts" / "node_modules" / "@octokit"
OPENAPI_FILE = PACKAGES / "openapi" / "generated" / "api.github.com.json"
# The introspection result loads five times faster than the schema.graphql beside it.
GRAPHQL_FILE = PACKAGES / "graphql-schema" / "schema.json"


def contracts_installed():
    return OPENAPI_FILE.exists() and GRAPHQL_FILE.exists()


@cache
def published_graphql_schema():
    introspection = json.loads(GRAPHQL_FILE.read_bytes())
    return graphql.build_client_schema(introspection.get("data", introspection), assume_valid=True)


def check_rest(request):
    template = _template(request.method.lower(), request.path)
    if template is None:
        raise Violation(404, "GitHub's OpenAPI description has no such route")
    validator = _validator(request.method.lower(), template)
    declared = validator.schema["properties"]["query"]["properties"]
    numeric = {name for name, schema in declared.items() if schema.get("type") == "integer"}
    query = {
        name: int(text) if name in numeric and text.isdigit() else text
        for name, text in request.query.items()
    }
    sent = {"query": query} if request.body is None else {"query": query, "body": request.body}
    if error := jsonschema.exceptions.best_match(validator.iter_errors(sent)):
        # The message quotes the offending value first, which can be a whole comment.
        raise Violation(
            422, f"GitHub's OpenAPI description rejects {error.json_path}: {error.message[-300:]}"
        )


@cache
def _openapi():
    return json.loads(OPENAPI_FILE.read_bytes())


@cache
def _templates(method):
    """Each route's template and pattern, with literal segments ahead of parameters."""
    templates = [template for template, item in _openapi()["paths"].items() if method in item]
    templates.sort(key=lambda template: template.count("{"))
    return [(template, re.compile(re.sub(r"\{.+?\}", "[^/]+", template))) for template in templates]


def _template(method, path):
    return next((template for template, pattern in _templates(method) if pattern.fullmatch(path)), None)


@cache
def _validator(method, template):
    operation = _openapi()["paths"][template][method]
    parameters = _json_schema(operation.get("parameters", []))
    query = {item["name"]: item["schema"] for item in parameters if item["in"] == "query"}
    parts = {"query": {"type": "object", "properties": query}}
    body = operation.get("requestBody", {})
    if body:
        parts["body"] = body["content"]["application/json"]["schema"]
    required = ["query", "body"] if body.get("required") else ["query"]
    schema = _json_schema({"type": "object", "properties": parts, "required": required})
    return jsonschema.Draft4Validator(schema)


def _json_schema(node):
    """Plain JSON Schema for a piece of OpenAPI 3.0."""
    if isinstance(node, list):
        return [_json_schema(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        _, _, section, name = node["$ref"].split("/")
        return _json_schema(_openapi()["components"][section][name])
    schema = {key: _json_schema(value) for key, value in node.items()}
    # GitHub ignores a field that it does not know, so a misspelt one would otherwise go unnoticed.
    if schema.get("type") == "object" and "properties" in schema:
        schema.setdefault("additionalProperties", False)
    return {"anyOf": [schema, {"type": "null"}]} if schema.pop("nullable", False) else schema
