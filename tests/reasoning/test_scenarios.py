"""Each scenario has a clip that matches, and clips that nearly do."""

import pytest

from cascade_rdf.names import CASCADE
from cascade_rdf.reasoning import derive, scenario_matches
from cascade_rdf.reasoning.derivation import shipped_closure
from cascade_rdf.shards import Recipe, Shard
from cascade_rdf.vocabulary import vocabulary
from tests.reasoning.clips import Facts, Sketch, chain
from tests.support import REPOSITORY


def stop_at_light(color="Red", cause="state", action="Stop"):
    return lambda s: s.head(("state", color, 0, 20)).action("x", "Ego", action, because=[cause])


def through_red(
    then="DrivingInLane", red_until=10, beside=None, illegal=False, who="Ego", **others
):
    """The ego does `x` until 8 s, when the light's influence ends. With no `then`, so does it."""
    action, green_from = others.pop("action", "DrivingInLane"), others.pop("green_from", None)

    def build(s):
        green = [("green", "Green", green_from, 20)] if green_from else []
        s.agent("car").head(("red", "Red", 0, red_until), *green, **others)
        s.head(("other", beside, 0, 10)) if beside else None
        s.action("next", "Ego", then, 8, 20) if then else None
        s.influence("felt", who, ["light"], 0, 8)
        return s.action("x", "Ego", action, 0, 8, illegal=illegal)

    return build


def stopping_later(cause):
    return lambda s: (
        s.head(("red", "Red", 0, 20))
        .agent("car")
        .action("wait", "car", "Stop")
        .influence("felt", "Ego", ["light"], 0, 8)
        .action("x", "Ego", "DrivingInLane", 0, 9)
        .action("stop", "Ego", "Stop", 9, 20, because=[cause])
    )


def on_foot(then):
    return lambda s: (
        s.head(("red", "Red", 0, 20))
        .agent("walker", "Adult")
        .influence("felt", "walker", ["light"], 0, 8)
        .action("x", "walker", "Walk", 0, 8)
        .action("next", "walker", then, 8, 20)
    )


def yellow(action="DrivingInLane", on_path=True, stopped=False, **lamp):
    def build(s):
        s.head(("x", "Yellow", 5, 8), yellow_on_ego_path=on_path, **lamp).action("a", "Ego", action)
        return s.property("still", "Ego", "StoppedProperty", 4, 9) if stopped else s

    return build


def after(first, then, gap=0, because=(), color="Green"):
    return lambda s: (
        s.head(("state", color, 9, 20))
        .action("first", "Ego", first, 0, 10)
        .action("x", "Ego", then, 10 + gap, 20, because=because)
    )


def for_thing(action, kind, link="because"):
    return lambda s: s.thing("thing", kind).action("x", "Ego", action, **{link: ["thing"]})


def signalled(action="Stop", intent="StopIntent", by="Officer"):
    return lambda s: (
        s.agent("person", by)
        .property("signal", "person", "SignalProperty", intent=intent)
        .action("x", "Ego", action, because=["signal"])
    )


def reacting(action, kind, doing, link="because", actor="Ego", illegal=False):
    """`actor` does `x` because of what `other` is doing, or with `other` as its target."""
    links = {"because": ["doing"]} if link == "because" else {"target": ["other"]}
    return lambda s: (
        s.agent("car")
        .agent("other", kind)
        .action("doing", "other", doing, illegal=illegal)
        .action("x", actor, action, **links)
    )


def at_crossing(environment="PedestrianCrossing", **place):
    build = reacting("Stop", "Adult", "Walk")
    return lambda s: build(s).environment("e", environment).place("in", "other", "e", **place)


def cutting(action="ChangeLaneLeft", reaction="Decelerate", by="Ego"):
    return lambda s: (
        s.agent("car")
        .agent("other")
        .action("x", "car", action)
        .action("reaction", by, reaction, because=["x"])
    )


def three_in_a_row(cause):
    return lambda s: (
        s.agent("car")
        .agent("dog", "Animal")
        .thing("sign", "StopSign")
        .action("run", "dog", "Run")
        .action("stop", "car", "Stop", because=[cause])
        .action("x", "Ego", "Stop", because=["stop"])
    )


def yielding(to, action="Yield"):
    return lambda s: s.agent("car").agent("other").action("x", "car", action, target=[to])


def following(whom="lead", lead_does="Stop"):
    return lambda s: (
        s.agent("lead")
        .agent("other")
        .action("doing", "lead", lead_does, 9, 20)
        .action("follow", "Ego", "FollowRoadUser", 0, 10, target=[whom])
        .action("x", "Ego", "Decelerate", 10, 20, because=["doing"])
    )


