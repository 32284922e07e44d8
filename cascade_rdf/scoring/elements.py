"""What is compared: typed, timed nodes and the links between them."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from cascade_rdf.annotation.model import Record
from cascade_rdf.vocabulary import vocabulary

CAUSAL_KINDS = ("because_of", "influenced_by", "action_target")
SPATIAL_KINDS = ("containment", "pose")
KINDS = (
    *("agent", "traffic_object", "traffic_light", "environment"),
    *("action", "property", "light_state", "object_state", "condition"),
    *CAUSAL_KINDS,
    *SPATIAL_KINDS,
)

#: Times are whole microseconds, so that an IoU of exactly 0.7 meets a threshold of 0.7.
TICKS = 1_000_000
Window = tuple[int | None, int | None]
UNTIMED: Window = (None, None)


class Type(NamedTuple):
    """Classes, and the values that qualify them. A word outside the ontology is in quotes."""

    category: str = ""
    classes: tuple[str, ...] = ()
    facets: tuple[str, ...] = ()


@dataclass(eq=False, slots=True)
class Node:
    """The clip, an entity or a segment."""

    kind: str
    record: Record
    type: Type
    window: Window
    owner: "Node | None"
    keypoints: tuple[tuple[float, float, float], ...] = ()  # seconds, x, y
    detail: str = ""  # all else that it says, where that is compared
    is_segment: bool = False
    children: list["Node"] = field(default_factory=list)

    @property
    def entity(self) -> "Node":
        return self.owner if self.is_segment and self.owner else self


@dataclass(eq=False, slots=True)
class Link:
    """One reference. Influences and containments run from an entity, and have a window."""

    kind: str
    record: Record  # the one that holds the reference
    source: Node
    target: Node | str  # a placeholder is a word, equal to the same word in another clip
    type: Type = field(default=Type())
    window: Window = UNTIMED
    detail: str = ""

    @property
    def is_timed(self) -> bool:
        return self.record is not self.source.record


Element = Node | Link


def span(window: Window) -> tuple[int, int] | None:
    """The window, if it is readable and has a length."""
    start, end = window
    return (start, end) if start is not None and end is not None and start < end else None


def iou(one: Window, other: Window) -> float:
    """Intersection over union. A window that is unreadable or has no length meets only its like.

    >>> iou((0, 6), (2, 8)), iou((3, 3), (3, 3)), iou((None, 8), (0, 8))
    (0.5, 1.0, 0.0)
    """
    if one == other:
        return 1.0
    (a, b), (c, d) = one, other
    if a is None or b is None or c is None or d is None:
        return 0.0
    shared = min(b, d) - max(a, c)
    return shared / (max(b, d) - min(a, c)) if shared > 0 else 0.0


@lru_cache(maxsize=4096)
def similarity(one: Type, other: Type) -> float:
    """The Dice coefficient of the classes that two types fall under, below their category.

    >>> car, truck, adult = (Type("Agent", (name,)) for name in ("Car", "Truck", "Adult"))
    >>> similarity(car, truck), similarity(car, adult)
    (0.5, 0.0)
    """
    if one == other:
        return 1.0
    first, second = _lineage(one), _lineage(other)
    if one.classes == other.classes:  # red for green earns nothing by being round too
        first, second = first.union(one.facets), second.union(other.facets)
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def _lineage(type_: Type) -> set[str]:
    known = vocabulary()
    above = (known.ancestors(name) if name in known.terms else (name,) for name in type_.classes)
    return set[str]().union(*above).difference(known.ancestors(type_.category))
