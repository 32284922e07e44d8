import copy

import pytest
from jsonschema import Draft202012Validator

from cascade_rdf import generate, read
from cascade_rdf.annotation.json_schema import json_schema
from tests.scoring.clips import objects_in
from tests.support import example_documents

VALIDATOR = Draft202012Validator(json_schema())


def test_examples_and_generated_clips_are_valid():
    Draft202012Validator.check_schema(json_schema())
    for document in [*example_documents().values(), *generate(20, stage=2), *generate(20)]:
        VALIDATOR.validate(document)


@pytest.mark.parametrize(
    ("record_id", "changes", "valid"),
    [
        ("Agent1", {"_track_index": 0, "name": None}, True),
        ("AgentAction1", {"action_type": "oxd:Walk"}, True),
        ("EgoAction1", {"type": "oxd:Walk"}, False),
        ("EgoAction1", {"type": "fst:Stop"}, False),
        ("EgoAction1", {"type": "oxd:NotMove"}, False),
        ("EgoAction1", {"type": ""}, False),
        ("EgoAction1", {"start_timestamp": "3 s"}, False),
        ("EgoAction1", {"because": ["Object1"]}, False),
        ("EgoAction1", {"because_of": "Object1"}, False),
        ("Agent1", {"type": "fst:StopSign"}, False),
        ("Agent1", {"keypoints": [{"timestamp": "0:1.0", "x": 640, "y": 0.5}]}, False),
        ("Agent1", {"keypoints": [{"x": 0.5, "y": 0.5}]}, False),
    ],
)
def test_what_a_decoder_may_write(record_id, changes, valid):
    document = copy.deepcopy(example_documents()["van-at-stop-sign"])
    next(one for one in objects_in(document) if one.get("id") == record_id).update(changes)
    assert VALIDATOR.is_valid(document) == valid


def instance(schema, choice):
    """A document that fills every key, taking the word at `choice` from each vocabulary."""
    schema = schema.get("anyOf", [schema])[0]
    if "enum" in schema:
        return schema["enum"][choice % len(schema["enum"])]
    kind = schema["type"][0] if isinstance(schema["type"], list) else schema["type"]
    if kind == "object":
        return {key: instance(inner, choice) for key, inner in schema["properties"].items()}
    if kind == "array":
        return [instance(schema["items"], choice)]
    return {"string": "1", "number": 0.5, "integer": 1, "boolean": True}[kind]


def test_the_strict_schema_requires_every_key_and_allows_only_what_is_readable():
    schema = json_schema(strict=True)
    Draft202012Validator.check_schema(schema)
    for part in objects_in(schema):
        if part.get("type") == "object":
            assert part["required"] == list(part["properties"])
            assert part["additionalProperties"] is False and "patternProperties" not in part
    for choice in range(40):
        document = instance(schema, choice)
        Draft202012Validator(schema).validate(document)
        annotation = read(document)
        assert not annotation.unknown_keys
        assert not [bad for record in annotation.records for bad in record.bad_values]
