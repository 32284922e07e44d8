"""Traces, attributions and scenario evidence, from Python and from `explain`."""

import json
from decimal import Decimal
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from hypothesis import given

from cascade_rdf import Limits, Store, read
from cascade_rdf.analysis.explanation import explain
from cascade_rdf.analysis.explanation.sentences import VERBS
from cascade_rdf.cli import main
from cascade_rdf.names import PREFIXES
from cascade_rdf.vocabulary import vocabulary
from tests.analysis.scenes import action, agent, chain, clip, ego_action
from tests.annotation.documents import hostile_documents
from tests.support import example_documents, run


@pytest.fixture
def command(example_store):
    def invoke(*arguments, status=0):
        done = CliRunner().invoke(
            main,
            ["explain", *arguments, "--store", str(example_store.directory)],
            catch_exceptions=False,
        )
        assert done.exit_code == status, done.output
        return done.output

    return invoke


def test_the_trace_tells_a_chain_in_sentences_with_times(example_store):
    told = run("explain", "ball", "--store", example_store.directory).stdout
    assert (
        "  The ego stops (8.2-17 s).\n"
        "    because the public bus stops (6-15.8 s)\n"
        "      because the red car stops (5-14.5 s)\n"
        "        because the child runs (4-9 s)\n"
        "          because of the ball\n"
    ) in told.replace("\N{EN DASH}", "-")


@pytest.mark.parametrize(("clip_id", "document"), example_documents().items(), ids=lambda v: "")
def test_attributions_are_the_because_of_lists_of_the_json(example_store, clip_id, document):
    def written(cause):
        return {"Unknown": "Unknown", "OtherCause": f"other:{cause.label}"}.get(
            cause.type, cause.key
        )

    actions = document["annotation"]["ego_vehicle"]["actions"]
    explanation = explain(example_store, clip_id)
    assert [tree.root.key for tree in explanation.trace.actions] == [a["id"] for a in actions]
    assert {a.action.key: set(map(written, a.causes)) for a in explanation.attributions} == {
        a["id"]: set(a["because_of"]) for a in actions if a["because_of"]
    }


def test_hops_agree_with_those_that_the_rules_derive(example_store):
    derived = example_store.query(
        "SELECT ?effect ?cause ?hops { ?path cascade:effect ?effect ; cascade:cause ?cause ;"
        " cascade:hops ?hops . ?effect cascade:ofEntity [ a cascade:Ego ] }"
    )
    traced = {}
    for clip_id in example_store.clip_ids():
        explanation = explain(example_store, clip_id)
        for tree in explanation.trace.actions:
            for step in sorted(tree.steps, key=lambda step: -step.hops):
                pair = (f"{explanation.clip.iri}/{fact.key}" for fact in (tree.root, step.fact))
                traced[tuple(pair)] = step.hops
    assert traced == {(effect, cause): hops for effect, cause, hops in derived.rows}
    assert max(traced.values()) == 4


def test_the_egos_effects_go_on_through_others():
    first = agent("A", action("Y", "fst:Yield", 2, 5, ["E"]), nickname="taxi")
    second = agent("B", action("S", "oxd:Stop", 3, 6, ["Y"]), kind="PublicBus")
    third = agent("C", action("F", "oxd:FollowRoadUser", 0, 9, target=["Ego"]))
    own = ego_action("E", "fst:Creep", 0, 9), ego_action("E2", "oxd:Stop", 9, 20, ["E"])
    trace = explain(read(clip(*own, agents=[first, second, third]))).trace
    assert [
        (tree.root.key, [(step.fact.phrase, step.link, step.hops) for step in tree.steps])
        for tree in trace.effects
    ] == [
        ("Ego", [("the car follows the ego", "action_target", 1)]),
        ("E", [("the taxi yields", "because_of", 1), ("the public bus stops", "because_of", 2)]),
    ]


def test_a_cycle_is_told_once():
    car = agent("A", action("Y", "fst:Yield", 0, 5, ["E", "Y"]))
    (tree,) = explain(
        read(clip(ego_action("E", "oxd:Stop", 0, 5, ["Y"]), agents=[car]))
    ).trace.actions
    steps = [(step.fact.key, step.parent, step.repeated) for step in tree.steps]
    assert steps == [("Y", "E", False), ("E", "Y", True), ("Y", "Y", True)]


def test_the_longest_chain_that_a_clip_can_hold():
    explanation = explain(read(chain(499)))
    (tree,) = explanation.trace.actions
    assert [step.hops for step in tree.steps] == list(range(1, 500))
    assert "[hop 499] because car 499 stops" in list(tree.lines())[-1]


def test_densely_linked_actions_give_a_trace_no_larger_than_the_links():
    names = [f"E{n}" for n in range(80)]
    actions = [ego_action(name, "oxd:Stop", 0, 1, names) for name in names]
    trace = explain(read(clip(*actions), limits=Limits(clip_segments=640))).trace
    assert sum(len(tree.steps) for tree in trace.actions) < 2 * 80 * 80
    assert all(len(attribution.causes) == 80 for attribution in trace.attributions)


def test_every_kind_of_action_has_a_verb():
    kinds = set(vocabulary().wire_strings("Action").values()) - {"LegacySignals"}
    assert set(VERBS) <= set(vocabulary().descendants("Action"))
    assert [
        k for k in kinds if not set(vocabulary().ancestors(k)) & (set(VERBS) - {"Action"})
    ] == []


