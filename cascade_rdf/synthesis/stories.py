"""What can happen in a clip. Each story casts a few entities and ties their actions by causes.

The weights are set so that a corpus has the totals that the paper gives. Where the paper has only
a chart, as for agent types, they follow the order that its text describes.
"""

from collections.abc import Callable, Sequence

from cascade_rdf.synthesis.scene import EGO, UNKNOWN, Entity, Reference, Scene, is_a, noun

TRAFFIC = {
    "Car": 80,
    "Truck": 10,
    "HeavyDutyVehicle": 3,
    "PublicBus": 2.5,
    "Motorcycle": 2,
    "Vehicle": 1,
    "EmergencyVehicle": 0.7,
}
RIDERS = {"Bicycle": 7, "Scooter": 2, "Motorcycle": 1}
WALKERS = {
    "Adult": 76,
    "Pedestrian": 8,
    "KidTeen": 6,
    "Stroller": 4,
    "Animal": 3,
    "Wheelchair": 1.5,
    "OtherPedestrian": 1.5,
}
ROADSIDE_SIGNS = {
    "OtherTrafficSign": 33,
    "SpeedLimitSign": 22,
    "WarningSign": 18,
    "DoNotEnter": 5,
    "MergeAhead": 4,
    "AdjacentLanesAhead": 2,
    "Bollard": 5,
}
WORK_ZONE_KIT = {"Barrier": 5, "PortableDisplay": 2, "Roadblock": 1.5, "OtherPortableIndicator": 1}
LITTER = {
    **dict.fromkeys(("Trash", "Dirt", "OtherDebris", "OtherFallenObject"), 2),
    **dict.fromkeys(("Toy", "OtherObject", "NotIdentifiableObject"), 1),
}
CONDITIONS = {
    "WetCondition": 42,
    "SnowyCondition": 24,
    "LanesObscuredCondition": 13,
    "NoDirectionDividerCondition": 13,
    "SharedCenterLaneCondition": 4,
    "OvergrownCondition": 2,
    "OtherCondition": 2,
}
JUNCTIONS = {"Crossroad": 60, "TIntersection": 33, "YIntersection": 5, "FiveWayIntersection": 2}
TURNS = {"UnprotectedRightTurn": 285, "UnprotectedLeftTurn": 150, "UnprotectedUTurn": 20}
LANE_CHANGES = {"ChangeLaneLeft": 154, "ChangeLaneRight": 129}
CROSSING = {"LeftToRightDirection": 1, "RightToLeftDirection": 1}


def open_road(scene: Scene) -> None:
    """No causal link at all: a nominal clip, or one that only its conditions make eventful."""
    if scene.chance(0.7):
        scene.reason = "SpecialEnvironment"
        scene.condition(scene.pick(CONDITIONS), 0, scene.end)
        scene.say("The ego drives with care on a difficult road.")
    else:
        scene.reason = None
        scene.say("The ego drives along an empty road.")
    if scene.chance(0.4):
        start, end = scene.moments(2)
        scene.act(scene.ego, "DrivingInLane", start)
        _manoeuvre(scene, scene.ego, scene.pick(TURNS | LANE_CHANGES), end)
    scene.act(scene.ego, "DrivingInLane")


def following(scene: Scene) -> None:
    ego, (start, end) = scene.ego, scene.moments(2)
    leaves = scene.chance(0.6)
    lead = scene.agent(scene.pick(TRAFFIC), 0, end if leaves else scene.end)
    scene.say(f"The ego follows the {noun(lead.term)} ahead.")
    if not leaves:
        _cruise(scene, lead)
        scene.act(ego, "FollowRoadUser", target=lead.id)
        return
    _cruise(scene, lead, scene.before(start))
    leaving = _manoeuvre(scene, lead, scene.pick(TURNS | LANE_CHANGES))
    scene.act(ego, "FollowRoadUser", start, target=lead.id)
    scene.act(ego, "Decelerate", end, [leaving])
    scene.act(ego, "DrivingInLane")
    scene.say("It slows as that vehicle leaves the lane.")


