"""The release's JSON as a JSON Schema, from the table of forms and the ontology's vocabularies."""

from collections import defaultdict
from functools import cache
from typing import Any

from cascade_rdf.annotation.forms import CLIP, SCHEMA_VERSION, TYPE, Field, Form, Group, Nested
from cascade_rdf.annotation.identity import EGO, OTHER_CAUSE, OTHER_PLACE, UNKNOWN
from cascade_rdf.annotation.model import ENTITIES
from cascade_rdf.annotation.spellings import LANES, QUOTED_ANSWER, REFERENCE, TIMESTAMP
from cascade_rdf.names import CASCADE, OWL, RDF, RDFS
from cascade_rdf.vocabulary import vocabulary

Schema = dict[str, Any]

#: The keys without which an object says too little to be scored.
_ESSENTIAL = {TYPE, "clipId", "startSeconds", "endSeconds", "atSeconds", "imageX", "imageY"}
_ENVELOPE = {"video", "annotation", "ego_vehicle"}
_SPELT: dict[object, Schema] = {
    TIMESTAMP: {"pattern": r"^([0-9]{1,3}:)?[0-9]{1,4}(\.[0-9]{1,6})?$"},
    LANES: {"pattern": "^(none|[0-9]{1,2}(, ?[0-9]{1,2})*)?$"},
    QUOTED_ANSWER: {"enum": ["True", "False"]},
}
_SENTINELS = {
    "becauseOf": f'"{UNKNOWN}" or "{OTHER_CAUSE}<text>"',
    "inEnvironment": f'"{OTHER_PLACE}"',
    "influencer": f'"{UNKNOWN}"',
    "audience": '"ego"',
}


def json_schema(strict: bool = False) -> Schema:
    """A closed schema of today's format, without legacy keys or words, for constrained decoding.

    With `strict` every key is required and the editor's layout keys are left out, as some
    decoders demand.

    >>> agent = json_schema()["properties"]["annotation"]["properties"]["agents"]["items"]
    >>> "oxd:Car" in agent["properties"]["type"]["enum"]
    True
    """
    schema = _object(CLIP, "Clip", strict)
    version = {"schema_version": {"type": "string", "enum": [SCHEMA_VERSION]}}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "CASCADE annotation",
        **schema,
        "properties": version | schema["properties"],
        "required": [*version] * strict + schema["required"],
    }


def _object(form: Form, entity: str, strict: bool, free: bool = False) -> Schema:
    entity = form.category if form.category in ENTITIES else entity
    properties, required = {}, []
    for part in form.parts:
        if isinstance(part, Field):
            if part.legacy:
                continue
            needed = part.property in _ESSENTIAL and part.default is None
            needed |= part.property == "recordId" and form.category in ENTITIES
            properties[part.key] = _field(part, entity, needed, strict)
        else:
            needed = part.key in _ENVELOPE
            inner = _object(part.form, entity, strict, isinstance(part, Group) and part.free)
            if isinstance(part, Nested) and not part.single:
                inner = {"type": "array", "items": inner}
            elif form is not CLIP and not needed:
                inner = {"anyOf": [inner, {"type": "null"}]}
            properties[part.key] = inner
        required += [part.key] * (needed or strict)
    schema = {"type": "object", "properties": properties, "required": required}
    if strict:
        return schema | {"additionalProperties": False}
    layout = {
        "^_": {"type": ["integer", "object", "null"] if form is CLIP else ["integer", "null"]}
    }
    return schema if free else schema | {"patternProperties": layout, "additionalProperties": False}


def _field(field: Field, entity: str, needed: bool, strict: bool) -> Schema:
    spelling = field.spelling
    schema: Schema = {"type": spelling.json_type, **_SPELT.get(spelling, {})}
    if spelling.root:
        schema["enum"] = _words(spelling.root, entity)
    if field.property in ("imageX", "imageY"):
        schema |= {"minimum": 0, "maximum": 1}
    if field.many:
        listed = {"type": "array", "items": schema} | ({"minItems": 1} if needed else {})
        schema = {"anyOf": [listed, schema]} if needed and not strict else listed
    elif not needed and field.default is None:
        schema["type"] = [spelling.json_type, "null"]
        if "enum" in schema:
            schema["enum"] = [*schema["enum"], *[""] * (not strict), None]
    return schema if field.property == TYPE else schema | {"description": _description(field)}


def _description(field: Field) -> str:
    meaning = vocabulary().terms[field.property].definition
    if field.spelling is TIMESTAMP:
        return f'{meaning} Written as minutes:seconds, such as "0:5.4".'
    if field.spelling is REFERENCE:
        sentinels = _SENTINELS.get(field.property, f'"{EGO}" or "{UNKNOWN}"')
        return f"{meaning} The id of a record in this document, or {sentinels}."
    return meaning


def _words(root: str, entity: str) -> list[str]:
    """The current wire strings under `root` that the ontology allows to this kind of entity."""
    known = vocabulary()
    return [
        wire
        for wire, name in known.wire_strings(root).items()
        if not known.terms[name].deprecated
        and all(
            any(known.is_a(owner, entity) for owner in _owners()[above])
            for above in known.ancestors(name)
            if above in _owners()
        )
    ]


@cache
def _owners() -> dict[str, list[str]]:
    """For each class of segment that only some entities may have, the classes of those entities."""
    said: dict[tuple[str, str], list[str]] = defaultdict(list)
    for subject, predicate, value in vocabulary().triples:
        said[subject.value, predicate.value].append(value.value)
    owners: dict[str, list[str]] = defaultdict(list)
    for name, term in vocabulary().terms.items():
        for restriction in said[term.iri, f"{RDFS}subClassOf"]:
            if said[restriction, f"{OWL}onProperty"] == [f"{CASCADE}ofEntity"]:
                for allowed in said[restriction, f"{OWL}allValuesFrom"]:
                    cells = said[allowed, f"{OWL}unionOf"]
                    while cells:
                        owners[name] += said[cells[0], f"{RDF}first"]
                        cells = said[cells[0], f"{RDF}rest"]
    return {name: [iri.removeprefix(CASCADE) for iri in iris] for name, iris in owners.items()}
