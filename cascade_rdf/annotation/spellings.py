"""How each sort of value is spelt in the release's JSON, in both directions."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from cascade_rdf.annotation.model import Value, Word
from cascade_rdf.vocabulary import vocabulary

_TIMESTAMP = re.compile(r"(?:([0-9]{1,9}):)?([0-9]+(?:\.[0-9]+)?)")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
# Oxigraph computes with decimals of at most 18 places.
_FINEST = Decimal("1e-18")
_LARGEST = 10**9


class Unreadable(Exception):
    """Carries the subclass of cascade:BadValue that names the fault."""

    def __init__(self, fault: str = "MistypedValue") -> None:
        self.fault = fault


@dataclass(frozen=True, eq=False)
class Spelling:
    """`read` gives the values that one JSON value means; `write` spells one value."""

    sort: type
    read: Callable[[Any], list[Value]]
    write: Callable[[Any], Any]
    json_type: str
    blank: Any = None  # written when there is no value; with None, the key is left out
    root: str | None = None  # for words, the class under which they fall


def _decimal(raw: Any) -> Decimal:
    """A JSON number, or one that a model put in quotes."""
    if type(raw) in (int, float) or (type(raw) is str and _NUMBER.fullmatch(raw)):
        number = Decimal(str(raw))
        if number.is_finite() and abs(number) < _LARGEST:
            return (number.quantize(_FINEST) + 0).normalize()  # adding zero unsigns -0
    raise Unreadable


def _integer(raw: Any) -> int:
    number = _decimal(raw)
    if number != int(number):
        raise Unreadable
    return int(number)


@lru_cache(maxsize=4096)
def _seconds(text: str) -> Decimal:
    if match := _TIMESTAMP.fullmatch(text):
        return _decimal(format(int(match[1] or 0) * 60 + _decimal(match[2]), "f"))
    raise Unreadable


def _read_time(raw: Any) -> list[Value]:
    try:
        return [_seconds(raw if type(raw) is str else format(_decimal(raw), "f"))]
    except Unreadable:
        raise Unreadable("UnreadableTime") from None


def _write_time(seconds: Decimal) -> str:
    if seconds < 0:
        return format(seconds, "f")
    minutes, rest = divmod(seconds, 60)
    text = format(rest.normalize(), "f")
    return f"{int(minutes)}:{text}" if "." in text else f"{int(minutes)}:{text}.0"


def _read_text(raw: Any) -> list[Value]:
    if type(raw) not in (str, int):
        raise Unreadable
    return [str(raw)]


def _truth(raw: Any) -> bool:
    text = str(raw).lower()
    if text not in ("true", "false"):
        raise Unreadable
    return text == "true"


def _read_duration(raw: Any) -> list[Value]:
    seconds = _decimal(raw)
    return [seconds] if seconds > 0 else []  # otherwise unknown


def _read_lanes(raw: Any) -> list[Value]:
    if raw == "none":
        return []
    parts = [part.strip() for part in raw.split(",")] if type(raw) is str else [raw]
    lanes = sorted({_integer(part) for part in parts if part != ""})
    return [*lanes]


def words(root: str, unset: str | None = None) -> Spelling:
    """The wire strings of the terms under `root`. The string `unset` means no value."""

    def read(raw: Any) -> list[Value]:
        if type(raw) is not str:
            raise Unreadable
        if name := vocabulary().wire_strings(root).get(raw):
            return [Word(name)]
        if raw == unset:
            return []
        raise Unreadable("UnrecognisedWord")

    def write(name: str) -> str:
        term = vocabulary().terms.get(name)
        return (term and term.wire_string) or name

    return Spelling(Word, read, write, "string", "", root)


TEXT = Spelling(str, _read_text, str, "string", "")
TIMESTAMP = Spelling(Decimal, _read_time, _write_time, "string", "")
NUMBER = Spelling(Decimal, lambda raw: [_decimal(raw)], float, "number")
DURATION = Spelling(Decimal, _read_duration, float, "number")
COUNT = Spelling(int, lambda raw: [_integer(raw)], int, "integer")
LANES = Spelling(int, _read_lanes, str, "string", "")
#: False and absent mean the same.
FLAG = Spelling(bool, lambda raw: [True] if _truth(raw) else [], bool, "boolean", False)
#: Yes, no or unanswered.
ANSWER = Spelling(bool, lambda raw: [_truth(raw)], bool, "boolean")
QUOTED_ANSWER = Spelling(bool, ANSWER.read, str, "string")
#: An id or a sentinel; the reader resolves it once the whole document is known.
REFERENCE = Spelling(str, _read_text, str, "string", "")
