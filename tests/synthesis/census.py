"""Counts in release JSON what the paper counts in the release, without the library's help."""

from collections import Counter, defaultdict

#: From the paper's section 3.2.2 and Tables 2 to 5, for its 2,066 clips.
PAPER_CLIPS = 2066
PAPER = {
    "agents": 2118,
    "ego actions": 5324,
    "agent actions": 3387,
    "object states": 2057,
    "light states": 1631,
    "yellow states": 213,
    "conditions": 1165,
    "containments": 2082,
    "because_of": 3749,
    "influences": 2979,
    "influences with several sources": 333,
    "influenced_by": 3451,
    "action_target": 1235,
    "because_of: entity to ego": 2742,
    "because_of: entity to entity": 585,
    "because_of: ego to entity": 69,
    "because_of: unknown to ego": 98,
    "because_of: unknown to entity": 237,
    "influenced_by: entity to ego": 2655,
    "influenced_by: entity to entity": 796,
    "action_target: entity to ego": 962,
    "action_target: entity to entity": 88,
    "action_target: unknown to entity": 180,
    "ego oxd:FollowRoadUser": 865,
    "ego oxd:ChangeLane": 283,
    "ego oxd:MakeALeftTurn": 248,
    "ego oxd:MakeARightTurn": 302,
    "ego fst:Nudge": 85,
    "agent oxd:ChangeLane": 171,
    "agent oxd:MakeALeftTurn": 104,
    "agent oxd:MakeARightTurn": 122,
    "vulnerable agents": 2118 / 4,
    "other signs": 500,
    "clips with no link": 84,
    "clips with two hops or more": 0.28 * 2066,
}
VULNERABLE = ("Pedestrian", "oxd:Bicycle", "oxd:Motorcycle", "fst:Scooter")


def census(documents):
    counts = Counter()
    for document in documents:
        counts.update(_facts(document["annotation"]))
    return counts


def _facts(clip):
    actors = {"Ego": clip["ego_vehicle"]} | {agent["id"]: agent for agent in clip["agents"]}
    owners = {}
    for name, actor in actors.items():
        owners |= {segment["id"]: name for segment in actor["actions"] + actor["properties"]}
        yield from ["containments"] * len(actor["containment"])
    for agent in clip["agents"]:
        yield "agents"
        yield from ["vulnerable agents"] * agent["type"].startswith(VULNERABLE)
    for thing in clip["traffic_objects"]:
        yield from ["object states"] * len(thing["state_sequence"])
        yield from ["other signs"] * (thing["type"] == "Other oxd:TrafficSign")
    for light in clip["traffic_lights"]:
        yield from ["containments"] * len(light["containment"])
        for head in light["signal_heads"]:
            yield from ["containments"] * len(head["env_controlled"])
            for state in head["state_sequence"]:
                owners[state["id"]] = light["id"]
                yield "light states"
                yield from ["yellow states"] * (state["color"] == "Yellow")
    yield from ["conditions"] * len(clip["conditions"])

    sources = defaultdict(set)
    for name, actor in actors.items():
        who, links = "ego" if name == "Ego" else "agent", []
        for action in actor["actions"]:
            yield f"{who} actions"
            yield f"{who} {action.get('type', action.get('action_type')).split(' (')[0]}"
            links += [(key, to) for key in ("because_of", "action_target") for to in action[key]]
        for influence in actor["influenced_by"]:
            yield "influences"
            yield from ["influences with several sources"] * (len(influence["influencers"]) > 1)
            links += [("influenced_by", to) for to in influence["influencers"]]
        for key, to in links:
            source = owners.get(to, to)
            sources[name].add(source)
            kind = {"Ego": "ego", "Unknown": "unknown"}.get(source, "entity")
            yield key
            yield f"{key}: {kind} to {'ego' if name == 'Ego' else 'entity'}"

    def depth(name, seen):
        onward = sources.get(name, set()) - seen
        return max((1 + depth(source, seen | {source}) for source in onward), default=0)

    deepest = max(depth(name, {name}) for name in actors)
    yield f"depth {deepest}"
    yield from ["clips with no link"] * (deepest == 0)
    yield from ["clips with two hops or more"] * (deepest >= 2)
