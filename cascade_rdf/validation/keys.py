"""Finds JSON keys that look misspelt. Any key is legal, but only the format's are read."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from cascade_rdf.annotation.documents import parse_json
from cascade_rdf.annotation.forms import ANNOTATION, CLIP, Field, Form, Group
from cascade_rdf.annotation.misspellings import nearest, nearest_key
from cascade_rdf.validation.rulebook import Rule
from cascade_rdf.validation.spelling import question

MISSPELT_KEY = Rule(
    "misspelt-key", "A JSON key that is no part of the format does not resemble one.", "warning"
)

_MOST_KEYS_COMPARED = 1000
#: A key must be this alike to one that has a value. A key left empty is a likelier target.
_VERY_ALIKE = 0.88


class Misspelling(NamedTuple):
    #: Of the object that has the key.
    pointer: str
    key: str
    hint: str


def misspellings(content: bytes) -> Iterator[Misspelling]:
    """Those of a JSON document that the reader has accepted."""
    document = parse_json(content)
    unknown = _unknown_keys(CLIP if "video" in document else ANNOTATION, document, "")
    for pointer, key, form, data in islice(unknown, _MOST_KEYS_COMPARED):
        empty = frozenset(one for one in form.keys if data.get(one) in (None, "", [], {}))
        if hint := _hint(key, form, empty):
            yield Misspelling(pointer, key, hint)


def _unknown_keys(form: Form, data: Any, at: str) -> Iterator[tuple[str, str, Form, Any]]:
    if not isinstance(data, dict):
        return
    yield from ((at, key, form, data) for key in sorted(data.keys() - form.keys) if key[:1] != "_")
    for part in form.parts:
        if isinstance(part, Field) or (isinstance(part, Group) and part.free):
            continue
        inner, here = data.get(part.key), f"{at}/{part.key}"
        if isinstance(inner, list):
            for position, item in enumerate(inner):
                yield from _unknown_keys(part.form, item, f"{here}/{position}")
        else:
            yield from _unknown_keys(part.form, inner, here)


@lru_cache(maxsize=1024)
def _hint(key: str, form: Form, empty: frozenset[str]) -> str:
    meant = nearest(key, sorted(form.keys), _VERY_ALIKE) or nearest_key(key, empty)
    return question(meant) if meant else ""
