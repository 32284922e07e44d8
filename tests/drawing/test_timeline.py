"""The timeline, read back as XML."""

import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given

from cascade_rdf import read
from cascade_rdf.drawing.timeline import Mark, timeline
from tests.analysis.scenes import agent, clip, crowd, ego_action
from tests.annotation.documents import hostile_documents
from tests.support import example_documents


def having(drawing, name):
    root = ElementTree.fromstring(drawing.svg())
    return [element for element in root.iter() if name in element.get("class", "").split()]


def boxes(drawing):
    """Each record's left, top, right and bottom."""
    found = {}
    for record in having(drawing, "record"):
        x, y, width, height = (float(record[1].get(n)) for n in ("x", "y", "width", "height"))
        found[record.get("data-key")] = x, y, x + width, y + height
    return found


def corners(arrow):
    line, head = ([float(n) for n in re.findall(r"[\d.]+", arrow[i].get("d"))] for i in (1, 3))
    return [*zip(line[::2], line[1::2], strict=True), tuple(head[:2])]


def test_long_names_that_differ_at_the_end_stay_apart():
    document = example_documents()["van-at-stop-sign"]
    name = "a long articulated lorry with a blue tarpaulin"
    agents = [{"id": f"A{n}", "type": "oxd:Truck", "name": name} for n in range(12)]
    crowded = document | {"annotation": document["annotation"] | {"agents": agents}}
    shown = [text.text for text in having(timeline(read(crowded)), "name")]
    assert len({text for text in shown if text.startswith("a long") and "…" in text}) == 12


def test_a_bar_has_a_long_name_once():
    document = example_documents()["pedestrians-at-crossing"]

    def shown():
        return set(ElementTree.fromstring(timeline(read(document)).svg()).itertext())

    sign = "Blue pedestrian crossing sign"
    man = "man on the pavement: adult"
    assert {man, f"{man} (12\N{EN DASH}19 s)", sign} <= shown()  # on the bars, and on hovering
    assert [text for text in shown() if f"{sign}: {sign}" in text] == []
    signs = document["annotation"]["traffic_objects"]
    signs.append(signs[0] | {"id": "Object2"})
    assert f"{sign} 2" in shown()
    assert [text for text in shown() if f"2: {sign}" in text] == []


def test_a_segment_lies_at_its_times_under_its_entity():
    drawing = timeline(read(example_documents()["two-head-light"]))
    root, at = ElementTree.fromstring(drawing.svg()), boxes(drawing)
    left, right, seconds = (float(root.get(f"data-{n}")) for n in ("left", "right", "seconds"))
    assert seconds == 20.133
    ends = [left + (right - left) * moment / seconds for moment in (5.5, 13)]
    assert at["EgoAction3"][::2] == pytest.approx(ends, abs=1)
    assert drawing.scale.x(13) == pytest.approx(ends[1])
    downwards = ["Ego", "EgoAction3", "EgoProperty1", "Agent1", "AgentAction1", "TrafficLight1"]
    assert sorted(downwards, key=lambda key: at[key][1]) == downwards


@pytest.mark.parametrize("document", [*example_documents().values(), crowd()], ids=lambda d: "")
def test_every_link_is_an_arrow_from_cause_to_effect_and_no_bars_overlap(document):
    drawing, scene = timeline(read(document)), document["annotation"]
    at, arrows = boxes(drawing), having(drawing, "arrow")
    links = [
        (segment["id"], link)
        for actor in [scene["ego_vehicle"], *scene["agents"]]
        for segment in actor["actions"] + actor.get("influenced_by", [])
        for key, link in (
            ("because_of", "becauseOf"),
            ("action_target", "actionTarget"),
            ("influencers", "influencer"),
        )
        for _ in segment.get(key, [])
    ]
    assert sorted((a.get("data-effect"), a.get("data-link")) for a in arrows) == sorted(links)
    for arrow in arrows:
        for end, (x, y) in (("cause", corners(arrow)[0]), ("effect", corners(arrow)[-1])):
            left, top, right, bottom = at[arrow.get(f"data-{end}")]
            assert left - 1 <= x <= right + 1
            assert top <= y <= bottom
    for one, other in combinations(at.values(), 2):
        assert one[1] != other[1] or one[2] <= other[0] or other[2] <= one[0]


def test_crossing_arrows_never_run_on_top_of_one_another():
    routes = (corners(arrow) for arrow in having(timeline(read(crowd())), "arrow"))
    runs = [(route[-1][0], *sorted((route[-3][1], route[-1][1]))) for route in routes]
    assert len(runs) == 50
    for (x, top, bottom), (other_x, other_top, other_bottom) in combinations(runs, 2):
        assert abs(x - other_x) > 3 or bottom <= other_top or other_bottom <= top


def test_a_name_too_long_for_its_heading_is_written_on_its_bar():
    (lorry,) = [e for e in having(timeline(read(crowd())), "entity") if e.get("data-key") == "A18"]
    assert lorry[2].text == "the very long white articulated delivery lorry 18: car"


def test_faulty_times_are_drawn_and_squeeze_nothing():
    actions = [
        ego_action("Fine", "oxd:Stop", 0, 10),
        ego_action("Unreadable", "oxd:Stop", "soon", 5),
        ego_action("Reversed", "oxd:Stop", 9, 4),
        ego_action("Wild", "oxd:Stop", 15, 99999),
    ]
    drawing = timeline(read(clip(*actions)))
    assert drawing.scale.seconds == 20
    assert {e.get("data-key") for e in having(drawing, "faulty")} == {
        "Unreadable",
        "Reversed",
        "Wild",
    }


def test_a_mark_goes_on_its_record_or_the_nearest_drawn_one():
    annotation = read(example_documents()["officer-directs-traffic"])
    keypoint = next(k for k in annotation.all("Keypoint") if k.parent.key == "Agent2")
    marks = [
        Mark("EgoAction2", "warning"),
        Mark("EgoAction2", "violation", "no <cause>"),
        Mark("EgoAction3/bad/type", "violation"),
        Mark(keypoint.key, "violation"),
        Mark("AgentContainment1", "missed"),
        Mark("nothing", "missed"),
    ]
    drawing = timeline(annotation, marks=marks)
    marked = {
        kind: {e.get("data-key") for e in having(drawing, kind)} - {None}
        for kind in ("violation", "warning", "missed")
    }
    assert marked == {
        "violation": {"EgoAction2", "EgoAction3", "Agent2"},
        "warning": set(),
        "missed": {"AgentContainment1"},
    }
    assert "violation: no &lt;cause&gt;" in drawing.svg()
    assert "AgentContainment1" not in boxes(timeline(annotation))


def test_text_stays_text_and_a_page_gets_no_inline_style():
    attack = '"><script>alert(1)</script>\x00\x0b\uffff]]>'
    document = clip(
        ego_action(attack, "oxd:Stop", 0, 20, [f"other:{attack}"]),
        agents=[agent("A", nickname=attack)],
    )
    drawing = timeline(read(document))
    root = ElementTree.fromstring(drawing.svg())
    assert not [element for element in root.iter() if element.tag.endswith("script")]
    assert "<script>alert(1)</script>" in "".join(root.itertext())
    assert "<style>" in drawing._repr_svg_()
    assert "style" not in drawing.__html__()


@given(hostile_documents)
def test_any_annotation_can_be_drawn(document):
    annotation = read(document)
    drawing = timeline(annotation)
    at = boxes(drawing)
    assert {action.key for action in annotation.all("Action")} <= at.keys()
    assert all(0 < left < right < drawing.width for left, _, right, _ in at.values())
