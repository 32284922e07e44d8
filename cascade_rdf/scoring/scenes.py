"""An annotation as a scene: its elements, free of ids and in an order that only content decides."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, lru_cache
from statistics import fmean
from typing import Literal

from cascade_rdf.annotation.forms import TYPE
from cascade_rdf.annotation.identity import reference_to
from cascade_rdf.annotation.model import (
    PLACEHOLDERS,
    TRACKS,
    Annotation,
    Record,
    Value,
    Word,
)
from cascade_rdf.scoring.canonical import canonical_order
from cascade_rdf.scoring.elements import SPATIAL_KINDS, TICKS, Element, Link, Node, Type, Window
from cascade_rdf.scoring.wording import label, value_words
from cascade_rdf.vocabulary import vocabulary

#: How much of an annotation a scene holds. `everything` adds stubs, attributes and free text.
Extent = Literal["causal", "spatial", "everything"]

Reference = tuple[str, Record, Record, Record | None]  # kind, holder, source, target

_NODES = {
    "Clip": "clip",
    "Ego": "ego",
    "Agent": "agent",
    "TrafficObject": "traffic_object",
    "TrafficLight": "traffic_light",
    "SignalHead": "signal_head",
    "Environment": "environment",
    "Action": "action",
    "ActorProperty": "property",
    "LightState": "light_state",
    "ObjectState": "object_state",
    "Condition": "condition",
    "EgoRelativePose": "pose",
}
#: Segments that are links from their owner: each one's kind, and the property that it links by.
_TIMED_LINKS = {
    "Influence": ("influenced_by", "influencer"),
    "Containment": ("containment", "inEnvironment"),
    "LaneControl": ("containment", "inEnvironment"),
}
_LINKS = {"becauseOf": "because_of", "actionTarget": "action_target"}
_UNSCORED_LINKS = {
    "addressee": "addressee",
    "linkedTo": "link_to",
    "audience": "audience",
    "inEnvironment": "env_id",  # of a condition, where it names no environment
}
#: The properties that are part of a type, by category or class.
_FACETS = {
    "LightState": ("lightShape", "lightMode"),
    "ObjectState": ("motion", "opening"),
    "EgoRelativePose": ("position", "direction"),
    "Containment": ("lane", "near", "edge"),
    "LaneControl": ("lane", "near", "edge"),
    "SignalProperty": ("signalSource", "signalIntent", "heldSign"),
}
_IDS = ("recordId", "repeatRank", "clipId")
NOWHERE = "nothing"
_COORDINATES = ("atSeconds", "imageX", "imageY")
_MOST_KEYPOINTS = 32


class Scene:
    """`nodes` start with the clip. Two scenes have the same `form` only if they say the same."""

    def __init__(self, annotation: Annotation, extent: Extent) -> None:
        self.annotation = annotation
        builder = _Builder(annotation, extent)
        nodes, links = builder.nodes, builder.links
        labels = [str((*node.type, node.window, node.keypoints, node.detail)) for node in nodes]
        order = canonical_order(labels, _edges(nodes, links))
        order.sort(key=bool)  # the clip first
        self.nodes = [nodes[position] for position in order]
        place: dict[Node | str | None, int] = {node: at for at, node in enumerate(self.nodes)}
        for node in self.nodes:
            if node.owner:
                node.owner.children.append(node)
        keys = {
            link: (place[link.source], place.get(link.target, -1), _label(link)) for link in links
        }
        self.links = sorted(links, key=keys.__getitem__)
        self.form = (
            [(labels[position], place.get(nodes[position].owner, -1)) for position in order],
            [keys[link] for link in self.links],
        )

    @property
    def clip(self) -> Node:
        return self.nodes[0]

    @property
    def elements(self) -> list[Element]:
        return [*self.nodes, *self.links]

    @cached_property
    def bundles(self) -> dict[tuple[str, Node, Node | str], list[Link]]:
        """The links by kind and ends."""
        bundles = defaultdict(list)
        for link in self.links:
            bundles[link.kind, link.source, link.target].append(link)
        return dict(bundles)


def facets_of(record: Record) -> tuple[str, ...]:
    return _FACETS.get(record.type) or _FACETS.get(record.category, ())


def attributes(record: Record) -> dict[str, list[Value]]:
    """All that a record says besides its id, its links and the entities and segments within it."""
    said = {name: values for name, values in record.values.items() if name not in _IDS}
    if record.types:
        said[TYPE] = [*map(Word, record.types)]
    for bad in sorted(record.bad_values):
        said[bad.in_place_of] = [*said.get(bad.in_place_of, []), bad.text]
    for category, name in (("Keypoint", "keypoints"), ("QualityIssue", "quality issues")):
        within = (attributes(child) for child in record.children if child.category == category)
        if listed := sorted(map(_in_brief, within)):
            said[name] = ["; ".join(listed)]
    return said


def _in_brief(said: dict[str, list[Value]]) -> str:
    return ", ".join(f"{label(name)} {value_words(said[name])}" for name in sorted(said))


class _Builder:
    def __init__(self, annotation: Annotation, extent: Extent) -> None:
        self.everything = extent == "everything"
        self.skipped = SPATIAL_KINDS if extent == "causal" else ()
        self.link_kinds = _LINKS | _UNSCORED_LINKS if self.everything else _LINKS
        self.owned: dict[Record, list[Record]] = defaultdict(list)
        references: list[Reference] = []
        for record in annotation.records[1:]:
            if record.category in _NODES and _NODES[record.category] not in self.skipped:
                self.owned[record.owner or annotation.clip].append(record)
            if record.links or record.category in _TIMED_LINKS:
                references += self._references(record)
        self.linked = {end for _, _, *ends in references for end in ends}
        self.node_of: dict[Record | None, Node] = {}
        self.nodes = self._nodes(annotation.clip, None)
        self.links = [self._link(*reference) for reference in references]

    def _references(self, record: Record) -> Iterator[Reference]:
        if record.category not in _TIMED_LINKS:
            for name, targets in record.links.items():
                is_to_owner = name == "inEnvironment" and record.owner
                if name in self.link_kinds and not is_to_owner:
                    yield from ((self.link_kinds[name], record, record, to) for to in targets)
            return
        kind, name = _TIMED_LINKS[record.category]
        if kind not in self.skipped and record.owner:
            listed, merged = record.links.get(name, []), () if self.everything else PLACEHOLDERS
            once = {to.category if to.category in merged else to: to for to in listed}
            yield from ((kind, record, record.owner, to) for to in once.values())
            if self.everything and not listed:
                yield kind, record, record.owner, None

    def _nodes(self, record: Record, owner: Node | None) -> list[Node]:
        """The record's node and those within it; none for a stub."""
        type_, is_segment = self._type(record), record.category in TRACKS
        types = [type_]
        if record.category == "Condition" and len(type_.classes) > 1:
            types = [Type("Condition", (name,)) for name in type_.classes]
        keypoints = () if is_segment or not owner else _keypoints(record)
        kind, window, detail = _NODES[record.category], _window(record), self._detail(record)
        nodes = [Node(kind, record, t, window, owner, keypoints, detail, is_segment) for t in types]
        for within in self.owned.get(record, ()):
            nodes += self._nodes(within, nodes[0])
        says_something = type_.classes or type_.facets or len(nodes) > 1 or record in self.linked
        if not (says_something or self.everything or kind in ("clip", "ego")):
            return []
        self.node_of[record] = nodes[0]
        return nodes

    def _link(self, kind: str, record: Record, source: Record, to: Record | None) -> Link:
        link = Link(kind, record, self.node_of[source], self.node_of.get(to) or self._word(to))
        if link.is_timed:
            link.type, link.window = self._type(record), _window(record)
            link.detail = self._detail(record)
        return link

    def _word(self, target: Record | None) -> str:
        """A target that is no node. Its text is free text."""
        if target is None:
            return NOWHERE
        if self.everything:
            return f'"{reference_to(target, "")}"'
        return target.category

    def _type(self, record: Record) -> Type:
        classes = record.types if self.everything else sorted(set(map(_current, record.types)))
        names = facets_of(record)
        facets = [_facet(name, value) for name in names for value in record.values.get(name, ())]
        if record.bad_values:
            bad = sorted(record.bad_values)
            facets += [f'"{one.text}"' for one in bad if one.in_place_of in names]
            if words := ", ".join(one.text for one in bad if one.in_place_of == TYPE):
                classes = [*classes, f'"{words}"']
        return Type(record.category, tuple(classes), tuple(facets))

    def _detail(self, record: Record) -> str:
        return str(sorted(attributes(record).items())) if self.everything else ""