@given(hostile_documents)
def test_any_annotation_can_be_explained(document):
    explanation = explain(read(document))
    for told in (explanation, explanation.scene(0)):
        assert "\x1b" not in told.text()
        assert json.loads(told.json())["clip_id"] == document["video"]["clip_id"]
        assert told.html().count("<html") == 1


def test_annotation_text_stays_text():
    attack = "<script>alert(1)</script>\x1b[2J\n"
    car = agent("A", action("S", "oxd:Stop", 0, 5, [f"other:{attack}"]), nickname=attack)
    stop = ego_action("E", "oxd:Stop", 0, 5, ["S"])
    explanation = explain(read(clip(stop, agents=[car], brief_description=attack)))
    assert "\x1b" not in explanation.text()
    for page in (explanation.html(), explanation._repr_html_(), explanation.scene(1).html()):
        assert "<script" not in page
        assert "&lt;script&gt;alert(1)" in page


def test_json_has_the_trace_the_attributions_and_the_scenarios(command):
    data = json.loads(command("van", "--format", "json"))
    stop = next(tree for tree in data["trace"]["actions"] if tree["root"]["type"] == "Stop")
    assert [(step["fact"]["type"], step["hops"]) for step in stop["steps"]] == [
        ("Stop", 1),
        ("StopSign", 2),
    ]
    assert stop["root"] in [attribution["action"] for attribution in data["attributions"]]
    assert "StopAtStopSign" in [match["scenario"].split("#")[1] for match in data["scenarios"]]


def test_evidence_is_given_for_exactly_the_labels_in_the_store(example_store):
    labelled = example_store.query(
        "SELECT ?record ?scenario { ?scenario rdfs:subClassOf cascade:Scenario . "
        "?record a ?scenario }"
    )
    explained = [explain(example_store, clip_id) for clip_id in example_store.clip_ids()]
    assert len(labelled) > 15
    assert set(labelled.rows) == {
        (f"{one.clip.iri}/{match.focus.key}", match.scenario)
        for one in explained
        for match in one.scenarios
    }


def test_a_users_own_scenario_is_listed_and_explained(tmp_path):
    prefixes = "".join(f"@prefix {p}: <{PREFIXES[p]}> . " for p in ("cascade", "rdfs", "sh"))
    (tmp_path / "own.ttl").write_text(
        f"{prefixes} <urn:acme#Calm> rdfs:subClassOf cascade:Scenario ."
    )
    (tmp_path / "rule.ttl").write_text(
        f"{prefixes} <urn:acme#Shape> a sh:NodeShape ; sh:targetClass cascade:Clip ; sh:rule [ "
        'a sh:SPARQLRule ; sh:construct "CONSTRUCT { $this a <urn:acme#Calm> } '
        f'WHERE {{ $this <{PREFIXES["cascade"]}chainDepth> 0 }}" ] .'
    )
    with Store(tmp_path / "store", create=True) as store:
        store.load(clip(), rules=[tmp_path / "rule.ttl"], ontology=[tmp_path / "own.ttl"])
        explanation = explain(store, "c1")
    assert "Calm: the clip" in explanation.text()
    assert "cascade:chainDepth 0 ." in explanation.scenario("calm").text()


def test_a_clip_is_told_alike_with_a_store_and_without(example_store):
    told = explain(example_store, "ball").text()
    assert "ChainReaction: the ego stops" in told
    assert explain(read(example_documents()["ball-chain-reaction"])).text() == told


@pytest.mark.parametrize(
    "name", ["StopForRedLight", "cascade:StopForRedLight", "stop for red light"]
)
def test_a_scenario_comes_with_its_rule_and_facts(command, name):
    told = command("two-head", "--scenario", name)
    assert "The mast arm (head 1) shows red arrow left" in told
    assert "<LightState1> a cascade:RedLight ." in told
    assert "CONSTRUCT" in told


def test_the_timeline_shows_the_moment_or_the_evidence(command, tmp_path):
    def drawn(*arguments):
        command("two-head", "--format", "svg", "-o", str(tmp_path / "clip.svg"), *arguments)
        return list(ElementTree.parse(tmp_path / "clip.svg").iter())

    assert "cursor" in [element.get("class") for element in drawn("--at", "3")]
    matched = drawn("--scenario", "StopForRedLight")
    keys = {e.get("data-key") for e in matched if "match" in e.get("class", "").split()}
    assert {"EgoAction3", "LightState1"} <= keys
    assert "LightState3" not in keys


def test_frames_and_times_give_the_same_scene(command):
    scene = command("two-head", "--frame", "165", "--format", "json")
    assert json.loads(scene, parse_float=Decimal)["at_s"] == Decimal("5.5")
    assert command("two-head", "--at", "0:5.5", "--format", "json") == scene


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "no clip's id starts with 'nothing'"),
        (["p"], "passing-a-cyclist, pedestrians-at-crossing"),
        (["van", "--at", "99"], "99 s is outside the clip"),
        (["van", "--at", "nan"], "'nan' is not a time"),
        (["van", "--frame", "-1"], "frame -1 is outside the clip"),
        (["van", "--frame", "9" * 40], "is outside the clip"),
        (["van", "--at", "1", "--frame", "1"], "only one of"),
        (["quiet", "--scenario", "CutIn"], "no scenario 'CutIn'; it has none"),
    ],
)
def test_a_wrong_call_is_told_why(command, arguments, message):
    assert message in command(*arguments, status=2)
