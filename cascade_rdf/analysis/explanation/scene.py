"""The scene graph at one moment: who is there, doing what, where, under which light, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from cascade_rdf.analysis.explanation.presentation import Outline, Presented
from cascade_rdf.analysis.explanation.sentences import Fact, Narrator, listed, sentence
from cascade_rdf.analysis.explanation.trace import because, in_order
from cascade_rdf.annotation.model import TRACKS, Annotation, Record
from cascade_rdf.annotation.spellings import TIMESTAMP, Unreadable
from cascade_rdf.drawing.labels import CAUSAL_LINKS, heads_of, is_blank, seconds
from cascade_rdf.drawing.rows import axis_seconds
from cascade_rdf.errors import UsageError

USUAL_FRAME_RATE = Decimal(30)
#: Times are rounded to a tenth of a second, so the last may fall short of the clip's end by this.
ROUNDING_S = Decimal("0.05")
_LINKS = {**CAUSAL_LINKS, "addressee": "addressee", "inEnvironment": "in_environment"}
_ORDER = ("Ego", "Agent", "TrafficLight", "SignalHead", "TrafficObject", "Environment")


@dataclass(frozen=True)
class Presence:
    """An entity, and what holds of it."""

    entity: Fact
    visible: bool  # false when only a segment of it holds, outside its own window
    segments: tuple[Fact, ...]
    lights: tuple[Fact, ...]  # for an actor, the light states that it is under


@dataclass(frozen=True)
class Link:
    """From the key of a segment that holds, to a record that need not."""

    source: str
    link: str
    target: Fact


@dataclass(frozen=True, repr=False)
class Scene(Presented):
    clip_id: str
    at_s: Decimal
    frame: int
    entities: tuple[Presence, ...]
    links: tuple[Link, ...]
    unowned: tuple[Fact, ...]  # conditions that hold, but name no environment

    @classmethod
    def of(cls, annotation: Annotation, narrator: Narrator, at_s: Decimal, frame: int) -> "Scene":
        moment = _Moment(annotation, at_s)
        entities = [entity for category in _ORDER for entity in in_order(annotation.all(category))]
        present = [
            Presence(
                narrator.fact(entity),
                moment.shows(entity),
                tuple(map(narrator.fact, moment.segments[entity])),
                tuple(map(narrator.fact, moment.lights_over(entity))),
            )
            for entity in entities
            if moment.shows(entity) or moment.segments[entity]
        ]
        links = [
            Link(segment.key, name, narrator.fact(target))
            for entity in entities
            for segment in moment.segments[entity]
            for link, name in _LINKS.items()
            for target in in_order(segment.links.get(link, []))
        ]
        unowned = map(
            narrator.fact, moment.holding([s for s in annotation.segments if not s.owner])
        )
        return cls(annotation.clip_id, at_s, frame, tuple(present), tuple(links), tuple(unowned))

    def causes_of(self, segment: Fact) -> list[Fact]:
        return [k.target for k in self.links if k.source == segment.key and k.link == "because_of"]

    def title(self) -> str:
        return f"{self.clip_id} at {seconds(round(self.at_s, 3))} s (frame {self.frame})"

    def outline(self) -> Outline:
        """A light and its only head have one name, and so one heading."""
        headed: Outline = {}
        for presence in self.entities:
            heading = presence.entity.label + " (not in view)" * (not presence.visible)
            lines = headed.setdefault(heading, [])
            for segment in presence.segments:
                lines.append(sentence(segment.text))
                lines += [f"  {because(cause)} {cause}" for cause in self.causes_of(segment)]
            if presence.lights:
                lines.append(sentence(f"for it, {listed([s.phrase for s in presence.lights])}"))
        if self.unowned:
            headed["In no named environment"] = [sentence(fact.text) for fact in self.unowned]
        return {heading: lines or ["In view."] for heading, lines in headed.items()}


def moment_of(
    annotation: Annotation, at_s: float | Decimal | str | None, frame: int | None
) -> tuple[Decimal, int]:
    """A time and its frame, from either one. Frame 0 is at 0 s."""
    rate = annotation.clip.get("framesPerSecond", Decimal)
    rate = rate if rate and rate > 0 else USUAL_FRAME_RATE
    if (at_s is None) == (frame is None):
        raise UsageError("give either a time or a frame")
    if frame is not None:
        at = Decimal(int(frame)) / rate
    else:
        try:
            (read,) = TIMESTAMP.read(at_s.strip() if isinstance(at_s, str) else float(at_s or 0))
        except Unreadable:
            raise UsageError(f"{at_s!r} is not a time in the clip, such as 5.4 or 0:5.4") from None
        at = Decimal(read)
    last = Decimal(str(axis_seconds(annotation)))
    if at < 0 or (annotation.duration_s and at > last):
        asked = f"{seconds(at)} s" if frame is None else f"frame {frame}"
        raise UsageError(
            f"{asked} is outside the clip, which lasts {seconds(last)} s "
            f"(frames 0 to {int(last * rate)})"
        )
    return at, int(at * rate) if frame is None else int(frame)


class _Moment:
    def __init__(self, annotation: Annotation, at_s: Decimal) -> None:
        self.at_s, self.duration_s = at_s, annotation.duration_s
        self.heads = annotation.all("SignalHead")
        self.segments = {
            entity: self.holding(annotation.segments_of(entity)) for entity in annotation.entities
        }

    def shows(self, entity: Record) -> bool:
        """The ego is always there. With no readable window, an entity goes by its segments."""
        if entity.category == "Ego":
            return True
        if entity.start is None or entity.end is None:
            return any(self.segments[part] for part in (entity, *heads_of(entity)))
        return self._covers(entity)

    def lights_over(self, actor: Record) -> list[Record]:
        """The states of the heads that control its lane or cause its action, and of the lights
        that influence it. Of such a light all heads count, unless one is known to be its own."""
        if actor.category not in ("Ego", "Agent"):
            return []
        own = self.segments[actor]
        named = [
            target
            for segment in own
            for link in ("becauseOf", "influencer")
            for target in segment.links.get(link, [])
        ]
        heads = {target.owner if target.category == "LightState" else target for target in named}
        heads |= {head for head in self.heads if self._controls(head, own)}
        for light in (target for target in named if target.category == "TrafficLight"):
            if heads.isdisjoint(heads_of(light)):
                heads.update(heads_of(light))
        states = (s for head in self.heads if head in heads for s in self.segments[head])
        return [state for state in states if state.category == "LightState"]

    def _controls(self, head: Record, segments: list[Record]) -> bool:
        controlled = (s for s in self.segments[head] if s.category == "LaneControl")
        occupied = (s for s in segments if s.category == "Containment" and not s.get("near", bool))
        return not _lanes(controlled).isdisjoint(_lanes(occupied))

    def _covers(self, record: Record) -> bool:
        start, end = record.start, record.end
        if start is None or end is None or start > end:
            return False
        if self.duration_s and 0 < self.duration_s - end <= ROUNDING_S:
            end = self.duration_s
        return start <= self.at_s <= end

    def holding(self, segments: list[Record]) -> list[Record]:
        """Intervals are closed, but at an end point shared on a track only the later one holds."""
        covering = in_order(s for s in segments if self._covers(s) and not is_blank(s))
        starting = [segment for segment in covering if segment.start == self.at_s]

        def has_given_way(segment: Record) -> bool:
            return segment.end == self.at_s and any(
                later.category == segment.category
                and (later.start, later.end) != (segment.start, segment.end)
                for later in starting
            )

        holding = [segment for segment in covering if not has_given_way(segment)]
        return sorted(holding, key=lambda segment: list(TRACKS).index(segment.category))


def _lanes(places: Iterator[Record]) -> set[tuple[Record, object]]:
    return {
        (environment, lane)
        for place in places
        for environment in place.links.get("inEnvironment", [])
        for lane in place.values.get("lane", [])
    }