@lru_cache(maxsize=1024)
def _current(name: str) -> str:
    """A legacy class counts as the class that has replaced it, where there is one."""
    terms = [vocabulary().terms[above] for above in vocabulary().ancestors(name)]
    current = (term.name for term in terms if term.wire_string and not term.deprecated)
    return next(current, name) if terms[0].deprecated else name


def _facet(name: str, value: Value) -> str:
    if isinstance(value, Word):
        return str(value)
    return name if value is True else f"{name} {value}"


def _window(record: Record) -> Window:
    start, end = record.start, record.end
    return (
        None if start is None else round(start * TICKS),
        None if end is None else round(end * TICKS),
    )


def _keypoints(record: Record) -> tuple[tuple[float, float, float], ...]:
    """One place for each moment, in order of time. A light is where its heads are."""
    places = defaultdict(list)
    for point in record.walk():
        if point.category == "Keypoint":
            at, x, y = (float(point.get(name, Decimal) or 0) for name in _COORDINATES)
            places[at].append((x, y))
    moments = sorted(places)[:: 1 + (len(places) - 1) // _MOST_KEYPOINTS or 1]
    return tuple(
        (at, fmean([x for x, _ in places[at]]), fmean([y for _, y in places[at]])) for at in moments
    )


def _label(link: Link) -> str:
    word = link.target if isinstance(link.target, str) else ""
    if not link.is_timed:
        return f"{link.kind} {word}"
    return f"{link.kind} {(word, *link.type, link.window, link.detail)}"


def _edges(nodes: list[Node], links: list[Link]) -> Iterator[tuple[str, int, int]]:
    place: dict[Node | str, int] = {node: position for position, node in enumerate(nodes)}
    yield from (("within", place[node], place[node.owner]) for node in nodes if node.owner)
    for link in links:
        yield _label(link), place[link.source], place.get(link.target, place[link.source])
