"""Where everything goes on a timeline: a group for each entity, and rows for its tracks."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from cascade_rdf.annotation.model import ENTITIES, PLACEHOLDERS, Annotation, Record
from cascade_rdf.drawing.labels import (
    CAUSAL_LINKS,
    Labels,
    by_key,
    details,
    heads_of,
    is_blank,
    kind,
    when,
)
from cascade_rdf.drawing.markup import fitted, text_width

MARGIN_PX = 16
HEADINGS_PX = 164
NAME_PX = 121  # the most of a heading that fits, in bold
BAR_PX = 20
ROW_PX = 29
GROUP_GAP_PX = 7
PADDING_PX = 6
NARROWEST_BAR_PX = 4
ENOUGH_LETTERS = 9  # a bar that can hold so much of its text keeps it inside
USUAL_CLIP_S = 20.0

_ENTITY_ORDER = ("Ego", "Agent", "TrafficLight", "TrafficObject", "Environment")
#: The heading of each kind of track, in the order drawn.
_TRACK_HEADINGS = {
    "Action": "actions",
    "ActorProperty": "properties",
    "LightState": "state",
    "ObjectState": "state",
    "Condition": "conditions",
    "Influence": "influenced by",
    "Containment": "place",
    "LaneControl": "controls",
    "EgoRelativePose": "seen from ego",
}


@dataclass(frozen=True)
class Scale:
    """The time axis: 0 s is at `left`, and `seconds` at `right`."""

    left: float
    right: float
    seconds: float

    def x(self, at: float) -> float:
        """Where a moment is. One outside the axis is at its nearer end."""
        return self.left + (self.right - self.left) * min(max(at / self.seconds, 0), 1)


@dataclass(eq=False)
class Bar:
    record: Record
    text: str
    left: float
    right: float
    faulty: bool  # its times are unreadable, reversed or off the axis
    row: int = 0
    top: float = 0
    shown: str = ""  # as much of the text as there is room for
    text_left: float = 0


@dataclass
class Row:
    heading: str
    names_entity: bool
    bars: list[Bar]
    top: float = 0


@dataclass
class Group:
    category: str
    rows: list[Row]


def axis_seconds(annotation: Annotation) -> float:
    """The clip's length. One wild timestamp does not squeeze all else into a corner."""
    ends = sorted(float(record.end) for record in annotation.records if record.end)
    length = float(annotation.duration_s or 0)
    if not 0 < length < 1e9:
        length = ends[len(ends) // 2] if ends else USUAL_CLIP_S
        reach = 10 * length
    else:
        reach = 1.5 * length
    return min(max([length, 0.1, *(end for end in ends if end <= reach)]), 1e9)


class Layout:
    """The groups, rows and bars of a clip, from `top` down to `bottom`.

    Records that say nothing, such as a light's only head, are left out unless `wanted`.
    """

    def __init__(
        self, annotation: Annotation, scale: Scale, top: float, wanted: Container[str]
    ) -> None:
        self.annotation, self.scale, self.labels = annotation, scale, Labels(annotation)
        self._wanted = wanted
        self.links = [
            (cause, link, segment)
            for segment in by_key(annotation.segments)
            for link in CAUSAL_LINKS
            for cause in by_key(segment.links.get(link, []))
        ]
        self._causes = dict.fromkeys(cause for cause, _, _ in self.links)
        self.groups = [group for group in self._groups() if group.rows]
        self.bars: dict[Record, Bar] = {}
        number = 0
        for group in self.groups:
            for row in group.rows:
                row.top = top
                self._place(row, number)
                top, number = top + ROW_PX, number + 1
            top += GROUP_GAP_PX
        self.bottom = top - GROUP_GAP_PX

    def bar_of(self, record: Record | None) -> Bar | None:
        """The record's bar, or else that of the nearest record around it."""
        while record and record not in self.bars:
            record = record.parent
        return self.bars[record] if record else None

    def _groups(self) -> Iterator[Group]:
        for category in _ENTITY_ORDER:
            for entity in by_key(self.annotation.all(category)):
                rows = list(self._entity(entity, self.labels(entity)))
                heads = heads_of(entity)
                for number, head in enumerate(heads, 1):
                    shown = len(heads) > 1 or self._is_needed(head)
                    rows += self._entity(head, f"head {number}" if shown else None)
                yield Group(category, rows)
        unowned = [segment for segment in self.annotation.segments if not segment.owner]
        yield Group("Placeholder", list(self._packed("no owner", unowned)))
        unseen = [cause for cause in self._causes if cause.category in PLACEHOLDERS]
        yield Group("Placeholder", list(self._packed("not in the scene", unseen)))

    def _is_needed(self, record: Record) -> bool:
        return record.key in self._wanted or record in self._causes

    def _entity(self, entity: Record, heading: str | None) -> Iterator[Row]:
        if heading:
            yield Row(heading, entity.category != "SignalHead", [self._bar(entity)])
        tracks = defaultdict(list)
        for segment in self.annotation.segments_of(entity):
            if not is_blank(segment) or self._is_needed(segment):
                tracks[segment.category].append(segment)
        for category, track in _TRACK_HEADINGS.items():
            yield from self._packed(track, tracks[category])

    def _packed(self, heading: str, records: Iterable[Record]) -> Iterator[Row]:
        """One row, or as many as keep overlapping segments apart."""
        lanes: list[list[Bar]] = []
        for bar in sorted(map(self._bar, by_key(records)), key=lambda bar: (bar.faulty, bar.left)):
            lane = next((lane for lane in lanes if lane[-1].right <= bar.left + 0.01), None)
            if lane is None:
                lanes.append(lane := [])
            lane.append(bar)
        for number, lane in enumerate(lanes):
            yield Row("" if number else heading, False, lane)

    def _caption(self, entity: Record) -> str:
        """What the heading beside an entity's bar leaves unsaid."""
        name, said = self.labels(entity), details(entity)
        if entity.category != "SignalHead" and text_width(name) > NAME_PX:
            # The heading is cut short, so the bar has the name: once, also if it is the type.
            if f"{name} ".startswith(f"{kind(entity)} "):
                return name + said.removeprefix(kind(entity))
            return f"{name}: {said}"
        return "in view" if f"{name} ".startswith(f"{said} ") or said == "signal head" else said

    def _bar(self, record: Record) -> Bar:
        text = self._caption(record) if record.category in ENTITIES else self.labels(record)
        # A placeholder has no time of its own; it is drawn under what it affects.
        timed = record.parent if record.category in PLACEHOLDERS and record.parent else record
        start = 0.0 if timed.start is None else float(timed.start)
        end = self.scale.seconds if timed.end is None else float(timed.end)
        untimed = None in (timed.start, timed.end) and record.category != "Ego"
        faulty = untimed or not 0 <= start <= end <= self.scale.seconds
        if faulty:
            text += f" ({when(timed)})"
        elif record.category in PLACEHOLDERS and text == kind(record) == "unknown":
            text += " target" if record in timed.links.get("actionTarget", []) else " cause"
        left, right = sorted((self.scale.x(start), self.scale.x(end)))
        left = min(left, self.scale.right - NARROWEST_BAR_PX)
        return Bar(record, text, left, max(right, left + NARROWEST_BAR_PX), faulty)

    def _place(self, row: Row, number: int) -> None:
        """Fix each bar's row, and write its text inside it, or beside it if that shows more."""
        taken = self.scale.left
        for bar, limit in zip(row.bars, [*(b.left for b in row.bars[1:]), None], strict=True):
            bar.row, bar.top = number, row.top
            room = {
                "inside": bar.right - bar.left,
                "after": (limit or self.scale.right) - bar.right,
                "before": bar.left - taken,
            }
            texts = {side: fitted(bar.text, px - PADDING_PX - 1) for side, px in room.items()}
            side = max(texts, key=lambda side: (texts[side] == bar.text, len(texts[side])))
            if len(texts["inside"]) >= ENOUGH_LETTERS:
                side = "inside"
            bar.shown, width = texts[side], text_width(texts[side])
            starts = {"inside": bar.left, "after": bar.right, "before": bar.left - width - 9}
            bar.text_left = starts[side] + PADDING_PX
            taken = max(bar.right, bar.text_left + width)
            self.bars[bar.record] = bar
