"""Cases whose figures are worked out by arithmetic."""

import pytest
from pytest import approx

from cascade_rdf import UsageError
from cascade_rdf.scoring import compare
from tests.scoring.clips import (
    ADULT,
    CAR,
    DRIVE,
    FOLLOW,
    SLOW,
    STOP,
    TRUCK,
    WALK,
    action,
    agent,
    classes,
    clip,
    counts,
    disguised,
    entity,
    influence,
    scored,
    sign,
    timed,
)


def van_scene(kind=TRUCK, braking=STOP):
    van = agent("van", kind, action("halt", STOP, 0, 20, "sign"))
    ego = action("a", DRIVE, 0, 8), action("b", braking, 8, 20, "halt")
    return clip(*ego, agents=[van], objects=[sign("sign")])


def test_the_worked_example():
    prediction = van_scene(CAR)
    prediction["annotation"]["agents"][0]["actions"][0]["because_of"] = ["Unknown"]
    prediction["annotation"]["ego_vehicle"]["actions"] = [
        action("a", DRIVE, 0, 12),
        action("b", STOP, 12, 20, "halt"),
        action("c", STOP, 12, 20),
    ]
    scores = scored(van_scene(), prediction)
    assert counts(scores.overall) == (7, 8, 5)
    assert (scores.overall.precision, scores.overall.recall) == (5 / 8, 5 / 7)
    assert scores.overall.f1 == approx(2 / 3)
    assert scores.partial.overall.f1 == approx(11 / 15)
    assert counts(scores.kinds["action"]) == (3, 4, 3)
    assert [scores.thresholds[least].overall.correct for least in (0.3, 0.5, 0.7)] == [5, 5, 2]
    assert counts(scores.causal.overall) == (6, 5, 3)
    assert scores.causal.overall.recalled == 4  # the sign is on a chain in the truth alone
    assert (scores.frames["ego"].share, scores.frames["all"].share) == (0.8, 0.9)
    assert (scores.chains["2"].right, scores.chains["2"].total) == (0, 1)
    assert (scores.root_causes.right, scores.root_causes.total) == (0, 2)
    assert counts(scores.directions["entity_to_ego"]) == (1, 1, 1)
    assert counts(scores.directions["entity_to_entity"]) == (1, 0, 0)
    assert counts(scores.directions["unknown_to_entity"]) == (0, 1, 0)
    assert classes(scores) == [
        ("action", "invented"),
        ("agent", "wrong type"),
        ("because_of", "wrong cause"),
    ]
    assert scores.confusion["agent"] == {"truck": {"car": 1}}
    assert scores.kinds["condition"].f1 is None


@pytest.mark.parametrize(
    ("start", "end", "right"),
    [(0.1, 0.8, [1, 1, 1]), (0.1, 0.6, [1, 1, 0]), (0.1, 0.4, [1, 0, 0]), (0.1, 0.39, [0, 0, 0])],
)
def test_an_iou_equal_to_the_threshold_matches(start, end, right):
    scores = scored(clip(action("a", STOP, 0.1, 1.1)), clip(action("a", STOP, start, end)))
    assert [summary.overall.correct for summary in scores.thresholds.values()] == right


def test_assignment_is_optimal_where_greed_is_not():
    truth = clip(action("a", STOP, 0, 10), action("b", STOP, 4, 14))
    prediction = clip(action("x", STOP, 1, 11), action("y", STOP, 0, 6))
    assert scored(truth, prediction).overall.f1 == 1


def test_partial_credit_follows_the_hierarchy():
    credit = {
        kind: scored(van_scene(), van_scene(kind)).partial.kinds["agent"].f1
        for kind in (TRUCK, "Vehicle", CAR, ADULT)
    }
    assert credit == approx({TRUCK: 1, "Vehicle": 2 / 3, CAR: 1 / 2, ADULT: 0})


def test_a_link_from_a_mistyped_action_is_wrong_with_partial_credit():
    scores = scored(van_scene(), van_scene(braking=SLOW))
    assert classes(scores) == [("action", "wrong type"), ("because_of", "wrong type")]
    assert scores.kinds["because_of"].recall == 1 / 2
    assert scores.partial.kinds["because_of"].recall == (1 + 1 / 2) / 2


def test_wrong_time_missed_and_invented():
    truth = clip(action("a", STOP, 0, 4, "Unknown"), agents=[agent("x", CAR, end=5)])
    prediction = clip(action("a", STOP, 3, 9, "Unknown"), agents=[agent("x", CAR, start=15)])
    assert classes(scored(truth, prediction)) == [
        ("action", "wrong time"),
        ("agent", "invented"),
        ("agent", "missed"),
        ("because_of", "wrong time"),
    ]


def test_reversed_links():
    def scene(ego_causes, car_causes, ego_target, car_target):
        car = agent("car", CAR, action("b", FOLLOW, 0, 20, *car_causes, target=car_target))
        return clip(action("a", FOLLOW, 0, 20, *ego_causes, target=ego_target), agents=[car])

    scores = scored(scene(["b"], [], ["car"], []), scene([], ["a"], [], ["Ego"]))
    assert classes(scores) == [("action_target", "reversed"), ("because_of", "reversed")]
    assert counts(scores.directions["ego_to_entity"]) == (0, 2, 0)


