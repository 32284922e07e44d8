"""`convert --to openlabel`, against the official schema and the release JSON that went in."""

import json
from collections import Counter
from decimal import Decimal
from itertools import pairwise

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cascade_rdf.annotation.reader import from_json
from cascade_rdf.integration.openlabel import to_openlabel
from cascade_rdf.mapping.from_triples import from_ntriples
from cascade_rdf.mapping.to_triples import to_ntriples
from cascade_rdf.names import CASCADE, RDF
from tests.support import EXAMPLE_CLIPS, example_documents, run, shared

KINDS = ("object", "action", "context", "event")
CLIP = "https://example.org/clip"


@pytest.fixture(scope="module")
def schema():
    path = shared("ontologies/openlabel/openlabel_json_schema-v1.0.0.json")
    return jsonschema.Draft7Validator(json.loads(path.read_bytes()))


def labelled(document):
    return to_openlabel(from_json(document, "clip"))["openlabel"]


def clip(*actions, agents=(), conditions=(), **video):
    """Two seconds at 10 frames a second, unless `video` says otherwise."""
    return {
        "video": {"clip_id": "clip", "fps": 10, "duration_s": 2, **video},
        "annotation": {
            "ego_vehicle": {"actions": list(actions)},
            "agents": list(agents),
            "conditions": list(conditions),
        },
    }


def action(name, start, end, **more):
    return {"id": name, "type": "oxd:Stop", "start_timestamp": start, "end_timestamp": end, **more}


def car(*keypoints, start="0.0", end="1.0"):
    return {
        "id": "Car",
        "type": "oxd:Car",
        "visibility_start_timestamp": start,
        "visibility_end_timestamp": end,
        "keypoints": [{"timestamp": at, "x": x, "y": 0.5} for at, x in keypoints],
    }


def elements(label):
    for kind in KINDS:
        yield from ((kind, uid, element) for uid, element in label.get(f"{kind}s", {}).items())


def named(label, name):
    [found] = [(kind, element) for kind, _, element in elements(label) if element["name"] == name]
    return found


def frames_of(element):
    return [(one["frame_start"], one["frame_end"]) for one in element.get("frame_intervals", [])]


def data_of(kind, element):
    return {one["name"]: one["val"] for sort in element[f"{kind}_data"].values() for one in sort}


def relations(label, link):
    return [
        tuple(label[f"{end['type']}s"][end["uid"]] for end in (source, target))
        for relation in label["relations"].values()
        if relation["type"] == link
        for source in relation["rdf_subjects"]
        for target in relation["rdf_objects"]
    ]