def queue(scene: Scene) -> None:
    """Braking passes back along a line of vehicles, which makes the longest chains."""
    length = scene.pick({1: 80, 2: 14, 3: 4, 4: 2})
    halt, go = scene.between(50, 100), scene.between(125, 180)
    moves_on = scene.chance(0.5)
    braking = scene.pick({"Stop": 3, "Decelerate": 2})
    cause = UNKNOWN
    if scene.chance(0.15):
        walker = scene.agent(scene.pick(WALKERS), 0, go, scene.pick(CROSSING))
        cause = scene.act(walker, "Walk")
    for place in range(length, 0, -1):
        lead = scene.agent(scene.pick(TRAFFIC), 0, scene.end)
        _cruise(scene, lead, halt - 8 * place)
        cause = scene.act(lead, braking, go - 6 * place if moves_on else None, [cause])
        if moves_on:
            _cruise(scene, lead)
    scene.act(scene.ego, "FollowRoadUser", halt, target=lead.id)
    scene.act(scene.ego, braking, go if moves_on else None, [cause])
    if moves_on:
        scene.act(scene.ego, "FollowRoadUser", target=lead.id)
    scene.say(f"The traffic ahead brakes, and the ego brakes behind the {noun(lead.term)}.")


def red_light(scene: Scene) -> None:
    ego, (brake, halt, go) = scene.ego, scene.moments(3)
    turns_green = scene.chance(0.55)
    light = scene.light(scene.after(go) if turns_green else scene.end)
    arrow = turns_green and scene.chance(0.22)
    colours, changes = ["RedLight"], []
    if sees_change := scene.chance(0.4):
        colours, changes = (
            ["GreenLight", "YellowLight", "RedLight"],
            [scene.before(brake), halt - 5],
        )
    if turns_green:
        colours, changes = [*colours, "GreenLight"], [*changes, go - 8]
    shape = "ArrowLeftShape" if arrow else "RoundShape"
    states = scene.head(light, colours, changes, shape=shape)
    if arrow:
        scene.head(light, [scene.pick({"GreenLight": 1, "RedLight": 1})])
    else:
        _turn_arrow(scene, light)
    if sees_change:
        _answer_yellow(states[1], in_intersection=False, could_clear=scene.chance(0.3))
    red = states[colours.index("RedLight")]["id"]
    green = [states[-1]["id"]]
    scene.influence(ego, light)
    scene.junction = scene.pick(JUNCTIONS), go if turns_green else scene.end

    onward = "ProtectedLeftTurn" if arrow else scene.pick({"DrivingInLane": 600} | TURNS)

    def waiting_vehicle() -> tuple[Entity, Reference]:
        vehicle = scene.agent(scene.pick(TRAFFIC), 0, scene.end)
        _cruise(scene, vehicle, halt - 4)
        stop = scene.act(vehicle, "Stop", go - 4 if turns_green else None, [red])
        if turns_green:
            _manoeuvre(scene, vehicle, onward, None, green)
        scene.influence(vehicle, light)
        return vehicle, stop

    causes, lead = [red], None
    if scene.chance(0.3):
        lead, stop = waiting_vehicle()
        causes.append(stop)
    for _ in range(scene.pick({0: 68, 1: 24, 2: 8})):  # others in the same queue
        waiting_vehicle()
    _approach(scene, lead, brake if sees_change else halt)
    if sees_change:
        scene.act(ego, "Decelerate", halt, [states[1]["id"]])
    scene.act(ego, "Stop", go if turns_green else None, causes)
    scene.say("The ego stops at a red light" + (" behind another vehicle." if lead else "."))
    if turns_green:
        _manoeuvre(scene, ego, onward, None, green)
        scene.say("It moves off on green.")


