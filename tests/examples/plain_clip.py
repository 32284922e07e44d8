"""A clean clip's JSON as plain objects: a reading that owes nothing to the library's."""

from dataclasses import dataclass, field
from decimal import Decimal

TYPE_KEYS = ("color", "action_type", "property_type", "type")


def seconds(timestamp):
    minutes, rest = timestamp.split(":")
    return 60 * int(minutes) + Decimal(rest)


@dataclass(eq=False)
class Item:
    """An entity, a segment, or what stands for an unknown or free-text reference."""

    clip: "PlainClip"
    kind: str
    id: str
    owner: "Item | None" = None
    json: dict = field(default_factory=dict)

    def __post_init__(self):
        self.type = next((self.json[key] for key in TYPE_KEYS if key in self.json), self.kind)
        times = {key.split("_")[-2]: at for key, at in self.json.items() if "_timestamp" in key}
        self.start, self.end = (seconds(times[at]) if times else None for at in ("start", "end"))

    def __str__(self):
        return f"{self.clip.id}/{self.id}"

    def during(self, other):
        return max(self.start, other.start) < min(self.end, other.end)

    def links(self, key, name=""):
        holder = self.json.get("signaling_details", self.json)
        return [self._resolve(reference, name) for reference in holder.get(key, [])]

    @property
    def causes(self):
        return self.links("because_of", "becauseOf")

    @property
    def all_causes(self):
        """Every cause at any distance, by name."""
        found = {str(cause): cause for cause in self.causes}
        for cause in self.causes:
            found |= cause.all_causes
        return found

    @property
    def behind(self):
        """The entities behind this as a cause."""
        if self.kind in ("Unknown", "OtherCause"):
            return set()
        return {self} if self.owner is None else {self.owner, *self.owner.behind}

    def _resolve(self, reference, link):
        if reference == "Unknown":
            return Item(self.clip, "Unknown", f"{self.id}/{link}/unknown")
        if reference.startswith("other:"):
            text = {"text": reference.removeprefix("other:")}
            return Item(self.clip, "OtherCause", f"{self.id}/{link}/other", json=text)
        return next(item for item in self.clip.items if item.id == reference)


class PlainClip:
    NESTED = (
        ("environments", "Environment"),
        ("conditions", "Condition"),
        ("traffic_objects", "TrafficObject"),
        ("traffic_lights", "TrafficLight"),
        ("signal_heads", "SignalHead"),
        ("agents", "Agent"),
        ("actions", "Action"),
        ("properties", "ActorProperty"),
        ("influenced_by", "Influence"),
        ("containment", "Containment"),
        ("ego_relative_pose", "Pose"),
    )

    def __init__(self, document):
        self.id, self.json = document["video"]["clip_id"], document["annotation"]
        self.ego = Item(self, "Ego", "Ego", json=self.json["ego_vehicle"])
        self.items = [self.ego]
        self._gather(self.json, None)
        self._gather(self.ego.json, self.ego)

    def _gather(self, holder, owner):
        states = [("state_sequence", "LightState")] if owner and owner.kind == "SignalHead" else []
        for key, kind in (*self.NESTED, *states):
            for record in holder.get(key, []):
                self.items.append(Item(self, kind, record.get("id", ""), owner, record))
                self._gather(record, self.items[-1])

    def all(self, kind, *words):
        """The items of a kind whose type has one of these words in it."""
        return [
            item
            for item in self.items
            if item.kind == kind and (not words or any(word in item.type for word in words))
        ]

    def ego_actions(self, *words):
        return [action for action in self.all("Action", *words) if action.owner is self.ego]
