"""Elements in words, for lists of misses and differences."""

from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from cascade_rdf.annotation.model import Value, Word
from cascade_rdf.scoring.elements import TICKS, UNTIMED, Element, Link, Node, Type, Window
from cascade_rdf.vocabulary import vocabulary

_VERBS = {
    "because_of": "because of",
    "influenced_by": "influenced by",
    "action_target": "with the target",
    "containment": "in",
    "env_id": "in",
    "addressee": "addressed to",
    "link_to": "linked to",
    "audience": "meant for",
}


def label(name: str) -> str:
    term = vocabulary().terms.get(name)
    return term.label if term else name


def value_words(values: Iterable[Value]) -> str:
    return ", ".join(map(_value_words, values))


def _value_words(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Word):
        return label(value)
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


@lru_cache(maxsize=4096)
def type_words(type_: Type) -> str:
    """
    >>> type_words(Type("LightState", ("RedLight",), ("RoundShape",)))
    'red light [round]'
    """
    classes = " and ".join(map(label, type_.classes or [type_.category]))
    return f"{classes} [{', '.join(map(label, type_.facets))}]" if type_.facets else classes


@lru_cache(maxsize=4096)
def window_words(window: Window) -> str:
    start, end = ("?" if tick is None else f"{tick / TICKS:.10g}" for tick in window)
    return f"{start} to {end} s"


def name(node: Node | str) -> str:
    """An entity or placeholder in short, or a segment with its owner and time."""
    if isinstance(node, str):
        return label(node)
    if node.kind in ("clip", "ego"):
        return f"the {node.kind}"
    if node.is_segment:
        return f"{type_words(node.type)} of {name(node.entity)} at {window_words(node.window)}"
    return f"{type_words(node.type)} {node.record.id or ''}".rstrip()


def describe(element: Element) -> str:
    if isinstance(element, Link):
        words = f"{name(element.source)}, {_VERBS[element.kind]} {name(element.target)}"
        if element.type.facets:
            words += f" [{', '.join(map(label, element.type.facets))}]"
    else:
        words = name(element)
        if element.is_segment:
            return words
    return words if element.window == UNTIMED else f"{words} at {window_words(element.window)}"
