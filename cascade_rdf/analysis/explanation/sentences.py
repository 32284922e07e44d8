"""Records as plain English."""

from dataclasses import dataclass
from decimal import Decimal

from cascade_rdf.annotation.model import ENTITIES, TRACKS, Annotation, Record, Word
from cascade_rdf.drawing.labels import Labels, kind, when, words
from cascade_rdf.drawing.markup import printable
from cascade_rdf.vocabulary import vocabulary

#: What an actor does, and the words that lead to its target. The nearest class here is used.
VERBS = {
    "DrivingInLane": ("drives in its lane", ""),
    "Decelerate": ("slows down", "for"),
    "Stop": ("stops", "for"),
    "Creep": ("creeps forward", ""),
    "Reverse": ("reverses", ""),
    "Yield": ("yields", "to"),
    "FollowRoadUser": ("follows", ""),
    "ManeuverAbort": ("aborts a maneuver", ""),
    "ChangeLane": ("changes lane", ""),
    "ChangeLaneLeft": ("changes lane to the left", ""),
    "ChangeLaneRight": ("changes lane to the right", ""),
    "Nudge": ("nudges", "around"),
    "NudgeInLane": ("nudges within its lane", "around"),
    "NudgeOutOfLane": ("nudges out of its lane", "around"),
    "NudgeIntoEgoLane": ("nudges into the ego's lane", "around"),
    "Overtake": ("overtakes", ""),
    "OvertakeUsingEgoLane": ("uses the ego's lane to overtake", ""),
    "LeftTurn": ("turns left", ""),
    "ProtectedLeftTurn": ("makes a protected left turn", ""),
    "UnprotectedLeftTurn": ("makes an unprotected left turn", ""),
    "RightTurn": ("turns right", ""),
    "ProtectedRightTurn": ("makes a protected right turn", ""),
    "UnprotectedRightTurn": ("makes an unprotected right turn", ""),
    "UTurn": ("makes a U-turn", ""),
    "ProtectedUTurn": ("makes a protected U-turn", ""),
    "UnprotectedUTurn": ("makes an unprotected U-turn", ""),
    "OtherTurn": ("turns", ""),
    "Enter": ("enters", ""),
    "Exit": ("exits", ""),
    "Park": ("is parked", ""),
    "Stand": ("stands", ""),
    "Walk": ("walks", ""),
    "Run": ("runs", ""),
    "Jaywalk": ("jaywalks", ""),
    "OtherAction": ("does something else", ""),
    "Action": ("does something of no readable type", ""),
}
_TRANSITIVE = ("FollowRoadUser", "Overtake", "Enter", "Exit")
_STATES = {"EmergencyProperty": "in an emergency", "OutsideCameraViewProperty": "out of view"}
_POSITIONS = {
    "InFrontPosition": "in front of",
    "LeftPosition": "left of",
    "RightPosition": "right of",
    "BehindPosition": "behind",
}


@dataclass(frozen=True)
class Fact:
    """One record of a clip. Its IRI is the clip's, a slash, and `key`."""

    key: str
    category: str  # such as `Action`
    type: str  # such as `Stop`
    label: str  # `stop`
    entity: str | None  # the key of its owner, or its own if it is an entity
    start_s: Decimal | None
    end_s: Decimal | None
    phrase: str  # `the van stops`
    text: str  # `the van stops`, with its times

    def __str__(self) -> str:
        return self.text


class Narrator:
    """Puts the records of one clip into words."""

    def __init__(self, annotation: Annotation) -> None:
        self.labels = Labels(annotation)
        self._facts: dict[Record, Fact] = {}

    def fact(self, record: Record) -> Fact:
        if record not in self._facts:
            entity = record if record.category in ENTITIES else record.owner
            is_segment = record.category in TRACKS
            phrase = self._clause(record) if is_segment else self.name(record)
            self._facts[record] = Fact(
                record.key,
                record.category,
                record.type,
                self.labels(record),
                entity.key if entity else None,
                record.start,
                record.end,
                phrase,
                f"{phrase} ({when(record)})" if is_segment else phrase,
            )
        return self._facts[record]

    def name(self, record: Record | None) -> str:
        """A noun phrase: `the van`, `car 2`, `something unknown`."""
        if not record or record.category == "Unknown":
            return "something unknown"
        name = self.labels(record)
        if record.category == "OtherCause":
            return f"“{name}”"
        if record.category in TRACKS:  # a link to the wrong kind of record
            return f"the {kind(record)} segment"
        return name if name[-1].isdigit() or name.lower().startswith("the ") else f"the {name}"

    def _names(self, record: Record, link: str) -> str:
        return listed([self.name(target) for target in record.links.get(link, [])])

    def _clause(self, segment: Record) -> str:
        is_loose = segment.category == "Condition" and not segment.owner
        subject = "the scene" if is_loose else self.name(segment.owner)
        illegally = ", illegally" * bool(segment.get("illegal", bool))
        return f"{subject} {self._predicate(segment)}{illegally}"

    def _predicate(self, segment: Record) -> str:
        label = self.labels(segment).removesuffix(" (illegal)")
        if segment.type in ("SignalProperty", "LegacySignals"):
            return self._signal(segment)
        match segment.category:
            case "Action":
                return self._action(segment)
            case "Influence":
                return f"is influenced by {self._names(segment, 'influencer') or 'nothing named'}"
            case "LightState":
                is_off = segment.get("lightMode", Word) == "OffMode"
                return "is off" if is_off else f"shows {label}"
            case "Condition":
                return f"has the condition “{label}”"
            case "Containment" | "LaneControl":
                verb = "is near" if segment.get("near", bool) else "is in"
                place = label.removeprefix("near ")
                where = f"the {place}" if segment.links.get("inEnvironment") else place
                return f"{'controls' if segment.category == 'LaneControl' else verb} {where}"
            case "EgoRelativePose":
                where = _POSITIONS.get(segment.get("position", Word) or "", "somewhere around")
                return ", ".join(filter(None, (f"is {where} the ego", words(segment, "direction"))))
        return f"is {_STATES.get(segment.type, label)}"

    def _action(self, action: Record) -> str:
        above = vocabulary().ancestors(action.type)
        verb, preposition = next((VERBS[name] for name in above if name in VERBS), VERBS["Action"])
        term = vocabulary().terms[action.type]
        if term.deprecated or (term.needs_description and kind(action) != term.label):
            verb += f" (“{kind(action)}”)"
        targets = self._names(action, "actionTarget")
        if not targets:
            return verb + " a road user" * (action.type == "FollowRoadUser")
        if any(name in _TRANSITIVE for name in above):
            return f"{verb} {targets}"
        return f"{verb} {preposition or 'with regard to'} {targets}"

    def _signal(self, signal: Record) -> str:
        intent, source = words(signal, "signalIntent"), words(signal, "signalSource")
        addressees = signal.links.get("addressee", [])
        known = [self.name(one) for one in addressees if one.category != "Unknown"]
        means = ": ".join(filter(None, (source, words(signal, "heldSign"))))
        parts = (intent and f"“{intent}”", known and f"to {listed(known)}", means and f"by {means}")
        return " ".join(["signals", *(str(part) for part in parts if part)])


def listed(phrases: list[str]) -> str:
    """
    >>> listed(["a"]), listed(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return " and ".join(filter(None, (", ".join(phrases[:-1]), *phrases[-1:])))


def sentence(text: str) -> str:
    return printable(f"{text[:1].upper()}{text[1:]}.")
