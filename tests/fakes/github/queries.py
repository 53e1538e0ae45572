"""Validates and executes GraphQL requests."""

from functools import cache
from pathlib import Path

import graphql

from .contracts import contracts_installed, published_graphql_schema
from .nodes import QueryError, Root
from .wire import Violation, json_response


@cache
def fake_schema():
    return graphql.build_schema(Path(__file__).with_name("schema.graphql").read_text(encoding="utf-8"))


def is_mutation(request):
    try:
        document = _parse(request.fields.get("query", ""))
    except graphql.GraphQLSyntaxError:
        return False
    operation = graphql.get_operation_ast(document, request.fields.get("operationName"))
    return operation is not None and operation.operation is graphql.OperationType.MUTATION


def execute(hub, request):
    query = request.fields.get("query", "")
    if problem := _problem(query):
        raise Violation(400, problem)
    result = graphql.execute_sync(
        fake_schema(),
        _parse(query),
        Root(hub, request.token),
        variable_values=request.fields.get("variables"),
        operation_name=request.fields.get("operationName"),
    )
    # A field that fails does not change the status: it is 200, with the errors beside the data.
    errors = {"errors": [_error_payload(error) for error in result.errors]} if result.errors else {}
    return json_response(200, {"data": result.data, **errors})


_parse = cache(graphql.parse)


@cache
def _problem(query):
    try:
        document = _parse(query)
    except graphql.GraphQLSyntaxError as error:
        return error.message
    if contracts_installed() and (errors := graphql.validate(published_graphql_schema(), document)):
        return f"GitHub's GraphQL schema rejects the query: {errors[0].message}"
    if errors := graphql.validate(fake_schema(), document):
        return f"The fake's GraphQL schema rejects the query: {errors[0].message}"
    return None


def _error_payload(error):
    # Anything else is a variable of the wrong type, or a bug in the fake.
    if not isinstance(error.original_error, QueryError):
        raise Violation(400, error.message)
    return {"type": error.original_error.type, **error.formatted}
