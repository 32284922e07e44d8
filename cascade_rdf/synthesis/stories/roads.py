"""Stories along a road."""

from cascade_rdf.synthesis.scene import EGO, UNKNOWN, Scene, is_a, noun
from cascade_rdf.synthesis.stories.driving import approach, cruise, manoeuvre
from cascade_rdf.synthesis.stories.mixes import (
    CONDITIONS,
    CROSSING,
    LANE_CHANGES,
    LITTER,
    RARE_MANOEUVRES,
    RIDERS,
    TRAFFIC,
    TURNS,
    WALKERS,
    WORK_ZONE_KIT,
)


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
        manoeuvre(scene, scene.ego, scene.pick(TURNS | LANE_CHANGES), end)
    scene.act(scene.ego, "DrivingInLane")


def following(scene: Scene) -> None:
    ego, (start, end) = scene.ego, scene.moments(2)
    leaves = scene.chance(0.6)
    lead = scene.agent(scene.pick(TRAFFIC), 0, end if leaves else scene.end)
    scene.say(f"The ego follows the {noun(lead.term)} ahead.")
    if not leaves:
        cruise(scene, lead)
        scene.act(ego, "FollowRoadUser", target=lead.id)
        return
    cruise(scene, lead, scene.before(start))
    leaving = manoeuvre(scene, lead, scene.pick(TURNS | LANE_CHANGES))
    scene.act(ego, "FollowRoadUser", start, target=lead.id)
    scene.act(ego, "Decelerate", end, [leaving])
    scene.act(ego, "DrivingInLane")
    scene.say("It slows as that vehicle leaves the lane.")


def queue(scene: Scene) -> None:
    """Braking passes back along a line of vehicles, which makes the longest chains."""
    length = scene.pick({1: 74, 2: 19, 3: 5, 4: 2})
    halt, go = scene.between(50, 100), scene.between(125, 180)
    moves_on = scene.chance(0.5)
    braking = scene.pick({"Stop": 3, "Decelerate": 2})
    cause = UNKNOWN
    if scene.chance(0.15):
        walker = scene.agent(scene.pick(WALKERS), 0, go, scene.pick(CROSSING))
        cause = scene.act(walker, "Walk")
    line = [scene.agent(scene.pick(TRAFFIC), 0, scene.end) for _ in range(length)]
    for place, ahead, lead in zip(range(length, 0, -1), [None, *line], line, strict=False):
        cruise(scene, lead, halt - 8 * place, ahead)
        cause = scene.act(lead, braking, go - 6 * place if moves_on else None, [cause])
        if moves_on:
            cruise(scene, lead, None, ahead)
    scene.act(scene.ego, "FollowRoadUser", halt, target=lead.id)
    scene.act(scene.ego, braking, go if moves_on else None, [cause])
    if moves_on:
        scene.act(scene.ego, "FollowRoadUser", target=lead.id)
    scene.say(f"The traffic ahead brakes, and the ego brakes behind the {noun(lead.term)}.")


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
            cruise(scene, lead, scene.before(react))
            manoeuvre(scene, lead, str(reaction), scene.before(done), [cones])
        cruise(scene, lead)
    if reaction:
        approach(scene, lead, react)
        manoeuvre(scene, ego, reaction, done, [cones], cones if is_a(reaction, "Nudge") else None)
        scene.say("It reacts to the cones.")
    approach(scene, lead)


def cut_in(scene: Scene) -> None:
    ego, (appears, cuts, settles) = scene.ego, scene.moments(3)
    other = scene.agent(scene.pick(TRAFFIC), appears, scene.end)
    why = [scene.environment("LaneMerge").id] if scene.chance(0.12) else []
    scene.act(other, "DrivingInLane", scene.before(cuts))
    causes = [manoeuvre(scene, other, scene.pick(LANE_CHANGES), settles, why)]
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
        manoeuvre(scene, ego, scene.pick(LANE_CHANGES), end, [cause])
    else:
        scene.act(ego, passing, end, [cause], other.id)
    scene.act(ego, "DrivingInLane")
    scene.say(f"The ego steers round the {noun(other.term)} in its way.")


def rare_manoeuvre(scene: Scene) -> None:
    """The long tail of what others do, most of it around a parked vehicle."""
    ego, (appears, start, end) = scene.ego, scene.moments(3)
    term = scene.pick(RARE_MANOEUVRES)
    on_foot = is_a(term, "TransitionAction")
    other = scene.agent("Adult" if on_foot else scene.pick(TRAFFIC), appears, end)
    target = EGO if term == "OvertakeUsingEgoLane" else None
    if is_a(term, "TransitionAction", "Nudge", "OvertakeNotUsingEgoLane"):
        parked = scene.agent(scene.pick(TRAFFIC), 0, end)
        scene.act(parked, "Park")
        target = parked.id
    if term != "Exit":
        scene.act(other, "Walk" if on_foot else "DrivingInLane", scene.before(start))
    cause = scene.act(other, term, target=target)
    scene.act(ego, "DrivingInLane", start)
    scene.act(ego, "Decelerate", end, [cause])
    scene.act(ego, "DrivingInLane")
    scene.say(f"The ego slows because of what the {noun(other.term)} ahead does: {noun(term)}.")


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
    manoeuvre(scene, ego, scene.pick({"DrivingInLane": 500, "Reverse": 20} | TURNS | LANE_CHANGES))
    scene.say(f"The ego slows for {reason}.")
