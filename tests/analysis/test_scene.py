"""The scene graph at a moment."""

import pytest

from cascade_rdf import read
from cascade_rdf.analysis.explanation import explain
from tests.analysis.scenes import agent, clip, ego_action
from tests.annotation.documents import span
from tests.support import example_documents


def holding(scene, category, entity="Ego"):
    (presence,) = [one for one in scene.entities if one.entity.key == entity]
    return [fact.key for fact in presence.segments if fact.category == category]


def lights(document, at_s):
    scene = explain(read(document)).scene(at_s)
    return {p.entity.key: [state.key for state in p.lights] for p in scene.entities if p.lights}


def test_who_does_what_where_and_why():
    scene = explain(read(example_documents()["two-head-light"])).scene(7)
    assert {p.entity.key: [fact.label for fact in p.segments] for p in scene.entities} == {
        "Ego": ["stop", "signal: left indicator → unknown", "mast arm", "avenue, lane 1"],
        "Agent1": ["driving in lane", "mast arm", "avenue, lane 2", "in front, same direction"],
        "TrafficLight1": ["crossroad"],
        "SignalHead1": ["red arrow left", "avenue, lane 1"],
        "SignalHead2": ["green", "avenue, lanes 2, 3"],
        "Environment1": [],
        "Environment2": [],
    }
    causes = {link.source: link.target.key for link in scene.links if link.link == "because_of"}
    assert causes == {"EgoAction3": "LightState1", "AgentAction1": "LightState3"}


def test_an_actor_is_under_the_head_that_controls_its_lane():
    document = example_documents()["two-head-light"]
    assert lights(document, 1) == {"Ego": ["LightState1"]}
    assert lights(document, 7) == {"Ego": ["LightState1"], "Agent1": ["LightState3"]}
    assert lights(document, 12) == {"Ego": ["LightState2"]}
    assert lights(document, 18) == {}


def test_without_lanes_it_is_under_its_cause_or_else_every_head_that_influences_it():
    document = example_documents()["two-head-light"]
    document["annotation"]["ego_vehicle"]["containment"] = []
    assert lights(document, 1) == {"Ego": ["LightState1", "LightState3"]}
    assert lights(document, 3) == {"Ego": ["LightState1"]}


@pytest.mark.parametrize(
    ("at_s", "expected"),
    [(0, ["A"]), (2.59, ["A"]), (2.6, ["B"]), (8, ["B"]), (8.5, []), (9, ["C"]), (20, ["C"])],
)
def test_at_a_shared_end_point_the_later_segment_holds(at_s, expected):
    times = {"C": (9, 19.96), "B": (2.6, 8), "Zero": (2.6, 2.6), "A": (0, 2.6), "Back": (8.9, 8.1)}
    actions = [ego_action(name, "oxd:Stop", *window) for name, window in times.items()]
    assert holding(explain(read(clip(*actions))).scene(at_s), "Action") == expected


def test_every_frame_of_every_example_has_exactly_one_ego_action():
    for document in example_documents().values():
        explanation = explain(read(document))
        last = int(document["video"]["duration_s"] * 30)
        starts = [a.start for a in explanation.annotation.all("Action")]
        for frame in {*(int(start * 30) for start in starts), 1, last - 1}:
            assert len(holding(explanation.scene(frame=frame), "Action")) == 1


def test_a_frame_goes_by_the_clips_own_rate():
    document = clip(ego_action("A", "oxd:Stop", 0, 2), ego_action("B", "oxd:Stop", 2, 20))
    document["video"]["fps"] = 10
    explanation = explain(read(document))
    assert [holding(explanation.scene(frame=n), "Action") for n in (19, 20)] == [["A"], ["B"]]


def test_only_what_is_in_view_is_in_the_scene():
    late = agent("Late") | span(10, 20, "visibility_")
    wet = {"id": "Wet", "type": ["wet"], **span(0, 9)}
    explanation = explain(read(clip(agents=[late], conditions=[wet])))
    early, later = explanation.scene(5), explanation.scene(10)
    assert [presence.entity.key for presence in early.entities] == ["Ego"]
    assert [presence.entity.key for presence in later.entities] == ["Ego", "Late"]
    assert ([fact.key for fact in early.unowned], later.unowned) == (["Wet"], ())