def json_objects(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from json_objects(inner)


def check(schema, label):
    """The official schema, and what it cannot say: that frames and intervals agree."""
    json.dumps(label, allow_nan=False)
    # Most frames repeat their neighbour, and the validator is slow.
    distinct = {json.dumps(frame): (number, frame) for number, frame in label["frames"].items()}
    schema.validate({"openlabel": label | {"frames": dict(distinct.values())}})
    listed = {
        (section, uid, int(number))
        for number, frame in label["frames"].items()
        for section, members in frame.items()
        for uid in members
    }
    assert listed == {
        (f"{kind}s", uid, frame)
        for kind, uid, element in elements(label)
        for first, last in frames_of(element)
        for frame in range(first, last + 1)
    }
    assert {frame for *_, frame in listed} == {
        frame for first, last in frames_of(label) for frame in range(first, last + 1)
    }


@pytest.mark.parametrize("document", example_documents().values(), ids=example_documents())
def test_an_example_is_valid_and_keeps_its_records_causes_and_keypoints(schema, document):
    label = labelled(document)
    check(schema, label)
    records = list(json_objects(document["annotation"]))
    assert {r["id"] for r in records if r.get("id")} <= {e["name"] for *_, e in elements(label)}
    causes = [(r["id"], cause) for r in records for cause in r.get("because_of", [])]
    real = [pair for pair in causes if not pair[1].startswith(("Unknown", "other:"))]
    written = [(effect["name"], cause["name"]) for effect, cause in relations(label, "becauseOf")]
    assert len(written) == len(causes)
    assert set(real) <= set(written)
    points = [point for one in json_objects(label["frames"]) for point in one.get("point2d", [])]
    assert Counter(tuple(point["val"]) for point in points) == Counter(
        (r["x"], r["y"]) for r in records if "x" in r and "timestamp" in r
    )


def test_the_van_at_the_stop_sign():
    label = labelled(example_documents()["van-at-stop-sign"])
    assert frames_of(label) == [(0, 603)]  # 20.133 s at 30 frames a second
    kind, stop = named(label, "AgentAction3")
    assert (kind, stop["type"], frames_of(stop)) == ("action", "Stop", [(180, 284)])
    assert label["ontologies"][stop["ontology_uid"]] == CASCADE
    assert (stop, named(label, "Agent1")[1]) in relations(label, "ofEntity")
    tags = {tag["type"] for tag in label["tags"].values()}
    assert {
        "VehicleTruck",
        "MotionTurnRight",
        "SignsRegulatory",
        "CommunicationSignalRight",
    } <= tags
    assert not {"VehicleVan", "MotionTurnLeft", "HumanPedestrian", "Scenario"} & tags


@given(
    st.lists(st.integers(0, 2000), min_size=1, max_size=8),
    st.sampled_from([1, 10, 24, 29.97, 30]),
)
def test_segments_that_meet_share_no_frame_and_skip_none(milliseconds, fps):
    times = [str(Decimal(time) / 1000) for time in [0, *sorted(milliseconds), 2000]]
    label = labelled(clip(*(action(f"A{n}", *s) for n, s in enumerate(pairwise(times))), fps=fps))
    spans = [span for element in label["actions"].values() for span in frames_of(element)]
    claimed = sorted(frame for first, last in spans for frame in range(first, last + 1))
    assert claimed == list(range(round(2 * fps)))
    assert len(label["actions"]) + len(label.get("events", {})) == len(times) - 1


@pytest.mark.parametrize(
    ("start", "end", "kind", "frames"),
    [
        ("0:0.5", "0:1.0", "action", [(5, 9)]),
        ("1.5", "2.1", "action", [(15, 19)]),
        ("1.0", "1.0", "event", [(10, 10)]),
        ("1.0", "1.01", "event", [(10, 10)]),
        ("2.0", "2.0", "event", [(19, 19)]),
        ("1.5", "0.5", "action", []),
        ("5.0", "6.0", "action", []),
        ("", "1.0", "action", []),
        ("soon", "1.0", "action", []),
    ],
)
def test_frames_of_a_segment(schema, start, end, kind, frames):
    label = labelled(clip(action("A", start, end)))
    check(schema, label)
    written_as, element = named(label, "A")
    assert (written_as, frames_of(element)) == (kind, frames)
    data = data_of(kind, element)
    assert data["endSeconds"] == float(end.removeprefix("0:"))
    assert data.get("untimed", False) == (not frames)


def test_bad_values_are_kept_as_written(schema):
    label = labelled(clip(action("A", "soon", "1.0", type="Teleport", illegal_flag=[1])))
    check(schema, label)
    kind, element = named(label, "A")
    assert element["type"] == "Action"
    assert (
        data_of(kind, element).items()
        >= {
            "badValue/start_timestamp": "soon",
            "badValue/type": "Teleport",
            "badValue/illegal_flag": "[1]",
        }.items()
    )


def test_placeholders_are_contexts_and_two_unknown_causes_stay_two(schema):
    first = action("A", "0", "1", because_of=["Unknown", "other:a pothole", "Agent9"])
    label = labelled(clip(first, action("B", "1", "2", because_of=["Unknown"])))
    check(schema, label)
    causes = [cause for _, cause in relations(label, "becauseOf")]
    assert len({cause["name"] for cause in causes}) == 4
    said = {c["type"]: data_of("context", c) for c in causes if c["type"] != "Unknown"}
    assert said == {
        "OtherCause": {"otherDescription": "a pothole"},
        "DanglingReference": {"writtenAs": "Agent9"},
    }
    assert [element["type"] for element in label["objects"].values()] == ["Ego"]


@pytest.mark.parametrize("duration", [0, None, "long"])
def test_without_a_duration_the_clip_lasts_as_long_as_its_content(schema, duration):
    label = labelled(clip(action("A", "1", "3"), agents=[car(("4", 0.1))], duration_s=duration))
    check(schema, label)
    assert frames_of(named(label, "A")[1]) == [(10, 29)]
    assert frames_of(label) == frames_of(named(label, "Ego")[1]) == [(0, 40)]


def test_an_empty_clip(schema):
    label = labelled(clip(duration_s=0))
    check(schema, label)
    assert (frames_of(label), label["frames"]) == ([], {})


@pytest.mark.parametrize("fps", [0, -5, None, "fast"])
def test_an_unusable_frame_rate_gives_way_to_the_releases_default(fps):
    label = labelled(clip(action("A", "1", "2"), fps=fps))
    assert label["metadata"]["frames_per_second"] == 30
    assert frames_of(named(label, "A")[1]) == [(30, 59)]


def test_an_absurd_length_gives_a_small_document_that_says_so(schema):
    label = labelled(
        clip(action("A", "1", "2"), agents=[car(("0", 0.1))], fps=10**8, duration_s=10**8)
    )
    schema.validate({"openlabel": label})
    assert label["metadata"]["only_keypoint_frames"]
    assert list(label["frames"]) == ["0"]
    assert frames_of(named(label, "A")[1]) == [(10**8, 2 * 10**8 - 1)]


def test_keypoints(schema):
    marks = [
        ("0.5", 0.1),
        ("0.51", 0.2),
        ("1.0", 0.3),
        ("1.5", 0.4),
        ("never", 0.6),
        ("0.2", "left"),
    ]
    label = labelled(clip(agents=[car(*marks)]))
    check(schema, label)
    points = {
        (number, point["name"]): point["val"][0]
        for number, frame in label["frames"].items()
        for data in json_objects(frame)
        for point in data.get("point2d", [])
    }
    assert points == {
        ("5", "keypoint"): 0.1,
        ("5", "keypoint~2"): 0.2,
        ("9", "keypoint"): 0.3,  # as the car leaves the view: in its last frame
        ("15", "keypoint"): 0.4,
    }
    _, owner = named(label, "Car")
    assert frames_of(owner) == [(0, 9), (15, 15)]
    assert frames_of(owner["object_data_pointers"]["keypoint"]) == [(5, 5), (9, 9), (15, 15)]
    unsound = [data_of("context", keypoint) for keypoint, _ in relations(label, "keypointOf")]
    assert [one.get("badValue/x") or one["badValue/timestamp"] for one in unsound] == [
        "left",
        "never",
    ]


def test_a_condition_of_two_types_is_two_contexts(schema):
    both = action("C", "0", "2", type=["Construction Zone", "oxd:wetRoadCondition"])
    label = labelled(clip(action("A", "0", "1", because_of=["C"]), conditions=[both]))
    check(schema, label)
    causes = [cause["type"] for _, cause in relations(label, "becauseOf")]
    assert causes == ["ConstructionZone", "WetCondition"]


def test_the_order_of_lists_makes_no_difference():
    def backwards(value):
        if isinstance(value, dict):
            return {key: backwards(inner) for key, inner in reversed(value.items())}
        return [backwards(inner) for inner in reversed(value)] if isinstance(value, list) else value

    document = example_documents()["lane-change-for-cones"]
    assert json.dumps(labelled(backwards(document))) == json.dumps(labelled(document))


def test_rdf_gives_what_json_gives():
    annotation = from_json(example_documents()["two-head-light"], "two-head-light")
    from_rdf = from_ntriples(to_ntriples(annotation, CLIP), CLIP)
    assert to_openlabel(from_rdf) == to_openlabel(annotation)


def test_what_only_rdf_can_say_is_kept(schema):
    annotation = from_json(clip(action("A", "0", "1", illegal_flag=True)), "clip")
    odd = (
        f"<{CLIP}/A> <{RDF}type> <{CASCADE}Yield> .\n"
        f'<{CLIP}/A> <{CASCADE}illegal> "perhaps" .\n'
        f"<{CLIP}/A> <{CASCADE}becauseOf> <{CLIP}> .\n"
        f"<{CLIP}/orphan> <{RDF}type> <{CASCADE}Walk> .\n"
    )
    label = to_openlabel(from_ntriples(to_ntriples(annotation, CLIP) + odd, CLIP))["openlabel"]
    check(schema, label)
    data = data_of(*named(label, "A"))
    assert (data["types"], data["illegal"]) == (["Stop", "Yield"], ["true", "perhaps"])
    assert label["metadata"]["unplaced_nodes"] == [f"{CLIP}/orphan"]


def test_the_command_writes_a_file_for_each_clip(schema, tmp_path):
    run("convert", EXAMPLE_CLIPS, "--to", "openlabel", "-o", tmp_path / "out")
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {f"{clip_id}.openlabel.json" for clip_id in example_documents()}
    one = run("convert", EXAMPLE_CLIPS / "highway-cut-in.json", "--to", "openlabel").stdout
    schema.validate(json.loads(one))
    assert json.loads(one)["openlabel"]["metadata"]["name"] == "highway-cut-in"