def braking_for(*causes):
    return lambda s: s.thing("ball", "Ball").action("x", "Ego", "Decelerate", because=causes)


def during(action, condition, start=0):
    return lambda s: s.condition(condition, start, 20).action("x", "Ego", action, 5, 10)


#: How many of the clips give `x` the label, and then the clips: those that do come first.
CASES = {
    "StopForRedLight": (
        2,
        stop_at_light(),
        stop_at_light(cause="light"),
        stop_at_light("Yellow"),
        stop_at_light("Green", cause="light"),
        stop_at_light(action="Decelerate"),
    ),
    "MovingAgainstRed": (
        8,
        through_red(),
        through_red(action="Creep"),
        through_red(green_from=10),
        through_red(then=None, illegal=True),
        stopping_later("wait"),
        on_foot("Run"),
        through_red(beside="Red"),
        through_red(beside="Green", illegal=True),
        through_red(beside="Green"),
        through_red(then="Stop"),
        through_red(then="Stop", red_until=8),
        through_red(then=None),
        through_red(red_until=8, green_from=8),
        stopping_later("red"),
        stopping_later("light"),
        on_foot("Stand"),
        through_red(red_until=7),
        through_red(who="car"),
        through_red(type="Flashing"),
    ),
    "YellowLightDilemma": (
        1,
        yellow(),
        yellow("Stop"),
        yellow(type="Flashing"),
        yellow(on_path=False),
        yellow(stopped=True),
    ),
    "StartOnGreen": (
        2,
        after("Stop", "Creep", because=["state"]),
        after("Stop", "Creep", because=["light"]),
        after("Stop", "Creep", because=["light"], color="Red"),
        after("DrivingInLane", "Creep", because=["state"]),
        after("Stop", "Creep", because=["state"], color="Yellow"),
        after("Stop", "Yield", because=["state"]),
    ),
    "StopAtStopSign": (
        1,
        for_thing("Stop", "StopSign"),
        for_thing("Stop", "YieldSign"),
        for_thing("Creep", "StopSign"),
    ),
    "ObeyingOfficer": (
        2,
        signalled(),
        signalled("Creep", "ProceedIntent"),
        signalled(by="Adult"),
        signalled("DrivingInLane"),
        signalled(intent="ProceedIntent"),
    ),
    "YieldToVulnerableRoadUser": (
        2,
        reacting("Yield", "KidTeen", "Walk"),
        reacting("Yield", "Bicycle", "DrivingInLane", "target"),
        reacting("Yield", "Car", "DrivingInLane"),
        reacting("Stop", "KidTeen", "Walk"),
    ),
    "BrakingForJaywalker": (
        2,
        reacting("Decelerate", "Adult", "Jaywalk"),
        reacting("Stop", "Adult", "LegacyRunningJaywalk"),
        reacting("Decelerate", "Adult", "Walk"),
        reacting("NudgeInLane", "Adult", "Jaywalk"),
        reacting("Decelerate", "Adult", "Jaywalk", actor="car"),
    ),
    "BrakingAtCrossing": (1, at_crossing(), at_crossing("Road"), at_crossing(near=True)),
    "OvertakingVulnerableRoadUser": (
        1,
        reacting("Overtake", "Bicycle", "DrivingInLane", "target"),
        reacting("Overtake", "Truck", "DrivingInLane", "target"),
        reacting("Overtake", "Bicycle", "DrivingInLane"),
    ),
    "CutIn": (
        2,
        cutting(),
        cutting("NudgeIntoEgoLane"),
        cutting("NudgeNotIntoEgoLane"),
        cutting(reaction="FollowRoadUser"),
        cutting(by="other"),
    ),
    "ChainReaction": (1, three_in_a_row("run"), three_in_a_row("sign"), three_in_a_row("x")),
    "YieldToEgo": (1, yielding("Ego"), yielding("other"), yielding("Ego", "FollowRoadUser")),
    "LeadVehicleBraking": (1, following(), following("other"), following(lead_does="Reverse")),
    "UnprotectedTurnAfterYield": (
        2,
        after("Yield", "UnprotectedLeftTurn"),
        after("Yield", "UnprotectedUTurn", gap=0.1),
        after("Yield", "UnprotectedLeftTurn", gap=1),
        after("Yield", "ProtectedLeftTurn"),
    ),
    "ReactionToEmergencyVehicle": (
        1,
        reacting("Stop", "EmergencyVehicle", "DrivingInLane"),
        reacting("Stop", "PublicBus", "DrivingInLane"),
        reacting("Stop", "EmergencyVehicle", "DrivingInLane", actor="other"),
    ),
    "ReactionToIllegalAction": (
        1,
        reacting("Stop", "Car", "Reverse", illegal=True),
        reacting("Stop", "Car", "Reverse"),
        reacting("Stop", "Car", "Reverse", illegal=True, actor="other"),
    ),
    "UnexplainedBraking": (
        1,
        braking_for("Unknown"),
        braking_for("Unknown", "ball"),
        braking_for(),
    ),
    "WorkZoneLaneChange": (
        2,
        during("ChangeLaneLeft", "ConstructionZone"),
        for_thing("ChangeLaneRight", "TrafficCone"),
        during("ChangeLaneLeft", "ConstructionZone", start=10),
        for_thing("NudgeInLane", "TrafficCone"),
    ),
    "PassingParkedVehicle": (
        1,
        reacting("NudgeOutOfLane", "Truck", "Park", "target"),
        reacting("NudgeOutOfLane", "Truck", "Stop", "target"),
        reacting("Stop", "Truck", "Park"),
    ),
    "AvoidingObstacle": (
        2,
        for_thing("NudgeInLane", "Trash", "target"),
        for_thing("ChangeLaneLeft", "Ball"),
        for_thing("NudgeInLane", "Bollard", "target"),
    ),
    "BrakingOnSlipperyRoad": (
        1,
        during("Decelerate", "SnowyCondition"),
        during("Decelerate", "WetCondition", start=10),
        during("Decelerate", "OvergrownCondition"),
    ),
}