def green_light(scene: Scene) -> None:
    ego, (change, enter, leave) = scene.ego, scene.moments(3)
    light = scene.light(scene.after(enter))
    ending = scene.pick({"green": 71, "yellow": 26, "red": 3})
    colours = ["GreenLight", "YellowLight", "RedLight"][
        : 1 + ("green", "yellow", "red").index(ending)
    ]
    states = scene.head(light, colours, [change, enter - 5][: len(colours) - 1])
    _turn_arrow(scene, light)
    if ending != "green":
        _answer_yellow(states[1], in_intersection=ending == "yellow", could_clear=False)
    scene.influence(ego, light)
    scene.junction = scene.pick(JUNCTIONS), enter
    scene.say(f"The ego enters a junction on {ending}.")
    if ending == "red":
        scene.judgment = "BadDriving"
        scene.act(ego, "DrivingInLane", enter)
        scene.act(ego, "DrivingInLane", illegal=True)
        return
    lead = scene.agent(scene.pick(TRAFFIC), 0, scene.end) if scene.chance(0.42) else None
    turn = scene.pick(TURNS | {"ProtectedRightTurn": 70}) if scene.chance(0.28) else None
    if lead:
        scene.influence(lead, light)
        if turn:
            _cruise(scene, lead, scene.before(enter))
            _manoeuvre(scene, lead, turn)
        else:
            _cruise(scene, lead)
    on_green = [states[0]["id"]] if scene.chance(0.6) else []
    _approach(scene, lead, enter if turn else None, on_green)
    if turn:
        _manoeuvre(scene, ego, turn, leave, [states[-1]["id"]])
        _approach(scene, lead)


def signed_junction(scene: Scene) -> None:
    ego, (halt, go, leave) = scene.ego, scene.moments(3)
    term, wait = scene.pick({("StopSign", "Stop"): 45, ("YieldSign", "Yield"): 55})
    sign = scene.object(term, 0, scene.after(go))
    scene.influence(ego, sign)
    roundabout = term == "YieldSign" and scene.chance(0.4)
    scene.junction = "Roundabout" if roundabout else scene.pick(JUNCTIONS), go
    scene.say(f"The ego waits at a {noun(term)}.")
    causes, lead = [sign.id], None
    if scene.chance(0.2):
        lead = scene.agent(scene.pick(TRAFFIC), 0, leave)
        _cruise(scene, lead, scene.before(halt))
        causes.append(scene.act(lead, wait, scene.before(go), [sign.id]))
        _manoeuvre(scene, lead, scene.pick({"DrivingInLane": 200} | TURNS))
        scene.influence(lead, sign)
    for _ in range(scene.pick({0: 22, 1: 36, 2: 27, 3: 15})):
        other = scene.agent(scene.pick(TRAFFIC), scene.before(halt), go, scene.pick(CROSSING))
        if term == "StopSign" and scene.chance(0.5):  # at a sign of its own, which is out of view
            scene.act(other, "Stop", halt + 5, [UNKNOWN])
        ways = {"DrivingInLane": 10, "UnprotectedLeftTurn": 1.5, "UnprotectedRightTurn": 0.5}
        causes.append(scene.act(other, scene.pick(ways)))
        scene.say(f"It lets the crossing {noun(other.term)} pass.")
    _approach(scene, lead, halt)
    scene.act(ego, wait, go, causes)
    _manoeuvre(scene, ego, scene.pick({"DrivingInLane": 120, "Creep": 30} | TURNS))


