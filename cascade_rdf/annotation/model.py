"""A clip's annotation as typed records, in the ontology's terms and with its links resolved."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, TypeVar

from cascade_rdf.errors import DataError
from cascade_rdf.limits import LINKS_PER_SEGMENT, Limits
from cascade_rdf.vocabulary import vocabulary

ENTITIES = frozenset({"Ego", "Agent", "TrafficObject", "TrafficLight", "SignalHead", "Environment"})
PLACEHOLDERS = frozenset({"Unknown", "OtherCause", "OtherPlace", "DanglingReference"})
#: Each category of segment, and the track that it lies on.
TRACKS = {
    "Action": "ActionTrack",
    "ActorProperty": "PropertyTrack",
    "LightState": "LightStateTrack",
    "ObjectState": "ObjectStateTrack",
    "Condition": "ConditionTrack",
    "Influence": "InfluenceTrack",
    "Containment": "ContainmentTrack",
    "LaneControl": "LaneControlTrack",
    "EgoRelativePose": "PoseTrack",
}


class Word(str):
    """The name of an ontology term, as opposed to free text."""

    __slots__ = ()


Value = Word | str | Decimal | int | bool
V = TypeVar("V", bound=Value)


class BadValue(NamedTuple):
    """A field's content that could not be read, as it was written."""

    json_key: str  # below the record, such as `signaling_details/intent`
    text: str
    is_json: bool
    fault: str  # a subclass of cascade:BadValue
    in_place_of: str  # a property, or `type`


@dataclass(eq=False, slots=True, repr=False)
class Record:
    """The clip, an entity, a segment, a keypoint, or a placeholder that a link points at.

    `values` and `links` are keyed by the ontology's property names.
    """

    category: str  # the class that its place in the document gives it, such as `Action`
    parent: "Record | None" = None  # the record in which the JSON nests it
    pointer: str | None = None  # its JSON pointer; None for RDF input
    key: str = ""  # its IRI, after the clip's and a slash
    types: list[str] = field(default_factory=list)  # only a condition has several
    values: dict[str, list[Value]] = field(default_factory=dict)
    links: dict[str, list["Record"]] = field(default_factory=dict)
    children: list["Record"] = field(default_factory=list)
    bad_values: list[BadValue] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<{self.type} {self.key}>"

    def get(self, name: str, sort: type[V]) -> V | None:
        """A property's value, if it has one of this sort: `action.get("illegal", bool)`."""
        values = self.values.get(name)
        return values[0] if values and isinstance(values[0], sort) else None

    @property
    def type(self) -> str:
        """Its most specific class; its category when it has no readable type."""
        return self.types[0] if self.types else self.category

    def is_a(self, name: str) -> bool:
        return any(vocabulary().is_a(own, name) for own in self.types or [self.category])

    @property
    def id(self) -> str | None:
        return self.get("recordId", str)

    @property
    def start(self) -> Decimal | None:
        return self.get("startSeconds", Decimal)

    @property
    def end(self) -> Decimal | None:
        return self.get("endSeconds", Decimal)

    @property
    def owner(self) -> "Record | None":
        """The entity of a segment or keypoint, or the light of a head."""
        owners = self.links.get("inEnvironment", []) if self.category == "Condition" else []
        if owners and owners[0].category == "Environment":
            return owners[0]
        return self.parent if self.parent and self.parent.category in ENTITIES else None

    def iri(self, clip_iri: str) -> str:
        return f"{clip_iri}/{self.key}" if self.key else clip_iri

    def walk(self) -> list["Record"]:
        """This record, then all that are nested in it, in document order."""
        records = [self]
        for child in self.children:
            records += child.walk()
        return records


@dataclass(eq=False, repr=False)
class Annotation:
    """Everything that one document says about one clip."""

    clip: Record
    unknown_keys: set[str] = field(default_factory=set)
    #: RDF input only: the nodes for which the release's JSON has no place.
    unplaced: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Annotation of {self.clip_id}>"

    @property
    def clip_id(self) -> str:
        return self.clip.get("clipId", str) or ""

    @property
    def duration_s(self) -> Decimal | None:
        return self.clip.get("clipDurationSeconds", Decimal)

    @property
    def description(self) -> str:
        return self.clip.get("briefDescription", str) or ""

    @property
    def generated_by(self) -> str:
        """Its provenance: `human` for a person's work. Empty when RDF input does not say."""
        return self.clip.get("generatedBy", str) or ""

    @cached_property
    def records(self) -> list[Record]:
        """The clip and all within it, in document order. Placeholders are reached by links."""
        return self.clip.walk()

    def all(self, category: str) -> list[Record]:
        return [record for record in self.records if record.category == category]

    @property
    def ego(self) -> Record | None:
        """Only RDF input can lack one."""
        return next(iter(self.all("Ego")), None)

    @property
    def agents(self) -> list[Record]:
        return self.all("Agent")

    @cached_property
    def entities(self) -> list[Record]:
        return [record for record in self.records if record.category in ENTITIES]

    @cached_property
    def segments(self) -> list[Record]:
        return [record for record in self.records if record.category in TRACKS]

    def segments_of(self, entity: Record) -> list[Record]:
        return self._by_owner.get(entity, [])

    @cached_property
    def _by_owner(self) -> dict[Record | None, list[Record]]:
        owned = defaultdict(list)
        for segment in self.segments:
            owned[segment.owner].append(segment)
        return owned

    def unreadable(self) -> list[str]:
        """Each bad value and dangling id, as it was written."""
        linked = (one for record in self.records for to in record.links.values() for one in to)
        dangling = (one for one in linked if one.category == "DanglingReference")
        bad = [value.text for record in self.records for value in record.bad_values]
        return bad + [one.get("writtenAs", str) or one.key for one in dangling]

    def check_size(self, limits: Limits) -> None:
        """Refuse a clip that is too large to reason about: every two segments are compared."""
        links = sum(len(to) for record in self.records for to in record.links.values())
        most = limits.clip_segments
        for what, count, limit in (
            ("segments", len(self.segments) + len(self.unplaced), most),
            ("entities", len(self.entities), most),
            ("links", links, LINKS_PER_SEGMENT * most),
        ):
            if count > limit:
                raise DataError(
                    f"has {count} {what}, over the limit of {limit} a clip "
                    f"({limits.flag('clip_segments')})"
                )
