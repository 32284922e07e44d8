"""A clip under construction. Types are ontology terms, and times are tenths of a second."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

from cascade_rdf.vocabulary import vocabulary

T = TypeVar("T")
Json = dict[str, Any]
#: A record's id, or a sentinel.
Reference = str

EGO = "Ego"
UNKNOWN = "Unknown"
SHORTEST_PHASE = 15


def wire(term: str) -> str:
    """The release's string for an ontology term."""
    string = vocabulary().terms[term].wire_string
    assert string is not None, f"{term} is a group of types"
    return string


def is_a(term: str, *groups: str) -> bool:
    return any(vocabulary().is_a(term, group) for group in groups)


def noun(term: str) -> str:
    return vocabulary().label(term).lower().removeprefix("other ")


def timestamp(tenths: int) -> str:
    """
    >>> timestamp(54)
    '0:5.4'
    """
    return f"0:{tenths // 10}.{tenths % 10}"


def span(start: int, end: int, prefix: str = "") -> Json:
    return {f"{prefix}start_timestamp": timestamp(start), f"{prefix}end_timestamp": timestamp(end)}


@dataclass
class Entity:
    """An entity's JSON record, with what the generator needs to remember about it."""

    #: What the ids of its segments start with.
    role: str
    term: str
    start: int
    end: int
    record: Json
    #: For an agent, its heading as the ego sees it.
    direction: str = "SameDirection"
    #: Each action so far, as its type, start and end.
    actions: list[tuple[str, int, int]] = field(default_factory=list)

    @property
    def id(self) -> Reference:
        return str(self.record.get("id", EGO))

    @property
    def busy_until(self) -> int:
        return self.actions[-1][2] if self.actions else self.start