def crossing_walker(scene: Scene) -> None:
    ego, (appears, brake, go) = scene.ego, scene.moments(3)
    rides = scene.chance(0.18)
    term = scene.pick(RIDERS if rides else WALKERS)
    gait = "DrivingInLane" if rides else scene.pick({"Walk": 76, "Jaywalk": 21, "Run": 3})
    why = []
    if term == "KidTeen" and scene.chance(0.4):
        gait, why = "Run", [scene.object("Ball", appears, go, changes_at=brake).id]
    direction = scene.pick(CROSSING)
    walker = scene.agent(term, appears, scene.after(go), direction)
    if not rides and scene.chance(0.45):
        scene.act(walker, "Stand", scene.before(brake))
    causes = [scene.act(walker, gait, None, why, illegal=gait == "Jaywalk" and term != "Animal")]
    for _ in range(scene.pick({0: 45, 1: 33, 2: 16, 3: 6})):
        second = scene.agent(scene.pick(WALKERS), scene.before(brake), go, direction)
        causes.append(scene.act(second, "Walk"))
    if gait == "Walk":
        scene.junction = "PedestrianCrossing", go
    scene.act(ego, "DrivingInLane", brake)
    clears = scene.chance(0.8)
    reaction = scene.pick({"Yield": 6, "Stop": 2, "Decelerate": 2})
    scene.act(ego, reaction, go if clears else None, causes)
    if clears:
        _manoeuvre(scene, ego, scene.pick({"DrivingInLane": 1500} | TURNS))
    scene.say(f"The ego gives way to the {noun(term)} crossing ahead.")


def work_zone(scene: Scene) -> None:
    ego, (start, react, done) = scene.ego, scene.moments(3)
    scene.reason = "SpecialEnvironment"
    scene.condition("ConstructionZone", start, scene.end)
    if scene.chance(0.2):
        scene.condition("TemporarilyMarkedCondition", react, scene.end)
    extras = scene.pick({0: 50, 1: 32, 2: 12, 3: 3, 4: 2, 5: 0.7, 6: 0.3})
    kit = [scene.pick(WORK_ZONE_KIT) for _ in range(extras)]
    objects = [scene.object(term, start, scene.end) for term in ("TrafficCone", *kit)]
    scene.influence(ego, *objects)
    scene.say("The ego drives through roadworks.")
    lead = scene.agent(scene.pick(TRAFFIC), 0, scene.end) if scene.chance(0.33) else None
    reaction = scene.pick({None: 70, "Decelerate": 50, "NudgeInLane": 10} | LANE_CHANGES)
    cones = objects[0].id
    if lead:
        scene.influence(lead, *objects)
        if reaction in LANE_CHANGES:
            _cruise(scene, lead, scene.before(react))
            _manoeuvre(scene, lead, str(reaction), scene.before(done), [cones])
        _cruise(scene, lead)
    if reaction:
        _approach(scene, lead, react)
        _manoeuvre(scene, ego, reaction, done, [cones], cones if is_a(reaction, "Nudge") else None)
        scene.say("It reacts to the cones.")
    _approach(scene, lead)


def directed_traffic(scene: Scene) -> None:
    ego, (halt, go) = scene.ego, scene.moments(2)
    term = scene.pick({"Personnel": 3, "Officer": 2})
    source = "HandGestureSource" if term == "Officer" else "HoldingSignSource"
    person = scene.agent(term, 0, scene.after(go), "OppositeDirection")
    if term == "Personnel":
        scene.condition("ConstructionZone", 0, scene.end)
    scene.act(person, "Stand")
    scene.property(person, "OnDutyProperty", 0, person.end)
    stop = scene.signal(person, source, "StopIntent", scene.before(halt), go - 5)
    proceed = scene.signal(person, "HandGestureSource", "ProceedIntent", go - 5, person.end)
    scene.act(ego, "DrivingInLane", halt)
    scene.act(ego, "Stop", go, [stop])
    scene.act(ego, scene.pick({"DrivingInLane": 2, "Creep": 1}), None, [proceed])
    scene.say("Someone directing the traffic stops the ego, then waves it on.")


def cut_in(scene: Scene) -> None:
    ego, (appears, cuts, settles) = scene.ego, scene.moments(3)
    other = scene.agent(scene.pick(TRAFFIC), appears, scene.end)
    why = [scene.environment("LaneMerge").id] if scene.chance(0.12) else []
    scene.act(other, "DrivingInLane", scene.before(cuts))
    causes = [_manoeuvre(scene, other, scene.pick(LANE_CHANGES), settles, why)]
    if scene.chance(0.3):
        causes.append(scene.property(other, "AggressiveProperty", cuts, settles))
    scene.act(other, "DrivingInLane")
    scene.act(ego, "DrivingInLane", cuts)
    scene.act(ego, scene.pick({"Decelerate": 3, "Yield": 1}), settles, causes)
    scene.act(ego, "FollowRoadUser", target=other.id)
    scene.say(f"The {noun(other.term)} alongside cuts in, and the ego drops back.")