def test_keypoints_outrank_links_and_tracks():
    def scene(cause):
        signs = [sign("left", x=0.2), sign("right", x=0.25)]
        return clip(action("a", STOP, 0, 20, cause), objects=signs)

    assert classes(scored(scene("left"), scene("right"))) == [("because_of", "wrong cause")]

    def cars(left, right):
        doing = (action("p", left, 0, 20), 0.2), (action("q", right, 0, 20), 0.8)
        return clip(agents=[agent(f"car{x}", CAR, one, x=x) for one, x in doing])

    assert counts(scored(cars(STOP, DRIVE), cars(DRIVE, STOP)).kinds["action"]) == (2, 2, 0)


def test_unrelated_things_in_different_places_do_not_pair():
    truth, cone = clip(objects=[sign("s", x=0.1)]), entity("s", "oxd:TrafficCone", x=0.9)
    assert scored(truth, clip(objects=[cone])).miss_counts["wrong type"] == 0
    cone["keypoints"][0]["x"] = 0.15
    assert scored(truth, clip(objects=[cone])).miss_counts["wrong type"] == 1


@pytest.mark.parametrize(
    ("true", "predicted", "expected"),
    [
        (["Unknown"], ["Unknown"], (1, 1, 1)),
        (["Unknown"], ["Unknown", "Unknown"], (1, 2, 1)),
        (["other:glare"], ["other:a pothole"], (1, 1, 1)),
        (["Unknown"], ["other:glare"], (1, 1, 0)),
        (["Unknown"], ["NoSuchId"], (1, 1, 0)),
        ([], [""], (0, 0, 0)),
    ],
)
def test_placeholders(true, predicted, expected):
    truth, prediction = (clip(action("a", STOP, 0, 9, *causes)) for causes in (true, predicted))
    assert counts(scored(truth, prediction).kinds["because_of"]) == expected


def test_how_influences_and_conditions_are_grouped_means_nothing():
    signs = [sign("p", x=0.1), sign("q", x=0.9)]
    wet, snowy = "oxd:wetRoadCondition", "oxd:snowyRoadCondition"
    together = clip(
        influences=[influence(0, 9, "p", "q")],
        objects=signs,
        conditions=[{"type": [wet, snowy], **timed(0, 20)}],
    )
    apart = clip(
        influences=[influence(0, 9, "q"), influence(0, 8, "p")],
        objects=signs,
        conditions=[{"type": kind, **timed(0, 20)} for kind in (snowy, wet)],
    )
    assert counts(scored(together, apart).overall) == (6, 6, 6)
    apart["annotation"]["ego_vehicle"]["influenced_by"][1] |= timed(0, 2)
    assert classes(scored(together, apart)) == [("influenced_by", "wrong time")]


def test_a_light_state_is_its_colour_shape_and_mode():
    def light(colour, shape):
        state = {"color": colour, "shape": shape, "type": "Fixed", **timed(0, 20)}
        return clip(traffic_lights=[{"id": "l", "signal_heads": [{"state_sequence": [state]}]}])

    arrow = scored(light("Red", "Round"), light("Red", "Arrow_Left"))
    assert classes(arrow) == [("light_state", "wrong type")]
    assert arrow.partial.kinds["light_state"].f1 == approx(2 / 3)
    green = scored(light("Red", "Round"), light("Green", "Round"))
    assert green.partial.kinds["light_state"].f1 == 0


def test_stubs_free_text_and_legacy_spellings_change_nothing():
    prediction = van_scene(braking="oxd:NotMove")
    annotation = prediction["annotation"]
    annotation["brief_description"] = "Something else."
    annotation["agents"][0] |= {
        "name": "the van",
        "containment": [{"id": "k", "env_id": "", "lane_number": "none", **timed(0, 20)}],
        "ego_relative_pose": [timed(0, 20)],
        "influenced_by": [influence(0, 20, "")],
        "properties": [{"id": "p", "property_type": "", **timed(0, 20)}],
    }
    annotation["agents"].append(agent("blank", "", action("none", "", 0, 5)))
    assert counts(scored(van_scene(), prediction, profile="full").overall) == (7, 7, 7)


def test_profiles_and_kinds():
    def scene(lane):
        pose = {"position_rel_to_ego": "Left", "direction_rel_to_ego": "Same", **timed(0, 20)}
        place = {"env_id": "road", "lane_number": lane, **timed(0, 20)}
        car = agent("car", CAR, containment=[place], ego_relative_pose=[pose])
        return clip(agents=[car], environments=[{"id": "road", "type": "oxd:Road"}])

    stage1 = scored(scene("1"), scene("2"))
    assert counts(stage1.overall) == (2, 2, 2)
    assert not {"containment", "pose"} & stage1.kinds.keys()
    full = scored(scene("1"), scene("2"), profile="full")
    assert (counts(full.overall), classes(full)) == ((4, 4, 3), [("containment", "wrong type")])
    narrowed = scored(scene("1"), scene("2"), profile="full", kinds="pose,agent")
    assert (list(narrowed.kinds), narrowed.overall.f1, narrowed.misses) == (
        ["agent", "pose"],
        1,
        [],
    )
    with pytest.raises(UsageError, match="--profile full"):
        scored(scene("1"), scene("2"), kinds=["pose"])


