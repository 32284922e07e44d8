"""The questions in examples/integration. Expected values were read off the clips and the graphs."""

import json
from collections import Counter

import pytest

from cascade_rdf import Store
from cascade_rdf.annotation.sources import Upload
from cascade_rdf.integration.openlabel import to_openlabel
from tests.support import EXAMPLE_CLIPS, REPOSITORY, shared

EXAMPLES = REPOSITORY / "examples" / "integration"
TAGS = "ontologies/openlabel/openlabel_ontology_scenario_tags.ttl"
CATALOGUE = "ontologies/auto/v1/criticality_phenomena.owl"
NO_CLIP = "no clip has it"
TOO_FINE = "CASCADE cannot single it out"
NO_TERM = "CASCADE has no term for it"


@pytest.fixture(scope="module")
def invented(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("invented"), create=True) as store:
        store.load(EXAMPLE_CLIPS)
        store.attach(sorted(EXAMPLES.glob("invented-*.ttl")), "https://example.org/invented")
        yield store


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """The sample embeds the catalogue, so this store has it twice, as a user's easily may."""
    files = ["ontologies/auto/data/fuc_2_3_inferences.owl", CATALOGUE, TAGS]
    paths = [shared(name) for name in files]
    with Store(tmp_path_factory.mktemp("real"), create=True) as store:
        store.load(EXAMPLE_CLIPS)
        for path in paths:
            store.attach(path, f"https://example.org/{path.stem}")
        yield store


def ask(store, name):
    """The rows, with IRIs cut to their last part."""

    def short(value):
        is_iri = isinstance(value, str) and value.startswith("http")
        return value.replace("#", "/").split("/")[-1] if is_iri else value

    rows = store.query((EXAMPLES / f"{name}.rq").read_text("utf-8")).rows
    return [tuple(map(short, row)) for row in rows]


def phenomena(store):
    rows = ask(store, "criticality-phenomena")
    found = {name: (clips, candidates) for name, _, clips, candidates in rows}
    assert len(found) == len(rows)
    return found


def test_vulnerable_road_users_beside_the_auto_sample(real):
    rows = ask(real, "vulnerable-road-users")
    # One cyclist, copied into three scenes, and no pedestrian.
    assert rows[0] == ("A.U.T.O.", "scenario1", "bicyclist1", "Bicycle")
    assert Counter((source, clip, kind) for source, clip, _, kind in rows[1:]) == {
        ("CASCADE", "ball-chain-reaction", "Pedestrian"): 1,
        ("CASCADE", "ego-runs-red-light", "Motorcycle"): 1,
        ("CASCADE", "jaywalker-in-snow", "Pedestrian"): 1,
        ("CASCADE", "lane-change-for-cones", "Pedestrian"): 1,
        ("CASCADE", "officer-directs-traffic", "Pedestrian"): 1,
        ("CASCADE", "passing-a-cyclist", "Bicycle"): 1,
        ("CASCADE", "passing-a-cyclist", "Scooter"): 1,
        ("CASCADE", "pedestrians-at-crossing", "Pedestrian"): 2,
    }


def test_riders_count_once_and_unridden_bicycles_and_drivers_do_not(invented):
    assert [row[1:] for row in ask(invented, "vulnerable-road-users") if row[0] != "CASCADE"] == [
        ("market-street", "courier1", "Bicycle"),
        ("market-street", "rider2", "Motorcycle"),
        ("market-street", "shopper1", "Pedestrian"),
    ]


def test_phenomena_of_the_real_catalogue(real):
    found = phenomena(real)
    declared = shared(CATALOGUE).read_text("utf-8")
    assert len(found) == declared.count(
        '<owl:Class rdf:about="http://purl.org/auto/criticality_phenomena#CP_'
    )
    expected = {
        "CP_7": (1, 0),  # a ball on the road
        "CP_33": (2, 0),  # a pedestrian crosses: the jaywalker, and the stroller at the crossing
        "CP_60": (1, 0),  # a snowy road
        "CP_12": (2, 0),  # deposited precipitation, which is above snowy and wet
        "CP_140": (1, 0),  # an aggressive car
        "CP_317": (1, 0),  # its cut-in
        "CP_167": (1, 1),  # a car runs a red light; in another clip the ego does
        "CP_42": (0, 1),  # a peculiar trajectory: the erratic child is no driver
        "CP_96": (0, 2),  # a risky lane change: neither lane change is flagged illegal
        "CP_110": (0, 0),  # an illegal U-turn
        "CP_157": (0, 0),  # an occluded pedestrian
    }
    assert {name: found[name] for name in expected} == expected


