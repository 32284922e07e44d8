"""The statistics of well-formed release JSON, counted with no SPARQL and no mapping.

Only the ontology is shared with the code under test: it names the class of each wire string.
"""

from collections import Counter, defaultdict

from cascade_rdf.vocabulary import vocabulary

JOINED = ("Overtake", "Nudge", "ChangeLane", "LeftTurn", "RightTurn", "UTurn")
NESTED = {
    *("actions", "properties", "containment", "influenced_by", "ego_relative_pose"),
    *("state_sequence", "signal_heads", "env_controlled"),
}


def recount(documents):
    """For each section, a counter of (row's label, column)."""
    counts = defaultdict(Counter)
    for document in documents:
        for section, row, column, number in _cells(document["annotation"]):
            counts[section][row, column] += number
    return {section: +cells for section, cells in counts.items()}


def label(root, wire, joined=()):
    name = vocabulary().wire_strings(root)[wire]
    return vocabulary().label(next((up for up in joined if vocabulary().is_a(name, up)), name))


def _values(record):
    """Fields that are filled in, in a record and in those within it."""
    if "env_id" in record and "lane_number" in record and not record["env_id"]:
        return 0
    total = 0
    for key, value in record.items():
        if key in NESTED:
            total += sum(map(_values, value))
        elif key in ("id", "keypoints") or key.startswith("_") or value in (None, "", "none"):
            continue
        elif key == "signaling_details":
            total += _values(value)
        elif key == "lane_number":
            total += len(value.split(","))
        elif isinstance(value, list):
            total += len(value)
        elif value is not False or key.startswith(("yellow", "ego_")):
            total += value != "fst:RegularTrafficLight"
    return total


def _cells(clip):
    actors = {"Ego": clip["ego_vehicle"]} | {agent["id"]: agent for agent in clip["agents"]}
    # For each id: its entity, its kind of record, and its type.
    known = {"Ego": ("Ego", "ego", "ego"), "Unknown": (None, "unknown", "unknown")}
    for row, records in {
        "ego": [clip["ego_vehicle"]],
        "agent": clip["agents"],
        "traffic light": clip["traffic_lights"],
        "traffic object": clip["traffic_objects"],
        "environment": clip["environments"],
    }.items():
        yield "values", row, "Count", sum(map(_values, records))
        yield "elements", row, "Count", len(records)
    for root, key, section in (
        ("Agent", "agents", "agent-types"),
        ("Environment", "environments", "environment-types"),
        ("TrafficObject", "traffic_objects", "object-groups"),
    ):
        for entity in clip[key]:
            own = label(root, entity["type"])
            known[entity["id"]] = entity["id"], vocabulary().label(root), own
            groups = vocabulary().children(root) if root == "TrafficObject" else ()
            yield section, (group := label(root, entity["type"], groups)), "Count", 1
            yield "signs", own, "Count", int(group == "traffic sign")
            yield "elements", "object state", "Count", len(entity.get("state_sequence", []))
    for condition in clip["conditions"]:
        yield "values", "environment", "Count", _values(condition)
        yield "elements", "condition", "Count", 1
        wires = [condition["type"]] if isinstance(condition["type"], str) else condition["type"]
        yield from (("conditions", label("Condition", wire), "Count", 1) for wire in wires)
    owners = [*actors.values(), *clip["traffic_objects"], *clip["traffic_lights"]]
    places = [place for owner in owners for place in owner["containment"]]
    for light in clip["traffic_lights"]:
        known[light["id"]] = light["id"], "traffic light", "traffic light"
        yield "lights", "traffic light", "Count", 1
        for head in light["signal_heads"]:
            places += head["env_controlled"]
            yield "elements", "signal head", "Count", 1
            for state in head["state_sequence"]:
                known[state["id"]] = light["id"], "light state", None
                yield "elements", "light state", "Count", 1
                yield "lights", label("LightState", state["color"]), "Count", 1
    for place in places:
        yield "elements", "containment" if place["env_id"] else "blank containment", "Count", 1
    for name, actor in actors.items():
        who = "ego" if name == "Ego" else "agent"
        yield "elements", "ego-relative pose", "Count", len(actor.get("ego_relative_pose", []))
        for key, noun in (("actions", "action"), ("properties", "property")):
            yield "elements", f"{who} {noun}", "Count", len(actor[key])
            known |= {segment["id"]: (name, f"{who} {noun}", None) for segment in actor[key]}
    sources = defaultdict(set)
    for name, actor in actors.items():
        yield from _of_actor(name, actor, known, sources[name])
    yield from _chains(sources)


def _of_actor(name, actor, known, sources):
    who, links = "Ego" if name == "Ego" else "Agent", []
    for action in actor["actions"]:
        wire = action.get("type") or action["action_type"]
        own, joined = label("Action", wire), label("Action", wire, JOINED)
        yield "actions", joined, who, 1
        yield "action-specifications", own, who, int(joined in map(vocabulary().label, JOINED))
        links += [("because_of", to, joined) for to in action["because_of"]]
        links += [("action_target", to, own) for to in action["action_target"]]
    for influence in actor["influenced_by"]:
        size = len(influence["influencers"])
        yield "elements", "influence", "Count", 1
        yield "influence-sources", str(size), "Entries", 1
        yield "influence-sources", str(size), "References", size
        links += [("influenced_by", to, None) for to in influence["influencers"]]
    for link, to, effect in links:
        entity, kind, own = known.get(to, (None, "other cause", None))
        side = kind.capitalize() if not entity else "Ego" if entity == "Ego" else "Entity"
        sources |= {entity or to} - {name}
        yield "link-sources", kind, link, 1
        yield "directions", f"{side} → {'Ego' if name == 'Ego' else 'Entity'}", link, 1
        if link == "because_of":
            yield "elements", "because-of link", "Count", 1
            yield "causes-and-effects", kind, effect, 1
        elif link == "action_target":
            yield "elements", "action link", "Count", 1
            yield "action-targets", effect, f"{who} on {kind.removeprefix('traffic ')}", 1
        else:
            yield "influences", own, who, 1


def _chains(sources):
    """By trying every path, which is right as long as no cycle has over two actors."""

    def depth(name, seen):
        onward = sources.get(name, set()) - seen
        return max((1 + depth(source, seen | {source}) for source in onward), default=0)

    depths = {name: depth(name, {name}) for name in sources}
    yield "chain-depths", str(max(depths.values())), "Clips", 1
    affects = {name: {other for other in sources if name in sources[other]} for name in sources}
    cycles = {
        frozenset({name} | (affects[name] & sources[name])) for name in sources if depths[name]
    }
    for cycle in cycles:
        if all(affects[member] <= cycle for member in cycle):
            yield "chain-depths", str(max(depths[member] for member in cycle)), "Chains", 1