def test_chains_by_depth_and_root_causes():
    def scene(child_cause="ball", influenced=True):
        child = agent("child", ADULT, action("run", WALK, 0, 20, child_cause))
        car = agent("car", CAR, action("halt", STOP, 0, 20, "run"))
        return clip(
            action("a", STOP, 0, 10, "halt", "sign"),
            action("b", STOP, 10, 20, "Unknown"),
            influences=[influence(0, 5, "sign")] * influenced,
            agents=[child, car],
            objects=[entity("ball", "Ball"), sign("sign")],
        )

    scores = scored(scene(), scene("Unknown", influenced=False))
    found = {depth: (one.right, one.total) for depth, one in scores.chains.items() if one.total}
    assert found == {"all": (2, 4), "1": (2, 3), "3": (0, 1)}
    assert (scores.root_causes.right, scores.root_causes.total) == (1, 4)


def test_skipping_a_hop_keeps_the_root_cause_and_breaks_the_chain():
    shortcut = van_scene()
    shortcut["annotation"]["ego_vehicle"]["actions"][1]["because_of"] = ["sign"]
    scores = scored(van_scene(), shortcut)
    assert (scores.root_causes.share, scores.chains["all"].share) == (1, 0)


def test_guessing_costs():
    everything = van_scene()
    ego, van = everything["annotation"]["ego_vehicle"], everything["annotation"]["agents"][0]
    for one in [*ego["actions"], *van["actions"]]:
        one["because_of"] = sorted({"a", "b", "halt", "sign", "Unknown"} - {one["id"]})
    ego["actions"] += [action(None, kind, 0, 20) for kind in (SLOW, "fst:Creep")]
    scores = scored(van_scene(), everything)
    assert counts(scores.kinds["because_of"]) == (2, 12, 2)
    assert (scores.root_causes.share, scores.frames["ego"].share) == (0, 0)
    assert scores.conformance.share == 0


def test_figures_are_pooled_and_the_baseline_is_the_commonest_action():
    long = clip(action("a", DRIVE, 0, 20), clip_id="long")
    parts = [action("a", DRIVE, 0, 5), action("b", STOP, 5, 10), action("c", STOP, 10, 20)]
    scores = scored([long, clip(*parts, clip_id="parts")], [long])
    assert (scores.overall.precision, scores.overall.recall) == (1, 1 / 4)
    assert scores.clip_table().f1.to_dict() == {"long": 1, "parts": 0}
    assert scores.miss_table().truth_pointer.tolist()[0].startswith("/annotation/ego_vehicle/")
    assert scores.baseline.ego_action == "driving in lane"
    assert counts(scores.baseline.overall) == (4, 2, 1)
    assert scores.baseline.ego_frames.share == 25 / 40


def one_action_clips(count, right):
    kinds = [STOP] * right + [DRIVE] * (count - right)
    return [clip(action("a", kind, 0, 20), clip_id=f"c{n}") for n, kind in enumerate(kinds)]


def test_the_bootstrap_is_seeded_and_agrees_with_the_binomial():
    truth, half = one_action_clips(100, 100), one_action_clips(100, 50)
    interval = scored(truth, half).overall.intervals["recall"]
    assert interval == approx((0.40, 0.60), abs=0.015)  # 0.5 ± 1.96 * sqrt(0.25 / 100)
    assert scored(truth[::-1], half).to_dict() == scored(truth, half[::-1]).to_dict()
    others = [scored(truth, half, seed=seed).overall.intervals["recall"] for seed in (1, 2, 3)]
    assert set(others) != {interval}


def test_a_paired_comparison():
    truth = one_action_clips(40, 40)
    first, second = (scored(truth, one_action_clips(40, right)) for right in (20, 24))
    contrast = compare(first, second).overall
    assert contrast.difference == approx(0.1)
    assert (contrast.clips_better, contrast.clips_worse, contrast.clips_equal) == (4, 0, 36)
    assert contrast.p_value == approx(2 / 2**4, abs=0.03)  # all four trade, or none does
    assert 0 <= contrast.interval[0] < 0.1 < contrast.interval[1] <= 0.225
    same = compare(first, first).overall
    assert (same.interval, same.p_value) == ((0, 0), 1)
    with pytest.raises(UsageError, match="same clips"):
        compare(first, scored(truth[:3], truth))


def test_a_made_up_id_does_not_match_a_reference_to_a_real_record():
    def citing(cause):
        influences = [influence(0, 20, "Unknown") | {"id": "i"}]
        return clip(action("a", STOP, 0, 20, cause), influences=influences)

    assert classes(scored(citing("i"), citing("made-up"))) == [("because_of", "wrong cause")]
    assert scored(citing("i"), disguised(citing("i"), 1)).overall.f1 == 1
