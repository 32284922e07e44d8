"""The paper's Tables 2 to 5 and Figures 5 to 14, each worked out from a census."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from cascade_rdf.analysis.statistics.census import BLANK_CONTAINMENT, Census, Kind, References
from cascade_rdf.analysis.statistics.sections import Row, Section
from cascade_rdf.annotation.model import ENTITIES, PLACEHOLDERS, TRACKS
from cascade_rdf.drawing.labels import CAUSAL_LINKS
from cascade_rdf.vocabulary import vocabulary

#: The actions that come with a specification, which Figure 8 joins and Table 2 splits.
SPECIFIED = ("Overtake", "Nudge", "ChangeLane", "LeftTurn", "RightTurn", "UTurn")
ACTORS = ("Ego", "Agent")
TARGET_COLUMNS = (
    "Agent on ego",
    "Ego on agent",
    "Agent on agent",
    "Ego on object",
    "Agent on object",
    "Ego on unknown",
    "Agent on unknown",
)


class Key(NamedTuple):
    label: str
    term: str | None = None


#: A row, a column, and a number to add to their cell.
Cells = Iterable[tuple[Key, str, int]]


def sections(census: Census) -> tuple[Section, ...]:
    """In the order of the paper."""
    return (
        _values(census),
        _elements(census),
        _types(census, "Agent", "agent-types", "Figure 7", "Agents by type"),
        _actions(census),
        _specifications(census),
        _types(census, "Environment", "environment-types", "Figure 9", "Environments by type"),
        _types(census, "Condition", "conditions", "Figure 9", "Conditions"),
        _lights(census),
        *_objects(census),
        _influence_sources(census),
        _targets(census),
        _link_sources(census),
        _depths(census),
        _directions(census),
        _causes_and_effects(census),
        _influences(census),
    )


def _section(
    name: str,
    source: str,
    title: str,
    note: str,
    cells: Cells,
    *,
    form: Literal["table", "bars", "matrix"] = "bars",
    heading: str = "Type",
    columns: Sequence[str] = ("Count",),
    rows: Iterable[Key] = (),
) -> Section:
    """The given rows and columns come first. Any other that has a count follows, largest first."""
    counts: Counter[tuple[Key, str]] = Counter()
    by_row: Counter[Key] = Counter()
    by_column: Counter[str] = Counter()
    for row, column, number in cells:
        counts[row, column] += number
        by_row[row] += number
        by_column[column] += number
    keys = dict.fromkeys([*rows, *sorted(by_row, key=lambda key: (-by_row[key], key.label))])
    names = tuple(dict.fromkeys([*columns, *sorted(by_column, key=lambda c: (-by_column[c], c))]))
    filled = (Row(key.label, tuple(counts[key, c] for c in names), key.term) for key in keys)
    return Section(name, source, title, note, form, heading, names, tuple(filled))


def _key(term: str) -> Key:
    return Key(vocabulary().label(term), term)


def _type(kind: Kind, groups: Iterable[str] = ()) -> Key:
    """The row of a kind: one of `groups`, or its type. A legacy type joins the current one."""
    if not kind.types:
        has_types = set(vocabulary().children(kind.category or "Action")) - set(TRACKS)
        return Key("no readable type") if has_types else _key(kind.category)
    above = vocabulary().ancestors(kind.type)
    above = above[: above.index(kind.category)]
    current = (name for name in above if not vocabulary().terms[name].deprecated)
    return _key(next((name for name in above if name in groups), next(current, kind.type)))


def _owned(category: str, entity: str) -> Key:
    """The row of a category. The ego's actions and properties are apart from the agents'."""
    if category in ("Action", "ActorProperty") and entity in ACTORS:
        term = f"{entity}Action" if category == "Action" else category
        return Key(f"{entity} {category.removeprefix('Actor')}".lower(), term)
    return _key(category)


def _actor(category: str) -> str:
    return category if category in ACTORS else "No actor"


def _entity(category: str) -> Key:
    return _key("TrafficLight" if category == "SignalHead" else category)


def _values(census: Census) -> Section:
    return _section(
        "values",
        "Figure 5",
        "Populated values by entity class",
        "Each type, time, attribute and reference of an entity or of a populated segment of it.",
        ((_entity(r.entity), "Count", r.values) for r in census.records if r.entity in ENTITIES),
        heading="Entity class",
        rows=map(_key, ("Ego", "Agent", "TrafficLight", "TrafficObject", "Environment")),
    )


def _elements(census: Census) -> Section:
    def row(category: str, entity: str) -> Key:
        if category == BLANK_CONTAINMENT:
            return Key(category)
        return _owned("Containment" if category == "LaneControl" else category, entity)

    links = {"becauseOf": Key("because-of link"), "actionTarget": Key("action link")}
    counted = [(row(r.kind.category, r.entity), r.number) for r in census.records]
    counted += [(links[r.link], r.number) for r in census.references if r.link in links]
    owned = ("Action", "ActorProperty")
    return _section(
        "elements",
        "Figure 6",
        "Populated elements by category",
        "Entities, segments that say more than their times, and the references of actions.",
        ((key, "Count", number) for key, number in counted),
        heading="Category",
        rows=[
            *(key for a in ACTORS for key in (_key(a), *(row(one, a) for one in owned))),
            *map(_key, ("TrafficLight", "SignalHead", "LightState", "TrafficObject")),
            *map(_key, ("ObjectState", "Environment", "Condition")),
            *links.values(),
            *map(_key, ("Influence", "Containment", "EgoRelativePose")),
        ],
    )


def _types(census: Census, category: str, name: str, source: str, title: str) -> Section:
    several = category == "Condition"
    cells = (
        (_type(Kind(category, (one,) if one else ())), "Count", records.number)
        for records in census.all(category)
        for one in records.kind.types[: None if several else 1] or [""]
    )
    note = "A segment with two conditions counts for both." if several else "One for each record."
    return _section(name, source, title, note, cells)


def _actions(census: Census) -> Section:
    return _section(
        "actions",
        "Figure 8",
        "Actions of the ego and of agents",
        "Action segments. Turns, nudges, overtakes and lane changes are split in Table 2.",
        ((_type(r.kind, SPECIFIED), _actor(r.entity), r.number) for r in census.all("Action")),
        heading="Action",
        columns=ACTORS,
    )


def _specifications(census: Census) -> Section:
    terms = vocabulary().terms
    kinds = [name for action in SPECIFIED for name in vocabulary().descendants(action)]
    return _section(
        "action-specifications",
        "Table 2",
        "Actions by specification",
        "Each action counts in one row: that of its most specific type.",
        (
            (_key(r.kind.type), _actor(r.entity), r.number)
            for r in census.all("Action")
            if r.kind.type in kinds
        ),
        form="table",
        heading="Action",
        columns=ACTORS,
        rows=(_key(k) for k in kinds if terms[k].wire_string and not terms[k].deprecated),
    )


def _lights(census: Census) -> Section:
    counted = [*census.all("TrafficLight"), *census.all("LightState")]
    return _section(
        "lights",
        "Figure 10",
        "Traffic lights and their states",
        "Light structures, then the state segments of their heads by color.",
        ((_type(r.kind), "Count", r.number) for r in counted),
        rows=map(_key, ("TrafficLight", "GreenLight", "RedLight", "YellowLight")),
    )


def _objects(census: Census) -> tuple[Section, Section]:
    objects, groups = census.all("TrafficObject"), vocabulary().children("TrafficObject")
    signs = [r for r in objects if vocabulary().is_a(r.kind.type, "TrafficSign")]
    return (
        _section(
            "object-groups",
            "Figure 10",
            "Traffic objects by category",
            "A line or group of objects is one record, and counts once.",
            ((_type(r.kind, groups), "Count", r.number) for r in objects),
            heading="Category",
        ),
        _section(
            "signs",
            "Figure 10",
            "Traffic signs by type",
            "Signs that are described in free text are one row.",
            ((_type(r.kind), "Count", r.number) for r in signs),
        ),
    )


def _influence_sources(census: Census) -> Section:
    entries = census.influences_by_sources
    return _section(
        "influence-sources",
        "Table 3",
        "Sources for each influence",
        "An entry is one influenced-by segment that names a source.",
        (
            (Key(str(sources)), column, number)
            for sources, count in entries.items()
            for column, number in (("Entries", count), ("References", count * sources))
        ),
        form="table",
        heading="Sources",
        columns=("Entries", "References"),
        rows=(Key(str(sources)) for sources in sorted(entries)),
    )


def _targets(census: Census) -> Section:
    def column(references: References) -> str:
        target = references.source.category.removeprefix("Traffic").lower()
        named = f"{references.actor} on {target}"
        return named if named in TARGET_COLUMNS else "Other"

    return _section(
        "action-targets",
        "Table 4",
        "Action targets",
        "References, by who acts and on what.",
        ((_type(r.segment), column(r), r.number) for r in census.along("actionTarget")),
        form="table",
        heading="Action",
        columns=TARGET_COLUMNS,
    )


def _source(references: References) -> Key:
    return _owned(references.source.category, references.source_entity)


def _link_sources(census: Census) -> Section:
    return _section(
        "link-sources",
        "Figure 11",
        "What causes, influences and targets are",
        "References, by the kind of record that they name.",
        ((_source(r), CAUSAL_LINKS[r.link], r.number) for r in census.references),
        heading="Source",
        columns=tuple(CAUSAL_LINKS.values()),
    )


def _depths(census: Census) -> Section:
    counted = {"Clips": census.clips_by_depth, "Chains": census.chains_by_depth}
    return _section(
        "chain-depths",
        "Figure 12",
        "Depth of causal chains",
        "Links of any of the three kinds, from entity to entity. A clip counts by its longest "
        "chain. A chain is the longest one into an actor that affects nobody further.",
        ((Key(str(d)), name, n) for name, by_depth in counted.items() for d, n in by_depth.items()),
        heading="Depth",
        columns=tuple(counted),
        rows=(Key(str(d)) for d in sorted({*census.clips_by_depth, *census.chains_by_depth})),
    )


def _directions(census: Census) -> Section:
    def side(category: str) -> str:
        if category in PLACEHOLDERS:
            return vocabulary().label(category).capitalize()
        return "Ego" if category == "Ego" else "Entity"

    usual = ("Ego → Entity", "Entity → Ego", "Entity → Entity", "Unknown → Ego", "Unknown → Entity")
    return _section(
        "directions",
        "Table 5",
        "Who affects whom",
        "References. An entity is any but the ego; a segment stands for its owner.",
        (
            (Key(f"{side(r.source_entity)} → {side(r.actor)}"), CAUSAL_LINKS[r.link], r.number)
            for r in census.references
        ),
        form="table",
        heading="Cause → affected",
        columns=tuple(CAUSAL_LINKS.values()),
        rows=map(Key, usual),
    )


def _causes_and_effects(census: Census) -> Section:
    return _section(
        "causes-and-effects",
        "Figure 13",
        "Causes and the actions that they bring about",
        "Because-of references, with a row for the cause and a column for the action.",
        (
            (_source(r), _type(r.segment, SPECIFIED).label, r.number)
            for r in census.along("becauseOf")
        ),
        form="matrix",
        heading="Cause",
        columns=(),
    )


def _influences(census: Census) -> Section:
    return _section(
        "influences",
        "Figure 14",
        "What influences the ego and agents",
        "Influenced-by references, by the type of their source.",
        ((_type(r.source), _actor(r.actor), r.number) for r in census.along("influencer")),
        heading="Source",
        columns=ACTORS,
    )