def obstacle(scene: Scene) -> None:
    ego, (start, end) = scene.ego, scene.moments(2)
    kind = scene.pick({"parked": 52, "rider": 28, "slow": 60, "litter": 5})
    passing = scene.pick({"NudgeInLane": 55, "NudgeOutOfLane": 30, "Overtake": 8})
    if kind == "litter":
        other, passing = scene.object(scene.pick(LITTER), 0, end), "NudgeInLane"
        cause = other.id
    else:
        other = scene.agent(scene.pick(RIDERS if kind == "rider" else TRAFFIC), 0, end)
        cause = scene.act(other, "Park" if kind == "parked" else "DrivingInLane")
        if kind == "slow" or scene.chance(0.3):
            state = "DoubleParkedProperty" if kind == "parked" else "SlowProperty"
            cause = scene.property(other, state, 0, end)
    scene.act(ego, "DrivingInLane", start)
    if kind == "slow":
        _manoeuvre(scene, ego, scene.pick(LANE_CHANGES), end, [cause])
    else:
        scene.act(ego, passing, end, [cause], other.id)
    scene.act(ego, "DrivingInLane")
    scene.say(f"The ego steers round the {noun(other.term)} in its way.")


def turn_across_traffic(scene: Scene) -> None:
    ego, (halt, go) = scene.ego, scene.moments(2)
    causes = []
    for _ in range(scene.pick({1: 3, 2: 2, 3: 1})):
        other = scene.agent(scene.pick(TRAFFIC), scene.before(halt), go, "OppositeDirection")
        causes.append(scene.act(other, "DrivingInLane"))
    scene.junction = scene.pick(JUNCTIONS), go
    scene.act(ego, "DrivingInLane", halt)
    scene.act(ego, "Yield", go, causes)
    _manoeuvre(scene, ego, "UnprotectedLeftTurn")
    scene.say("The ego waits for oncoming traffic, then turns left.")


def ego_has_priority(scene: Scene) -> None:
    appears, waits, gone = scene.moments(3)
    scene.reason = "AgentAdapts"
    other = scene.agent(scene.pick(TRAFFIC), appears, gone, scene.pick(CROSSING))
    scene.junction = scene.pick(JUNCTIONS), waits
    passing = scene.act(scene.ego, "DrivingInLane")
    scene.act(other, "DrivingInLane", waits)
    scene.act(other, scene.pick({"Yield": 4, "Stop": 1}), None, [passing])
    if scene.chance(0.4):
        scene.influence(other, scene.object("YieldSign", appears, gone))
    scene.say(f"The {noun(other.term)} in a side road waits for the ego.")


def slowing_down(scene: Scene) -> None:
    """The cause is a piece of infrastructure, is out of sight, or has no word in the schema."""
    ego, (start, end) = scene.ego, scene.moments(2)
    kind = scene.pick({"unseen": 70, "place": 17, "gate": 5, "words": 8})
    action, cause, reason = scene.pick({"Decelerate": 2, "Stop": 1}), UNKNOWN, "no visible reason"
    if kind == "place":
        places = {"SpeedBump": 8, "RailCrossing": 2, "TollPlaza": 1, "Tunnel": 1, "LaneFork": 1}
        place = scene.environment(scene.pick(places))
        action, cause, reason = "Decelerate", place.id, f"a {noun(place.term)}"
    elif kind == "gate":
        gate = scene.object("BoomGate", 0, scene.after(end), changes_at=scene.before(end))
        action, cause, reason = "Stop", gate.id, "a boom gate"
    elif kind == "words":
        reason = scene.random.choice(("a sharp bend", "glare from the sun", "a narrow passage"))
        action, cause = "Decelerate", f"other:{reason}"
    scene.act(ego, "DrivingInLane", start)
    scene.act(ego, action, end, [cause])
    _manoeuvre(scene, ego, scene.pick({"DrivingInLane": 500, "Reverse": 20} | TURNS | LANE_CHANGES))
    scene.say(f"The ego slows for {reason}.")


