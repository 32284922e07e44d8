"""Stories in which paths cross."""

from cascade_rdf.synthesis.scene import UNKNOWN, Entity, Reference, Scene, noun
from cascade_rdf.synthesis.stories.driving import approach, cruise, manoeuvre
from cascade_rdf.synthesis.stories.mixes import CROSSING, JUNCTIONS, RIDERS, TRAFFIC, TURNS, WALKERS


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
        cruise(scene, vehicle, halt - 4)
        stop = scene.act(vehicle, "Stop", go - 4 if turns_green else None, [red])
        if turns_green:
            manoeuvre(scene, vehicle, onward, None, green)
        scene.influence(vehicle, light)
        return vehicle, stop

    causes, lead = [red], None
    if scene.chance(0.3):
        lead, stop = waiting_vehicle()
        causes.append(stop)
    for _ in range(scene.pick({0: 68, 1: 24, 2: 8})):  # others in the same queue
        waiting_vehicle()
    approach(scene, lead, brake if sees_change else halt)
    if sees_change:
        scene.act(ego, "Decelerate", halt, [states[1]["id"]])
    scene.act(ego, "Stop", go if turns_green else None, causes)
    scene.say("The ego stops at a red light" + (" behind another vehicle." if lead else "."))
    if turns_green:
        manoeuvre(scene, ego, onward, None, green)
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
            cruise(scene, lead, scene.before(enter))
            manoeuvre(scene, lead, turn)
        else:
            cruise(scene, lead)
    on_green = [states[0]["id"]] if scene.chance(0.6) else []
    approach(scene, lead, enter if turn else None, on_green)
    if turn:
        manoeuvre(scene, ego, turn, leave, [states[-1]["id"]])
        approach(scene, lead)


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
        cruise(scene, lead, scene.before(halt))
        causes.append(scene.act(lead, wait, scene.before(go), [sign.id]))
        manoeuvre(scene, lead, scene.pick({"DrivingInLane": 200} | TURNS))
        scene.influence(lead, sign)
    for _ in range(scene.pick({0: 22, 1: 36, 2: 27, 3: 15})):
        other = scene.agent(scene.pick(TRAFFIC), scene.before(halt), go, scene.pick(CROSSING))
        if term == "StopSign" and scene.chance(0.5):  # at a sign of its own, which is out of view
            scene.act(other, "Stop", halt + 5, [UNKNOWN])
        ways = {"DrivingInLane": 10, "UnprotectedLeftTurn": 1.5, "UnprotectedRightTurn": 0.5}
        causes.append(scene.act(other, scene.pick(ways)))
        scene.say(f"It lets the crossing {noun(other.term)} pass.")
    approach(scene, lead, halt)
    scene.act(ego, wait, go, causes)
    manoeuvre(scene, ego, scene.pick({"DrivingInLane": 120, "Creep": 30} | TURNS))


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
        if scene.chance(0.05):
            causes.append(scene.environment("PedestrianCrossing").id)
    scene.act(ego, "DrivingInLane", brake)
    clears = scene.chance(0.8)
    reaction = scene.pick({"Yield": 6, "Stop": 2, "Decelerate": 2})
    scene.act(ego, reaction, go if clears else None, causes)
    if clears:
        manoeuvre(scene, ego, scene.pick({"DrivingInLane": 1500} | TURNS))
    scene.say(f"The ego gives way to the {noun(term)} crossing ahead.")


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


def turn_across_traffic(scene: Scene) -> None:
    ego, (halt, go) = scene.ego, scene.moments(2)
    causes = []
    for _ in range(scene.pick({1: 3, 2: 2, 3: 1})):
        other = scene.agent(scene.pick(TRAFFIC), scene.before(halt), go, "OppositeDirection")
        causes.append(scene.act(other, "DrivingInLane"))
    scene.junction = scene.pick(JUNCTIONS), go
    scene.act(ego, "DrivingInLane", halt)
    scene.act(ego, "Yield", go, causes)
    manoeuvre(scene, ego, "UnprotectedLeftTurn")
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
