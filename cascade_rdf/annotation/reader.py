"""Release JSON to an annotation. It judges nothing: what it cannot read, it keeps as written."""

import json
from typing import Any

from cascade_rdf.annotation.forms import CLIP, TYPE, Field, Form, Group
from cascade_rdf.annotation.identity import Reference, identify
from cascade_rdf.annotation.model import Annotation, BadValue, Record
from cascade_rdf.annotation.spellings import ANSWER, QUOTED_ANSWER, REFERENCE, Spelling, Unreadable
from cascade_rdf.errors import DataError


def from_json(document: dict[str, Any], clip_id: str) -> Annotation:
    """Read a parsed document, or the editor's export, which is its `annotation` object alone.

    Raises DataError only where something other than records stands in the place of records.
    """
    bare = "video" not in document
    reader = _Reader("/annotation" if bare else "")
    if bare:
        document = {"video": {"clip_id": clip_id}, "annotation": document}
    clip = Record("Clip", pointer="")
    reader.fill(clip, CLIP, document, "", "")
    annotation = Annotation(clip, reader.unknown_keys - {"schema_version"})
    identify(annotation, reader.references)
    return annotation


class _Reader:
    def __init__(self, added_prefix: str) -> None:
        self.added_prefix = added_prefix  # pointers lead into the file as it was given
        self.references: list[Reference] = []
        self.unknown_keys: set[str] = set()

    def fill(
        self, record: Record, form: Form, data: Any, at: str, group: str, free: bool = False
    ) -> None:
        """Read the object at pointer `at`, which is the record's own or its `group`."""
        if type(data) is not dict:
            raise DataError(f"{at} should be an object, not {_sketch(data)}")
        if not free and not form.keys.issuperset(data):
            place = record.category + "." if record.parent else ""
            unknown = (key for key in data.keys() - form.keys if not key.startswith("_"))
            self.unknown_keys.update(f"{place}{group.replace('/', '.')}{key}" for key in unknown)
        for part in form.parts:
            raw = data.get(part.key)
            if type(part) is Field:
                if part.many and type(raw) is list:
                    for position, item in enumerate(raw):
                        self._value(record, part, item, at, group, f"/{position}")
                elif (raw is not None and raw != "") or part.default is not None:
                    self._value(record, part, raw, at, group)
                continue
            here = f"{at}/{part.key}"
            if isinstance(part, Group):
                if not record.parent:
                    here = here.removeprefix(self.added_prefix)
                if raw or not record.parent:  # only the envelope's groups have defaults
                    self.fill(record, part.form, raw or {}, here, f"{group}{part.key}/", part.free)
            elif not isinstance(part, Field):
                if part.single:
                    self._child(record, part.form, raw or {}, here)
                elif type(raw) is list:
                    for position, item in enumerate(raw):
                        if type(item) is dict or not _says_nothing(item):
                            self._child(record, part.form, item, f"{here}/{position}")
                elif raw:
                    raise DataError(f"{here} should be a list, not {_sketch(raw)}")

    def _child(self, parent: Record, form: Form, data: Any, at: str) -> None:
        child = Record(form.category, parent, at)
        parent.children.append(child)
        self.fill(child, form, data, at, "")

    def _value(
        self, record: Record, field: Field, raw: Any, at: str, group: str, index: str = ""
    ) -> None:
        """Read a field's value, or the one at `index` in its list."""
        spelling = field.spelling
        if (not raw or (type(raw) is str and raw.isspace())) and _says_nothing(raw, spelling):
            if field.default is None:
                return
            raw = field.default
        try:
            values = spelling.read(raw)
        except Unreadable as unreadable:
            is_json = type(raw) is not str
            text = json.dumps(raw, sort_keys=True, ensure_ascii=False) if is_json else raw
            record.bad_values.append(
                BadValue(group + field.key, text, is_json, unreadable.fault, field.property)
            )
            return
        if spelling is REFERENCE:
            pointer = f"{at}/{field.key}{index}"
            self.references.append(Reference(record, field.property, str(values[0]), pointer))
        elif field.property == TYPE:
            record.types = sorted({*record.types, *map(str, values)})
        elif values:
            record.values[field.property] = values


def _says_nothing(raw: Any, spelling: Spelling | None = None) -> bool:
    if type(raw) is str:
        return not raw or raw.isspace()
    if raw is False:
        return spelling not in (ANSWER, QUOTED_ANSWER)
    return raw is None or raw == []


def _sketch(raw: Any) -> str:
    text = json.dumps(raw)
    return text if len(text) <= 40 else text[:37] + "..."