@pytest.mark.parametrize("scenario", vocabulary().children("Scenario"))
def test_a_scenario_matches_and_nearly_does(scenario):
    matching, *builds = CASES[scenario]
    assert 0 < matching < len(builds)
    for position, build in enumerate(builds):
        derived = build(Sketch()).derived()
        assert ("x" in derived.instances(scenario)) == (position < matching), position
        explained = scenario_matches(build(Sketch()).clip(), among=[CASCADE + scenario])
        assert {m.focus.rpartition("/")[2] for m in explained} == derived.instances(scenario)
        assert derived.instances(scenario) <= derived.instances("Scenario")


def test_the_manual_defines_every_scenario():
    manual = (REPOSITORY / "docs" / "reasoning.md").read_text()
    for name in vocabulary().children("Scenario"):
        assert f"| `{name}` | {vocabulary().terms[name].definition} |" in manual


def test_a_label_comes_with_its_rule_and_the_facts_that_it_matched():
    clip = cutting()(Sketch()).action("later", "Ego", "Creep", because=["x"]).clip()
    (match,) = scenario_matches(clip)
    assert (match.scenario, match.focus) == (CASCADE + "CutIn", clip.iri + "/x")
    assert (match.label, match.rule.rpartition("#")[2]) == ("cut-in", "CutIn")
    assert match.query.startswith("CONSTRUCT { $this a cascade:CutIn }\nWHERE {")
    assert Facts("".join(f"{fact} .\n" for fact in match.facts), clip.iri).triples == {
        ("x", "type", "ChangeLane"),
        ("x", "type", "AgentAction"),
        ("reaction", "becauseOf", "x"),
        ("reaction", "type", "EgoAction"),
        ("reaction", "type", "Braking"),
    }


def test_evidence_for_one_scenario_runs_only_the_rules_that_it_rests_on():
    clip = chain(4).clip()
    closure = shipped_closure(Shard([clip]), Recipe(), [f"<{CASCADE}ChainReaction>"])
    derived = Facts("\n".join(closure.derived), clip.iri)
    assert derived.instances("ChainReaction") == {"stop0", "stop1", "stop2"}
    assert {predicate for _, predicate, _ in derived.triples} == {"type"}
    assert scenario_matches(clip, among=[CASCADE + "ChainReaction"]) == scenario_matches(clip)


def test_every_label_of_the_examples_is_explained_by_true_facts(examples):
    scenarios = vocabulary().children("Scenario")
    for clip, derived in zip(examples, derive(Shard(examples), Recipe()), strict=True):
        matches = scenario_matches(clip)
        labels = {pair for pair in Facts(derived, clip.iri).pairs("type") if pair[1] in scenarios}
        named = {(m.focus.rpartition("/")[2], m.scenario.removeprefix(CASCADE)) for m in matches}
        assert named == labels
        for match in matches:
            assert len(match.facts) > 1
            assert all(f"{fact} .\n" in clip.triples + derived for fact in match.facts)