class Scene:
    """Builds one annotation. An actor's actions follow each other, so its track has no gaps."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.duration_s = self.pick({20.133: 6, 20.167: 3, 20.0: 1})
        self.end = round(self.duration_s * 10)
        self.reason: str | None = "EgoAdapts"
        self.judgment = self.pick({"GoodDriving": 92, "NeutralDriving": 8})
        self.sentences: list[str] = []
        #: Where the story meets the road, and when the ego gets there: Stage 2 records it.
        self.junction: tuple[str, int] | None = None
        self.ego = Entity("Ego", "Ego", 0, self.end, _actor_tracks())
        self.entities: list[Entity] = []
        self.conditions: list[Json] = []
        self._counts: Counter[str] = Counter()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, weights: Mapping[T, float]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def moments(self, count: int) -> list[int]:
        """Ascending times that cut the clip into phases, none shorter than `SHORTEST_PHASE`."""
        slack = self.end - (count + 1) * SHORTEST_PHASE
        offsets = sorted(self.between(0, slack) for _ in range(count))
        return [offset + place * SHORTEST_PHASE for place, offset in enumerate(offsets, 1)]

    def before(self, moment: int) -> int:
        """A reaction time earlier."""
        return moment - self.between(3, 10)

    def after(self, moment: int) -> int:
        """A few seconds later, within the clip."""
        return min(self.end, moment + self.between(8, 40))

    def say(self, sentence: str) -> None:
        if sentence not in self.sentences:
            self.sentences.append(sentence)

    def new_id(self, prefix: str) -> Reference:
        self._counts[prefix] += 1
        return f"{prefix}{self._counts[prefix]}"

    def having(self, role: str) -> list[Entity]:
        return [entity for entity in self.entities if entity.role == role]

    def environment(self, term: str) -> Entity:
        """The clip's one environment of this type, in view throughout."""
        for entity in self.having("Environment"):
            if entity.term == term:
                return entity
        lanes = self.between(2, 3) if is_a(term, "Roadway", "Intersection") else 1
        record = {
            "id": self.new_id("Environment"),
            **self._typed(term, "type", "type_other_description"),
            "num_lanes": lanes,
            "one_way": term == "Roundabout" or self.chance(0.2),
            **span(0, self.end),
            "keypoints": self._keypoints(0, self.end),
        }
        if term in ("LaneMerge", "LaneFork"):
            record["num_out_lanes"] = lanes + (1 if term == "LaneFork" else -1)
        return self._add("Environment", term, 0, self.end, record)

    def condition(self, term: str, start: int, end: int) -> None:
        self.conditions.append(
            {
                "id": self.new_id("Condition"),
                "env_id": self.environment("Road").id,
                **self._typed(term, "type", "condition_other_description"),
                **span(start, end),
            }
        )

    def object(self, term: str, start: int, end: int, *, changes_at: int | None = None) -> Entity:
        """At `changes_at`, a gate opens or a rolling object comes to rest."""
        static = {"motion_state": wire("StaticMotion")}
        if changes_at is None:
            states = [static | span(start, end)]
        else:
            first, second = {"motion_state": wire("MovingMotion")}, static
            if term == "BoomGate":
                first, second = (
                    static | {"open_state": wire(state)} for state in ("ClosedState", "OpenState")
                )
            states = [first | span(start, changes_at), second | span(changes_at, end)]
        record = {
            "id": self.new_id("Object"),
            **self._typed(term, "type", "other_type_description"),
            **span(start, end, "visibility_"),
            "containment": [],
            "state_sequence": states,
            "keypoints": self._keypoints(start, end),
        }
        if is_a(term, "PortableIndicator", "Bollard", "OtherObject"):
            record["quantity"] = wire(self.pick(_ARRANGEMENTS))
        return self._add("Object", term, start, end, record)

    def light(self, end: int) -> Entity:
        record = {
            "id": self.new_id("TrafficLight"),
            **span(0, end, "visibility_"),
            "containment": [],
            "signal_heads": [],
        }
        return self._add("Light", "TrafficLight", 0, end, record)

    def head(
        self, light: Entity, colours: Sequence[str], changes: Sequence[int] = (), **look: str
    ) -> list[Json]:
        """Add a head that shows the colours in turn, and return its states."""
        times = [light.start, *changes, light.end]
        states = [
            {
                "id": self.new_id("LightState"),
                "type": wire(look.get("mode", "FixedMode")),
                "color": wire(colour),
                "shape": wire(look.get("shape", "RoundShape")),
                **span(start, end),
            }
            for colour, start, end in zip(colours, times[:-1], times[1:], strict=True)
        ]
        light.record["signal_heads"].append(
            {
                "id": self.new_id("SignalHead"),
                "state_sequence": states,
                "env_controlled": [],
                **span(light.start, light.end),
                "keypoints": self._keypoints(light.start, light.end),
            }
        )
        return states

    def agent(self, term: str, start: int, end: int, direction: str = "SameDirection") -> Entity:
        record = {
            "id": self.new_id("Agent"),
            "amount": wire(self.pick({"SingleAmount": 9, "RowOrGroupAmount": 1})),
            **self._typed(term, "type", "other_type_description"),
            **span(start, end, "visibility_"),
            **_actor_tracks(),
            "ego_relative_pose": [],
            "keypoints": self._keypoints(start, end),
        }
        agent = self._add("Agent", term, start, end, record)
        agent.direction = direction
        return agent

    def act(
        self,
        actor: Entity,
        term: str,
        until: int | None = None,
        because: Iterable[Reference] = (),
        target: Reference | None = None,
        illegal: bool = False,
    ) -> Reference:
        """The actor's next action, which lasts to `until` or for as long as the actor is seen."""
        start, end = actor.busy_until, actor.end if until is None else until
        assert start < end <= actor.end, f"{term} does not fit {actor.id}'s track"
        actor.actions.append((term, start, end))
        record = {
            "id": self.new_id(f"{actor.role}Action"),
            "type" if actor is self.ego else "action_type": wire(term),
            "because_of": list(because),
            "action_target": [target] if target else [],
            "illegal_flag": illegal,
            **span(start, end),
        }
        actor.record["actions"].append(record)
        return str(record["id"])

    def property(self, actor: Entity, term: str, start: int, end: int, **more: Any) -> Reference:
        identifier = self.new_id(f"{actor.role}Property")
        actor.record["properties"].append(
            {"id": identifier, "property_type": wire(term), **span(start, end), **more}
        )
        return identifier

    def signal(self, actor: Entity, source: str, intent: str, start: int, end: int) -> Reference:
        """A signal from an agent to the ego, or from the ego to whoever sees it."""
        details = {
            "source": wire(source),
            "intent": wire(intent),
            "link_to": [UNKNOWN if actor is self.ego else EGO],
        }
        if source == "HoldingSignSource":
            details["sign_type"] = wire(
                "HeldStopSign" if intent == "StopIntent" else "HeldSlowSign"
            )
        return self.property(actor, "SignalProperty", start, end, signaling_details=details)

    def influence(self, actor: Entity, *sources: Entity) -> None:
        """The sources influence the actor while it and the first of them are both in view."""
        start, end = max(actor.start, sources[0].start), min(actor.end, sources[0].end)
        if start < end:
            actor.record["influenced_by"].append(
                {
                    "id": self.new_id(f"{actor.role}Influence"),
                    "influencers": [source.id for source in sources],
                    **span(start, end),
                }
            )

    def annotation(self) -> Json:
        def records(role: str) -> list[Json]:
            return [entity.record for entity in self.having(role)]

        return {
            "eventful": self.reason is not None,
            "eventful_reason": self.reason and wire(self.reason),
            "brief_description": " ".join(self.sentences),
            "environments": records("Environment"),
            "conditions": self.conditions,
            "traffic_objects": records("Object"),
            "traffic_lights": records("Light"),
            "ego_vehicle": self.ego.record | {"driving_judgment": wire(self.judgment)},
            "agents": records("Agent"),
        }

    def _add(self, role: str, term: str, start: int, end: int, record: Json) -> Entity:
        self.entities.append(Entity(role, term, start, end, record))
        return self.entities[-1]

    def _typed(self, term: str, key: str, description_key: str) -> Json:
        if not vocabulary().terms[term].needs_description:
            return {key: wire(term)}
        return {key: wire(term), description_key: self.random.choice(_DESCRIPTIONS[term])}

    def _keypoints(self, start: int, end: int) -> list[Json]:
        times = sorted({self.between(start, end) for _ in range(self.between(1, 2))})
        return [
            {
                "timestamp": timestamp(time),
                "x": self.between(100, 900) / 1000,
                "y": self.between(300, 750) / 1000,
            }
            for time in times
        ]


def _actor_tracks() -> Json:
    return {"actions": [], "properties": [], "containment": [], "influenced_by": []}


_ARRANGEMENTS = {
    "ChannelizingLineAmount": 4,
    "LineAmount": 3,
    "SingleAmount": 2,
    "GroupAmount": 1,
    "PerimeterAmount": 0.5,
}
_DESCRIPTIONS = {
    "OtherTrafficSign": (
        *("No parking", "No left turn", "No overtaking", "One way", "Keep right"),
        *("Right lane must turn right", "Road work ahead", "Detour", "Pedestrian crossing"),
    ),
    "OtherPortableIndicator": ("Traffic drum", "Warning triangle"),
    "OtherFallenObject": ("Cardboard box", "Ladder"),
    "OtherDebris": ("Tyre tread", "Branch"),
    "OtherObject": ("Skip", "Wheelie bin"),
    "OtherPedestrian": ("Skateboarder", "Person pushing a cart"),
    "Animal": ("Dog", "Deer", "Cat"),
    "OtherCondition": ("Gravel", "Potholes"),
}
