"""What the graph of a document is."""

import copy
import random
from decimal import Decimal

import pytest
from rdflib import RDF, BNode, Literal, Namespace, URIRef

import cascade_rdf
from cascade_rdf.vocabulary import vocabulary
from tests.annotation.documents import document, span
from tests.support import EXAMPLE_CLIPS, example_documents

C = Namespace("https://w3id.org/cascade-rdf/ontology#")
TIME = Namespace("http://www.w3.org/2006/time#")
D = Namespace("https://w3id.org/cascade-rdf/data/c1/")


def graph_of(*actions, **annotation):
    return cascade_rdf.to_graph(document(ego_vehicle={"actions": list(actions)}, **annotation))


def test_a_segment_is_an_interval_on_a_track_of_its_owner():
    graph = graph_of({"id": "A", "type": "oxd:MakeALeftTurn (unprotected)", **span("5.4", "12.0")})
    assert set(graph.objects(D.A, RDF.type)) == {C.UnprotectedLeftTurn, TIME.ProperInterval}
    assert graph.value(D.A, C.ofEntity) == D.Ego
    assert graph.value(D.A, C.inClip) == URIRef(D.rstrip("/"))
    assert graph.value(D.A, C.startSeconds).toPython() == Decimal("5.4")
    [end] = graph.objects(D.A, TIME.hasEnd / TIME.inTimePosition / TIME.numericPosition)
    assert end.toPython() == 12
    [track] = graph.objects(D.Ego, C.hasTrack)
    assert (track, RDF.type, C.ActionTrack) in graph and (track, C.hasSegment, D.A) in graph


@pytest.mark.parametrize("spelling", ["1:5.4", "1:05.40", "65.400", "0:65.4", 65.4])
def test_every_spelling_of_a_time_gives_one_graph(spelling):
    expected = graph_of({"start_timestamp": "1:5.4"})
    assert set(graph_of({"start_timestamp": spelling})) == set(expected)
    assert [value.toPython() for value in expected.objects(None, C.startSeconds)] == [
        Decimal("65.4")
    ]


@pytest.mark.parametrize("nothing", [None, "", " ", [], False])
def test_every_way_of_saying_nothing_gives_one_graph(nothing):
    keys = ["id", "type", "because_of", "illegal_flag", "start_timestamp", "action_target"]
    assert set(graph_of(dict.fromkeys(keys, nothing))) == set(graph_of({}))


def test_order_and_editor_layout_mean_nothing():
    shuffle = random.Random(1).sample

    def shuffled(data):
        if isinstance(data, dict):
            items = shuffle(list(data.items()), len(data))
            return {"_track_index": 3} | {key: shuffled(value) for key, value in items}
        return [shuffled(x) for x in shuffle(data, len(data))] if isinstance(data, list) else data

    twins = [{"motion_state": state, **span(0, 5)} for state in ("Static", "Moving / Rolling")]
    for data in [
        *example_documents().values(),
        document(traffic_objects=[{"state_sequence": twins}]),
    ]:
        for _ in range(2):
            assert set(cascade_rdf.to_graph(shuffled(data))) == set(cascade_rdf.to_graph(data))


def test_each_unknown_and_free_text_cause_is_an_individual():
    causes = ["Unknown", "other:low sun", "Unknown", "", "B"]
    graph = graph_of({"id": "A", "because_of": causes}, {"id": "B", "because_of": ["Unknown"]})
    assert len(set(graph.objects(D.A, C.becauseOf))) == 4
    assert len(set(graph.subjects(RDF.type, C.Unknown))) == 3
    assert list(graph.objects(D.A, C.becauseOf / C.otherDescription)) == [Literal("low sun")]


def test_the_other_sentinels():
    stubs = [{"env_id": "", "lane_number": "none"}, {"id": "K", "env_id": "Other", "other": "ramp"}]
    head = {"id": "H", "influenced_agent_ids": ["ego"], "affects_ego": "False"}
    head["env_controlled"] = [{"id": "L", "lane_number": "1, 3"}]
    agent = {"containment": stubs, "actions": [{"id": "F", "action_target": ["Ego"]}]}
    graph = graph_of(
        {"id": "A", "type": "none"}, agents=[agent], traffic_lights=[{"signal_heads": [head]}]
    )
    assert list(graph.objects(D.A, RDF.type)) == [C.Action]
    assert graph.value(D.F, C.actionTarget) == graph.value(D.H, C.audience) == D.Ego
    assert graph.value(D.H, C.affectsEgo) == Literal(False)
    assert {lane.toPython() for lane in graph.objects(None, C.lane)} == {1, 3}
    assert list(graph.objects(None, C.inEnvironment / RDF.type)) == [C.OtherPlace]
    assert not list(graph.objects(None, C.badValue))


def test_bad_values_are_kept_and_never_guessed():
    action = {"id": "A", "type": "fst:Stop", "start_timestamp": "5s", "because_of": ["Gone"]}
    graph = graph_of(action | {"illegal_flag": {"why": 1}})
    kept = {
        (str(graph.value(bad, C.writtenAs)), graph.value(bad, RDF.type))
        for bad in graph.objects(D.A, C.badValue | C.becauseOf)
    }
    assert kept == {
        ("fst:Stop", C.UnrecognisedWord),
        ("5s", C.UnreadableTime),
        ('{"why": 1}', C.MistypedValue),
        ("Gone", C.DanglingReference),
    }
    assert list(graph.objects(D.A, RDF.type)) == [C.Action]
    assert graph.value(D.A, C.startSeconds) is None


def test_a_repeated_id_keeps_both_records_and_means_the_last():
    first, last = ({"id": "X", "type": "oxd:Stop", **span(*t)} for t in ((9, 12), (0, 9)))
    graph = graph_of(first, last, {"id": "A", "because_of": ["X"]})
    assert set(graph.subjects(RDF.type, C.Stop)) == {D["Ego/actions/9-12"], D["Ego/actions/0-9"]}
    assert graph.value(D.A, C.becauseOf) == D["Ego/actions/0-9"]


def test_a_wire_string_is_read_by_its_field():
    graph = graph_of(
        {"type": "Other"},
        agents=[{"type": "Other"}],
        environments=[{"id": "E", "type": "Garage", "num_lanes": ""}],
        traffic_objects=[{"type": "Garage"}],
        conditions=[{"id": "W", "env_id": "E", "type": ["Overgrown", "oxd:wetRoadCondition"]}],
    )
    types = set(graph.objects(None, RDF.type))
    assert {C.OtherAction, C.OtherAgent, C.Garage, C.LegacyGarageObject} <= types
    assert set(graph.objects(D.W, RDF.type)) == {C.OvergrownCondition, C.WetCondition}
    assert graph.value(D.W, C.ofEntity) == D.E


def test_unknown_keys_are_reported_and_stay_out_of_the_graph():
    data = example_documents()["van-at-stop-sign"]
    more = copy.deepcopy(data) | {"score": 1}
    more["annotation"]["agents"][0] |= {"colour": "red", "_revision": 2}
    assert cascade_rdf.read(more).unknown_keys == {"score", "Agent.colour"}
    assert set(cascade_rdf.to_graph(more)) == set(cascade_rdf.to_graph(data))


def test_the_graph_has_no_blank_node_and_only_declared_terms():
    nodes = {node for triple in cascade_rdf.to_graph(EXAMPLE_CLIPS) for node in triple}
    declared = {triple.subject.value for triple in vocabulary().triples}
    assert not any(isinstance(node, BNode) for node in nodes)
    assert {str(node) for node in nodes if node.startswith((str(C), str(TIME)))} <= declared
