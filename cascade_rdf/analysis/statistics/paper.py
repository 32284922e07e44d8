"""The numbers in the text and tables of NVIDIA's CASCADE paper, beside a store's."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cascade_rdf.analysis.statistics.census import BLANK_CONTAINMENT
from cascade_rdf.analysis.statistics.figures import ACTORS, TARGET_COLUMNS
from cascade_rdf.analysis.statistics.sections import Section
from cascade_rdf.drawing.charts import number
from cascade_rdf.drawing.labels import CAUSAL_LINKS
from cascade_rdf.vocabulary import vocabulary

#: How far from "about 500" a figure may be, as a share of it.
ABOUT = 0.1
_VULNERABLE = ("Pedestrian", "Bicycle", "Motorcycle", "Scooter")

#: Each table's columns and rows. A row goes by its class or its label.
TABLES: dict[str, tuple[tuple[str, ...], dict[str, tuple[int, ...]]]] = {
    "action-specifications": (
        ACTORS,
        {
            "OvertakeUsingEgoLane": (0, 2),
            "OvertakeNotUsingEgoLane": (0, 1),
            "Overtake": (8, 0),
            "NudgeInLane": (55, 5),
            "NudgeOutOfLane": (30, 0),
            "NudgeIntoEgoLane": (0, 7),
            "NudgeNotIntoEgoLane": (0, 4),
            "ChangeLaneLeft": (154, 91),
            "ChangeLaneRight": (129, 80),
            "ProtectedLeftTurn": (32, 9),
            "UnprotectedLeftTurn": (216, 95),
            "ProtectedRightTurn": (17, 8),
            "UnprotectedRightTurn": (285, 114),
            "ProtectedUTurn": (0, 1),
            "UnprotectedUTurn": (20, 1),
        },
    ),
    "influence-sources": (
        ("Entries", "References"),
        {
            "1": (2646, 2646),
            "2": (245, 490),
            "3": (59, 177),
            "4": (12, 48),
            "5": (13, 65),
            "6": (3, 18),
            "7": (1, 7),
        },
    ),
    "action-targets": (
        TARGET_COLUMNS,
        {
            "FollowRoadUser": (0, 862, 66, 0, 0, 3, 178),
            "NudgeInLane": (0, 56, 5, 6, 0, 0, 0),
            "NudgeOutOfLane": (0, 27, 0, 3, 0, 1, 0),
            "NudgeIntoEgoLane": (0, 0, 5, 0, 3, 0, 0),
            "NudgeNotIntoEgoLane": (0, 0, 3, 0, 1, 0, 0),
            "Overtake": (0, 8, 0, 0, 0, 0, 0),
            "OvertakeUsingEgoLane": (1, 0, 1, 0, 0, 0, 0),
            "OvertakeNotUsingEgoLane": (0, 0, 0, 0, 0, 0, 1),
            "Exit": (0, 0, 3, 0, 0, 0, 0),
            "Enter": (0, 0, 1, 0, 0, 0, 1),
        },
    ),
    "directions": (
        tuple(CAUSAL_LINKS.values()),
        {
            "Ego → Entity": (69, 0, 1),
            "Entity → Ego": (2742, 2655, 962),
            "Entity → Entity": (585, 796, 88),
            "Unknown → Ego": (98, 0, 4),
            "Unknown → Entity": (237, 0, 180),
        },
    ),
}


class Comparison(NamedTuple):
    source: str
    quantity: str
    paper: int
    store: int
    qualifier: str = ""  # `over` or `about`, where the paper gives no exact figure

    @property
    def agrees(self) -> bool:
        if self.qualifier == "over":
            return self.store > self.paper
        return abs(self.store - self.paper) <= ABOUT * self.paper * (self.qualifier == "about")

    def cells(self) -> tuple[str, str, str, str, str]:
        stated = f"{self.qualifier} {number(self.paper)}".strip()
        verdict = "agrees" if self.agrees else f"{self.store - self.paper:+,}"
        return self.source, self.quantity, stated, number(self.store), verdict


def compare(sections: Mapping[str, Section]) -> tuple[Comparison, ...]:
    return (*_in_the_text(sections), *_in_the_tables(sections))


def _in_the_tables(sections: Mapping[str, Section]) -> Iterator[Comparison]:
    """Cell by cell, but for those that are 0 on both sides."""
    for name, (columns, rows) in TABLES.items():
        section = sections[name]
        ours = [row.term or row.label for row in section.rows]
        for row in dict.fromkeys([*rows, *ours]):
            if name == "directions" and row not in rows:
                continue  # the paper's table leaves out 18 of its own because-of links
            label = vocabulary().label(row) if row in vocabulary().terms else row
            stated = dict(zip(columns, rows.get(row, ()), strict=False))
            for column in section.columns:
                paper, store = stated.get(column, 0), section.total(row, column)
                if paper or store:
                    yield Comparison(section.source, f"{label}: {column}", paper, store)


def _in_the_text(sections: Mapping[str, Section]) -> Iterator[Comparison]:
    values, elements, agents = (sections[name] for name in ("values", "elements", "agent-types"))
    depths, sources = sections["chain-depths"], sections["influence-sources"]
    actions, links = sections["actions"], sections["link-sources"]
    clips, unlinked = depths.total(column="Clips"), depths.total("0", "Clips")
    deep = clips - unlinked - depths.total("1", "Clips")
    deepest = max((int(row.label) for row in depths.rows), default=0)
    static = values.total() - values.total("Ego") - values.total("Agent")
    containments = elements.total("Containment") + elements.total(BLANK_CONTAINMENT)
    entries = sources.total(column="Entries")
    vulnerable = sum(
        sum(row.values)
        for row in agents.rows
        if row.term and any(vocabulary().is_a(row.term, name) for name in _VULNERABLE)
    )
    specified = [row.term for row in sections["action-specifications"].rows if any(row.values)]
    joined = {up for term in specified if term for up in vocabulary().ancestors(term)}
    action_types = len(specified) + sum(row.term not in {*joined, None} for row in actions.rows)

    def percent(part: int, whole: int) -> int:
        return round(100 * part / whole) if whole else 0

    stated: dict[str, list[tuple[str, int, int] | tuple[str, int, int, str]]] = {
        "Figure 5": [
            ("clips", 2066, clips),
            ("populated values", 110_000, values.total(), "over"),
            ("populated values a clip", 54, round(values.total() / (clips or 1)), "about"),
            ("% of values in the static scene", 50, percent(static, values.total()), "about"),
        ],
        "Figure 6": [
            ("elements", 34_000, elements.total(), "over"),
            ("ego actions", 5324, elements.total("ego action")),
            ("agent actions", 3387, elements.total("agent action")),
            ("object states", 2057, elements.total("ObjectState")),
            ("light states", 1631, elements.total("LightState")),
            ("because-of links", 3749, elements.total("because-of link")),
            ("action links", 1235, elements.total("action link")),
            ("containments, blank or not", 2082, containments),
        ],
        "Figure 7": [
            ("agents", 2118, agents.total()),
            ("agent types", 18, sum(bool(row.term) for row in agents.rows)),
            ("% vulnerable road users", 25, percent(vulnerable, agents.total()), "about"),
        ],
        "Figure 8": [
            ("actions", 8711, actions.total()),
            ("action types", 30, action_types, "over"),
        ],
        "Figure 9": [("conditions", 1165, sections["conditions"].total())],
        "Figure 10": [
            ("yellow states", 213, sections["lights"].total("YellowLight")),
            ("free-text signs", 500, sections["signs"].total("OtherTrafficSign"), "about"),
        ],
        "Figure 12": [
            ("clips with no link", 84, unlinked),
            ("% of clips with a link", 96, percent(clips - unlinked, clips)),
            ("% of clips with depth 2 or more", 28, percent(deep, clips)),
            ("greatest depth", 5, deepest),
        ],
        "Figure 13": [("unknown causes", 335, links.total("Unknown", "because_of"))],
        "Table 3": [
            ("influenced-by entries", 2979, entries),
            ("entries with several sources", 333, entries - sources.total("1", "Entries")),
            ("influenced-by references", 3451, sources.total(column="References")),
        ],
    }
    return (Comparison(source, *figure) for source, figures in stated.items() for figure in figures)