STORIES: dict[Callable[[Scene], None], float] = {
    open_road: 5.4,
    following: 8,
    queue: 10,
    red_light: 21,
    green_light: 18,
    signed_junction: 16,
    crossing_walker: 15,
    work_zone: 14,
    directed_traffic: 1,
    cut_in: 6,
    obstacle: 9,
    turn_across_traffic: 3.5,
    ego_has_priority: 4.4,
    slowing_down: 8.5,
}


def tell(scene: Scene) -> None:
    """Fill an empty scene with one story, then with the signs and weather around it."""
    story = scene.pick(STORIES)
    story(scene)
    if story is open_road:
        return
    for _ in range(scene.pick({0: 53, 1: 34, 2: 10, 3: 3})):
        start, end = scene.moments(2)
        signs = scene.pick({1: 87, 2: 13})
        sources = [scene.object(scene.pick(ROADSIDE_SIGNS), start, end) for _ in range(signs)]
        scene.influence(scene.ego, *sources)
        for agent in scene.having("Agent"):
            if agent.direction == "SameDirection" and scene.chance(0.35):
                scene.influence(agent, *sources)
    for term in dict.fromkeys(
        scene.pick(CONDITIONS) for _ in range(scene.pick({0: 65, 1: 24, 2: 11}))
    ):
        scene.condition(term, 0, scene.end)
    if scene.chance(0.1):
        scene.property(
            scene.ego, scene.pick({"SlowProperty": 5, "FastProperty": 1}), *scene.moments(2)
        )


def _cruise(scene: Scene, vehicle: Entity, until: int | None = None) -> None:
    """A vehicle ahead drives on, now and then behind traffic that the ego cannot see."""
    if scene.chance(0.19):
        scene.act(vehicle, "FollowRoadUser", until, target=UNKNOWN)
    else:
        scene.act(vehicle, "DrivingInLane", until)


def _approach(
    scene: Scene, lead: Entity | None, until: int | None = None, because: Sequence[Reference] = ()
) -> None:
    """The ego drives on, behind the lead vehicle if there is one."""
    if lead:
        scene.act(scene.ego, "FollowRoadUser", until, because, lead.id)
    else:
        scene.act(scene.ego, "DrivingInLane", until, because)


def _manoeuvre(
    scene: Scene,
    vehicle: Entity,
    term: str,
    until: int | None = None,
    because: Sequence[Reference] = (),
    target: Reference | None = None,
) -> Reference:
    """An action that, if it is a turn or a lane change, may come with an indicator."""
    action = scene.act(vehicle, term, until, because, target)
    _, start, end = vehicle.actions[-1]
    if is_a(term, "Turn", "ChangeLane") and scene.chance(0.1 if vehicle.id == EGO else 0.5):
        side = "Right" if is_a(term, "RightTurn", "ChangeLaneRight") else "Left"
        scene.signal(vehicle, "FlashingLightSource", f"{side}IndicatorIntent", start, end)
    return action


def _turn_arrow(scene: Scene, light: Entity) -> None:
    """Some lights have a second head, for a lane that the ego is not in."""
    if scene.chance(0.45):
        colours = scene.random.sample(("RedLight", "GreenLight"), scene.between(1, 2))
        changes = [scene.between(10, light.end - 10) for _ in colours[1:]]
        scene.head(light, colours, changes, shape="ArrowRightShape")


def _answer_yellow(state: dict[str, object], in_intersection: bool, could_clear: bool) -> None:
    state |= {"yellow_on_ego_path": True, "ego_in_intersection_on_yellow": in_intersection}
    if not in_intersection:
        state["ego_could_have_cleared_safely"] = could_clear
