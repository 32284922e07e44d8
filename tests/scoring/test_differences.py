import copy
from itertools import product

import pytest

from cascade_rdf import read
from cascade_rdf.scoring import differences
from tests.scoring.clips import disguised, objects_in
from tests.support import example_documents

VAN = example_documents()["van-at-stop-sign"]


def edited(record_id, changes):
    document = copy.deepcopy(VAN)
    records = {record.get("id"): record for record in objects_in(document)}
    (records[record_id] if record_id else document["annotation"]).update(changes)
    return document


@pytest.mark.parametrize(
    ("record_id", "changes", "expected"),
    [
        ("Agent1", {"type": "oxd:Car"}, ("changed type", "agent", "truck", "car")),
        ("EgoAction2", {"type": "fst:Yield"}, ("changed type", "action", "decelerate", "yield")),
        (
            "EgoAction6",
            {"end_timestamp": "0:20.0"},
            ("changed time", "action", "15.6 to 20.1 s", "15.6 to 20 s"),
        ),
        (
            "EgoInfluence1",
            {"end_timestamp": "soon"},
            ("changed time", "influenced_by", "1.5 to 15.6 s", "1.5 to soon s"),
        ),
        (
            "EgoAction5",
            {"because_of": ["other:fog"]},
            ("changed cause", "because_of", "stop sign Object1", '"other:fog"'),
        ),
        ("EgoAction5", {"illegal_flag": True}, ("changed attribute", "action", None, "yes")),
        ("Environment1", {"num_lanes": 2}, ("changed attribute", "environment", "1", "2")),
        ("Agent1", {"name": "lorry"}, ("changed text", "agent", "delivery van", "lorry")),
        ("EgoInfluence1", {"comment": "Hm"}, ("changed text", "influenced_by", None, "Hm")),
        (None, {"eventful": False}, ("changed attribute", "clip", "yes", "no")),
    ],
)
def test_one_edit_is_one_difference(record_id, changes, expected):
    [found] = differences(read(VAN), read(disguised(edited(record_id, changes), 1)))
    assert (found.change, found.kind, found.before, found.after) == expected
    assert found.after in found.sentence


def test_additions_and_removals_have_sentences_and_pointers():
    without = read(edited("EgoAction5", {"because_of": []}))
    [removed], [added] = differences(read(VAN), without), differences(without, read(VAN))
    words = "stop of the ego at 13 to 15.6 s, because of stop sign Object1."
    assert (removed.sentence, added.sentence) == (f"Removed: {words}", f"Added: {words}")
    assert removed.before_pointer == added.after_pointer == "/annotation/ego_vehicle/actions/4"


def test_no_edit_of_any_value_goes_unreported():
    before = read(VAN)
    for position, record in enumerate(objects_in(VAN["annotation"])):
        for key, value in record.items():
            if value and key != "id":
                document = copy.deepcopy(VAN)
                target = list(objects_in(document["annotation"]))[position]
                target[key] = "Row/group" if key == "amount" else None
                assert differences(before, read(document)), (key, value)


def test_every_change_of_a_conditions_place_is_reported():
    def snowy(place):
        return read(edited(None, {"conditions": [{"type": ["Snowy Road"], "env_id": place}]}))

    places = ["", "Other", "Nowhere1", "Nowhere2", "Agent1", "Environment1", "Environment2"]
    for was, now in product(places, repeat=2):
        assert bool(differences(snowy(was), snowy(now))) == (was != now), (was, now)
    [found] = differences(snowy("Other"), snowy("Nowhere1"))
    assert (found.change, found.before, found.after) == (
        "changed attribute",
        '"Other"',
        '"Nowhere1"',
    )


@pytest.mark.parametrize(
    ("record_id", "was", "now"),
    [
        ("EgoInfluence1", {"influencers": ["Unknown"]}, {"influencers": ["Unknown", "Unknown"]}),
        ("Agent1", {"keypoints": [{"x": 0.5}]}, {"keypoints": [{"y": 0.5}]}),
    ],
)
def test_look_alike_values_are_told_apart(record_id, was, now):
    assert len(differences(read(edited(record_id, was)), read(edited(record_id, now)))) == 1
