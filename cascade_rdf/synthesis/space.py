"""The spatial layer: the editor's blank stubs in Stage 1, and places and poses in Stage 2."""

from typing import Any

from cascade_rdf.synthesis.scene import Entity, Json, Scene, is_a, span, wire

#: About the share of agents that keep the blank containment that the editor gives each new one.
AGENTS_WITH_STUBS = 0.4
_LANE_STEPS = {"ChangeLaneLeft": -1, "ChangeLaneRight": 1}
#: Where an agent with each heading is, in turn, as the ego sees it.
_PASSAGES = {
    "SameDirection": ("InFrontPosition",),
    "OppositeDirection": ("InFrontPosition", "LeftPosition"),
    "LeftToRightDirection": ("LeftPosition", "InFrontPosition", "RightPosition"),
    "RightToLeftDirection": ("RightPosition", "InFrontPosition", "LeftPosition"),
}


def add_stubs(scene: Scene) -> None:
    def stub(owner: Entity) -> Json:
        return _containment(scene, owner, None, "none", owner.start, owner.end)

    for agent in scene.having("Agent"):
        if scene.chance(AGENTS_WITH_STUBS):
            agent.record["containment"].append(stub(agent))
    for light in scene.having("Light"):
        light.record["containment"].append(stub(light))
        for head in light.record["signal_heads"]:
            head["env_controlled"].append(stub(light))


def add_places(scene: Scene) -> None:
    """Put every entity in an environment for as long as it is seen, and give agents poses."""
    road = scene.environment("Road")
    lanes = road.record["num_lanes"]
    term, reached = scene.junction or ("Road", scene.end)
    junction = scene.environment(term)

    def place(owner: Entity, where: Entity, lane: int, start: int, end: int, **flags: Any) -> None:
        lane = min(lane, where.record["num_lanes"])
        segment = _containment(scene, owner, where, str(lane), start, end)
        owner.record["containment"].append(segment | flags)

    # A light's first head is the ego's, and always governs the first lane.
    usual = 1 if scene.having("Light") else scene.between(1, lanes)
    ego_lane = _first_lane(scene.ego, usual, lanes)
    for actor in (scene.ego, *scene.having("Agent")):
        if actor.direction != "SameDirection":
            place(actor, junction, 1, actor.start, actor.end)
            continue
        lane, since = _first_lane(actor, ego_lane, lanes), actor.start
        for action, start, end in actor.actions:
            if action in _LANE_STEPS:
                crossed = (start + end) // 2
                place(actor, road, lane, since, crossed)
                lane, since = lane + _LANE_STEPS[action], crossed
        place(actor, road, lane, since, actor.end)
    if reached < scene.end:
        place(scene.ego, junction, ego_lane, reached, scene.after(reached))
    for agent in scene.having("Agent"):
        _add_poses(agent)
    for thing in scene.having("Object"):
        if is_a(thing.term, "TrafficSign", "Bollard"):
            beside = {"near_flag": True, "edge": wire("RightEdge")}
            place(thing, road, lanes, thing.start, thing.end, **beside)
        else:
            place(thing, road, ego_lane, thing.start, thing.end)
    for light in scene.having("Light"):
        place(light, junction, 1, light.start, light.end)
        heads, numbers = light.record["signal_heads"], [str(n) for n in range(1, lanes + 1)]
        cut = -1 if heads[-1]["state_sequence"][0]["shape"] == wire("ArrowRightShape") else 1
        shares = [numbers] if len(heads) == 1 else [numbers[:cut], numbers[cut:]]
        for head, share in zip(heads, shares, strict=True):
            control = _containment(scene, light, road, ",".join(share), light.start, light.end)
            head["env_controlled"].append(control)


def _first_lane(actor: Entity, preferred: int, lanes: int) -> int:
    """The lane nearest the preferred one that leaves room for the actor's one lane change."""
    step = sum(_LANE_STEPS.get(action, 0) for action, _, _ in actor.actions)
    return min(max(preferred, 1 - min(step, 0)), lanes - max(step, 0))


def _add_poses(agent: Entity) -> None:
    positions = _PASSAGES[agent.direction]
    length, parts = agent.end - agent.start, len(positions)
    for part, position in enumerate(positions):
        start, end = (agent.start + length * edge // parts for edge in (part, part + 1))
        agent.record["ego_relative_pose"].append(
            {
                "position_rel_to_ego": wire(position),
                "direction_rel_to_ego": wire(agent.direction),
                **span(start, end),
            }
        )


def _containment(
    scene: Scene, owner: Entity, where: Entity | None, lanes: str, start: int, end: int
) -> Json:
    return {
        "id": scene.new_id(f"{owner.role}Containment"),
        "env_id": where.id if where else "",
        "lane_number": lanes,
        **span(start, end),
    }
