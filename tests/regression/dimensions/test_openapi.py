import json

import pytest
import yaml

from autoresearch.regression.dimensions.api_contract import measure
from autoresearch.settings.regression import ApiContract

SETTINGS = ApiContract(openapi="api.*")
API = """
openapi: 3.1.0
paths:
  /pets/{id}:
    parameters: [{in: path, name: id, required: true, schema: {type: integer}}]
    delete: {responses: {204: {}}}
    put:
      parameters: [{$ref: '#/components/parameters/Mode'}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Edit'}}}}
      responses:
        200: {content: {text/json: {schema: {$ref: '#/components/schemas/Pet'}}}}
        404: {}
components:
  parameters:
    Mode: {in: query, name: mode, schema: {enum: [fast, safe]}}
  schemas:
    Edit:
      required: [size]
      properties:
        size: {type: integer, minimum: 0}
        note: {}
        made: {readOnly: true}
        kind: {anyOf: [{enum: [cat, dog]}, {type: 'null'}]}
    Pet:
      allOf: [{$ref: '#/components/schemas/Pet'}, {properties: {age: {type: number}}}]
      properties:
        young: {type: array, items: {$ref: '#/components/schemas/Pet'}}
        tags: {type: array, items: {properties: {label: {type: string}}}}
        pin: {writeOnly: true}
"""
REQUEST, RESPONSE = "the request of PUT /pets/{id}", "the 200 response of PUT /pets/{id}"


def compared(sides, before, after):
    return measure(SETTINGS, *sides({"api.yaml": before}, {"api.yaml": after}))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("delete:", "post:", "DELETE /pets/{id} was removed"),
        ("204:", "202:", "the 204 response of DELETE /pets/{id} was removed"),
        (
            "name: mode,",
            "name: mode, required: true,",
            "PUT /pets/{id} now requires the query parameter mode",
        ),
        ("[fast, safe]", "[safe]", "the query parameter mode of PUT /pets/{id} no longer accepts fast"),
        ("requestBody: {", "requestBody: {required: true, ", "PUT /pets/{id} now requires a request body"),
        ("[size]", "[size, note]", f"{REQUEST} now requires note"),
        ("[cat, dog]", "[cat]", f"{REQUEST} no longer accepts dog for kind"),
        ("note: {}", "note: {enum: [a, b]}", f"{REQUEST} now accepts only a or b for note"),
        ("integer, minimum", "string, minimum", f"size in {REQUEST} changed type from integer to string"),
        ("label:", "title:", f"{RESPONSE} no longer has tags[].label"),
        ("text/json", "text/xml", f"{RESPONSE} can no longer be text/json"),
        (
            "type: string",
            "type: string, nullable: true",
            f"tags[].label in {RESPONSE} changed type from string to null or string",
        ),
        ("type: number", "type: string", f"age in {RESPONSE} changed type from number to string"),
    ],
)
def test_breaks(sides, old, new, expected):
    assert compared(sides, API, API.replace(old, new)).breaks == (f"api.yaml: {expected}.",)


@pytest.mark.parametrize(
    "changes",
    [
        {"{id}": "{pet}", "name: id": "name: pet"},
        {"200:": "'200':", "404:": "410:"},
        {"Pet": "Animal"},
        {"note: {}": "note: {example: 0000-00-00, default: =}"},
        {"[fast, safe]": "[safe, slow, fast]", "[size]": "[made]"},
        {"integer, minimum": "number, minimum", "age: {type: number": "age: {type: integer"},
        {"pin: {writeOnly: true}": "colour: {}"},
    ],
)
def test_compatible_changes(sides, changes):
    after = API
    for old, new in changes.items():
        after = after.replace(old, new)
    assert compared(sides, API, after).summary == "No breaks; compared 2 OpenAPI operations."


def test_a_removed_path_in_json(sides):
    before = json.dumps(yaml.safe_load(API), indent="\t")
    result = measure(SETTINGS, *sides({"api.json": before}, {"api.json": before.replace("/pets", "/cats")}))
    assert result.breaks == (
        "api.json: PUT /pets/{id} was removed.",
        "api.json: DELETE /pets/{id} was removed.",
    )


def test_a_removed_file(sides):
    assert measure(SETTINGS, *sides({"api.yaml": API}, {})).breaks == ("api.yaml was removed.",)


UNUSABLE = {
    "syntax": "{",
    "version": "swagger: '2.0'",
    "list": "[]",
    "bytes": b"\xff",
    "tag": "a: !!bool b",
    "reference": API.replace("Edit:", "Other:"),
}


@pytest.mark.parametrize("fault", UNUSABLE)
def test_an_unusable_file_on_the_base_is_unavailable(sides, fault):
    assert compared(sides, UNUSABLE[fault], API).unavailable


@pytest.mark.parametrize("fault", UNUSABLE)
def test_an_unusable_file_on_the_candidate_is_a_break(sides, fault):
    (found,) = compared(sides, API, UNUSABLE[fault]).breaks
    assert found.startswith("api.yaml on the change")


def test_a_reference_to_another_file_is_not_passed_over(sides):
    result = compared(sides, API, API.replace("#/components/schemas/Edit", "edit.yaml"))
    assert result.unavailable and "Bundle" in result.summary


def test_aliases_are_not_expanded(sides):
    levels = "".join(
        f"x{n + 1}: &x{n + 1} {{<<: [*x{n}, *x{n}], allOf: [*x{n}, *x{n}]}}\n" for n in range(40)
    )
    text = (
        "x0: &x0 {type: string}\n" + levels + API.replace("note: {}", "note: {allOf: [*x40], enum: [*x40]}")
    )
    result = compared(sides, text, text)
    assert result.ran and not result.breaks