def test_phenomena_of_the_stand_in(invented):
    found = phenomena(invented)
    assert (found["CP_212"], found["CP_157"], len(found)) == ((3, 0), (0, 0), 7)


def test_an_illegal_u_turn_counts_only_when_another_vehicle_makes_it(tmp_path):
    def u_turn(clip_id, by_ego, illegal):
        name = "fst:MakeAUTurn (unprotected)"
        ego = {"ego_vehicle": {"actions": [{"type": name, "illegal_flag": illegal}]}}
        car = {"type": "oxd:Car", "actions": [{"action_type": name, "illegal_flag": illegal}]}
        clip = {"video": {"clip_id": clip_id}, "annotation": ego if by_ego else {"agents": [car]}}
        return Upload(f"{clip_id}.json", json.dumps(clip).encode())

    with Store(tmp_path / "store", create=True) as store:
        store.attach(shared(CATALOGUE), "https://example.org/catalogue")
        store.load(u_turn("a", True, True), u_turn("b", False, True), u_turn("c", False, False))
        found = phenomena(store)
    assert (found["CP_110"], found["CP_109"]) == ((1, 2), (2, 1))


def test_uncovered_tags_of_the_real_ontology(real):
    rows = ask(real, "uncovered-tags")
    reasons = {tag: reason for tag, _, reason in rows}
    assert len(reasons) == len(rows)
    expected = {
        "SpecialStructureTunnel": NO_CLIP,
        "RoadUserAnimal": NO_CLIP,
        "MotionUTurn": NO_CLIP,
        "VehicleVan": TOO_FINE,
        "MotionCross": TOO_FINE,
        "WeatherSnow": NO_TERM,  # snow lies on the road; whether it falls is not recorded
        "OddEnvironment": NO_TERM,
    }
    assert {tag: reasons[tag] for tag in expected} == expected
    covered = {"VehicleCar", "MotionCutIn", "CommunicationWave", "LaneSpecificationLaneCount"}
    above_covered = {"RoadUserHuman", "SceneryJunction", "Odd"}
    assert not reasons.keys() & (covered | above_covered | {"Tag", "AdminTag", "Scenario"})


def test_no_tag_that_convert_writes_is_called_uncovered(real):
    labels = (to_openlabel(real.clip(clip_id).annotation) for clip_id in real.clip_ids())
    written = {tag["type"] for label in labels for tag in label["openlabel"]["tags"].values()}
    assert "MotionStop" in written
    assert not written & {tag for tag, *_ in ask(real, "uncovered-tags")}


def test_uncovered_tags_of_the_stand_in(invented):
    assert ask(invented, "uncovered-tags") == [
        ("SpecialStructureTollPlaza", "toll plaza", NO_CLIP),
        ("VehicleVan", "van", TOO_FINE),
        ("WeatherWind", "wind", NO_TERM),
    ]


def test_agent_types_beside_a_nuscenes_shaped_graph(invented):
    rows = ask(invented, "agents-beside-nuscenes")
    assert rows[0] == ("Car", 7, "Car", 2)
    assert {kind: (here, there) for kind, here, _, there in rows if here or there} == {
        "Car": (7, 2),
        "PublicBus": (2, 2),
        "Adult": (2, 1),
        "Truck": (2, 0),
        **dict.fromkeys(["Bicycle", "EmergencyVehicle", "HeavyDutyVehicle", "KidTeen"], (1, 0)),
        **dict.fromkeys(["Motorcycle", "Officer", "Personnel", "Scooter", "Stroller"], (1, 0)),
        None: (0, 1),
    }
    counterparts = {kind: set(names.split(", ")) for kind, _, names, _ in rows if names}
    assert counterparts["PublicBus"] == {"BusBendy", "BusRigid"}
    assert counterparts[None] == {"Trailer"}
    assert ("Animal", 0, "Animal", 0) in rows
