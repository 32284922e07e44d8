"""What records are called, in pictures and in sentences."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from cascade_rdf.annotation.model import ENTITIES, PLACEHOLDERS, Annotation, Record, Word
from cascade_rdf.drawing.markup import printable
from cascade_rdf.vocabulary import vocabulary

#: The links along which one thing affects another, and the release's names for them.
CAUSAL_LINKS = {
    "becauseOf": "because_of",
    "influencer": "influenced_by",
    "actionTarget": "action_target",
}
#: Values that go without saying.
_USUAL = {"SingleAmount", "FixedMode", "RoundShape"}
_DESCRIBED_BY = {
    "signalSource": "sourceDescription",
    "signalIntent": "intentDescription",
    "heldSign": "signDescription",
}


class Labels:
    """Short names for the records of one clip. Entities that would share one are numbered."""

    def __init__(self, annotation: Annotation) -> None:
        alike: dict[str, list[Record]] = defaultdict(list)
        for entity in by_key(annotation.entities):
            if entity.category != "SignalHead":
                nickname = printable(entity.get("nickname", str) or "")
                alike["ego" if entity.category == "Ego" else nickname or kind(entity)].append(
                    entity
                )
        self._names = {
            entity: f"{name} {number}" if len(entities) > 1 else name
            for name, entities in alike.items()
            for number, entity in enumerate(entities, 1)
        }
        for light in annotation.all("TrafficLight"):
            heads = heads_of(light)
            for number, head in enumerate(heads, 1):
                self._names[head] = self._names[light] + f" (head {number})" * (len(heads) > 1)

    def __call__(self, record: Record) -> str:
        """An entity's name, or what a segment says, such as `red arrow left`."""
        if record.category in ENTITIES:
            return self._names.get(record) or kind(record)
        if record.category in PLACEHOLDERS:
            missing = record.get("writtenAs", str)
            return f"missing record {printable(missing)}" if missing else kind(record)
        return self._segment(record) + " (illegal)" * bool(record.get("illegal", bool))

    def linked(self, record: Record, link: str) -> str:
        """The names of the entities that a link leads to."""
        targets = record.links.get(link, [])
        return ", ".join(self._names.get(target) or kind(target) for target in targets)

    def _segment(self, segment: Record) -> str:
        match segment.category:
            case "Influence":
                return self.linked(segment, "influencer") or "no source"
            case "LightState":
                mode, shape = words(segment, "lightMode"), words(segment, "lightShape")
                color = kind(segment).removesuffix(" light") if segment.types else ""
                return " ".join(filter(None, (mode, color, shape))) or "no color"
            case "ObjectState":
                return _listed(words(segment, "motion"), words(segment, "opening")) or "no state"
            case "EgoRelativePose":
                return _listed(words(segment, "position"), words(segment, "direction")) or "no pose"
            case "Containment" | "LaneControl":
                return self._place(segment)
        if intent := words(segment, "signalIntent") or words(segment, "heldSign"):
            addressees = self.linked(segment, "addressee")
            return f"{kind(segment)}: {intent}" + f" → {addressees}" * bool(addressees)
        return kind(segment)

    def _place(self, segment: Record) -> str:
        place = self.linked(segment, "inEnvironment") or "no place"
        if any(one.category == "OtherPlace" for one in segment.links.get("inEnvironment", [])):
            place = printable(segment.get("otherDescription", str) or place)
        lanes = sorted(lane for lane in segment.values.get("lane", []) if isinstance(lane, int))
        in_lanes = f"lane{'s' * (len(lanes) > 1)} {', '.join(map(str, lanes))}" * bool(lanes)
        near = "near " * bool(segment.get("near", bool))
        return _listed(near + place, in_lanes, words(segment, "edge"))


def kind(record: Record) -> str:
    """The label of its type or, for a catch-all type, the free text that says what it is."""
    said = record.get("turnDescription", str) or record.get("otherDescription", str) or ""
    terms = (vocabulary().terms[name] for name in record.types or [record.category])
    return ", ".join(
        printable(said) or term.label
        if term.needs_description or term.name == "OtherCause"
        else term.label
        for term in terms
    )


def words(record: Record, name: str) -> str:
    """The label of a property's value; nothing if it has none, or the usual one."""
    value = record.get(name, Word)
    if not value or value in _USUAL:
        return ""
    term = vocabulary().terms[value]
    said = record.get(_DESCRIBED_BY.get(name, "otherDescription"), str)
    return printable(said) if said and term.needs_description else term.label


def details(entity: Record) -> str:
    """An entity's type and fixed attributes."""
    lanes, judgment = entity.get("laneCount", int), words(entity, "drivingJudgment")
    return _listed(
        "ego vehicle" if entity.category == "Ego" else kind(entity),
        words(entity, "amount"),
        f"{lanes} lane{'s' * (lanes != 1)}" if lanes else "",
        "one way" * bool(entity.get("oneWay", bool)),
        judgment and f"driving judged {judgment}",
    )


def heads_of(light: Record) -> list[Record]:
    return by_key(child for child in light.children if child.category == "SignalHead")


def by_key(records: Iterable[Record]) -> list[Record]:
    """`Agent2` before `Agent10`, in whatever order a document has them."""
    return sorted(records, key=lambda record: (len(record.key), record.key))


def is_blank(segment: Record) -> bool:
    """True for the containment with no place in it that Stage 1 leaves for Stage 2 to fill."""
    said = {*segment.values, *segment.links} - {"recordId", "startSeconds", "endSeconds"}
    return segment.category in ("Containment", "LaneControl") and not said


def when(record: Record) -> str:
    """Its times, such as `2.5-4 s` with an en dash; a question mark for an unreadable one."""
    start, end = ("?" if at is None else seconds(at) for at in (record.start, record.end))
    return "time unknown" if start == end == "?" else f"{start}\N{EN DASH}{end} s"


def seconds(at: Decimal) -> str:
    return f"{at.normalize():f}"


def _listed(*parts: str) -> str:
    return ", ".join(filter(None, parts))
