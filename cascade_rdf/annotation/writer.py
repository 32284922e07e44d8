"""An annotation to release JSON, which reads back as the same graph."""

import json
from decimal import Decimal
from typing import Any

from cascade_rdf.annotation.forms import CLIP, SCHEMA_VERSION, TYPE, Field, Form, Group
from cascade_rdf.annotation.identity import reference_to
from cascade_rdf.annotation.model import Annotation, Record, Word
from cascade_rdf.annotation.spellings import LANES, REFERENCE
from cascade_rdf.errors import DataError


def to_json(annotation: Annotation) -> dict[str, Any]:
    """The annotation as a release document, with its lists in order of time."""
    if annotation.unplaced:
        raise DataError(
            f"release JSON has no place for <{annotation.unplaced[0]}>; "
            "`validate` says what is wrong with it"
        )
    cited = {one for record in annotation.records for to in record.links.values() for one in to}
    return {"schema_version": SCHEMA_VERSION, **_object(annotation.clip, CLIP, "", cited)}


def _object(record: Record, form: Form, group: str, cited: set[Record]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for part in form.parts:
        if isinstance(part, Field):
            said = _spelt(record, part, form, cited)
            said += [
                json.loads(bad.text) if bad.is_json else bad.text
                for bad in sorted(record.bad_values)
                if bad.json_key == group + part.key
            ]
            if said:  # RDF can give a single field several values; a list keeps them all
                data[part.key] = said if part.many or len(said) > 1 else said[0]
            elif not part.legacy and part.default is None and part.spelling.blank is not None:
                data[part.key] = [] if part.many else part.spelling.blank
        elif isinstance(part, Group):
            inner = _object(record, part.form, f"{group}{part.key}/", cited)
            blank = _object(Record(""), part.form, "", cited)
            if not record.parent or json.dumps(inner) != json.dumps(blank):
                data[part.key] = inner
        else:
            children = [child for child in record.children if child.category == part.form.category]
            items = [_object(child, part.form, "", cited) for child in sorted(children, key=_order)]
            data[part.key] = next(iter(items), {}) if part.single else items
    return data


def _spelt(record: Record, field: Field, form: Form, cited: set[Record]) -> list[Any]:
    name, spelling = field.property, field.spelling
    if spelling is REFERENCE:
        if next(p for p in form.flat if isinstance(p, Field) and p.property == name) is not field:
            return []  # an old name of a key that has been written already
        return sorted(reference_to(target, name) for target in record.links.get(name, []))
    if name == "recordId" and record in cited and not record.id:
        return [record.key]
    values = map(Word, record.types) if name == TYPE else record.values.get(name, [])
    said = [_write(field, value) for value in values]
    return [",".join(said)] if spelling is LANES and said else said


def _write(field: Field, value: Any) -> Any:
    """RDF input may hold a value of the wrong sort, which must not be coerced into a good one."""
    return field.spelling.write(value) if type(value) is field.spelling.sort else str(value)


def _order(record: Record) -> tuple[int, Decimal, str]:
    """By time; but holders of a repeated id keep their order, which decides what it means."""
    rank = max(within.get("repeatRank", int) or 0 for within in record.walk())
    return rank, record.start or record.get("atSeconds", Decimal) or Decimal(0), record.key
