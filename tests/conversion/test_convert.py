import json

import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given, settings

import cascade_rdf
from cascade_rdf import DataError, UsageError
from cascade_rdf.annotation.sources import Upload, read_documents
from cascade_rdf.mapping.clips import Clip
from tests.annotation.documents import document, hostile_documents
from tests.support import EXAMPLE_CLIPS, example_documents, run

SUFFIXES = {"turtle": "ttl", "trig": "trig", "ntriples": "nt", "nquads": "nq", "jsonld": "jsonld"}
CLIP = """@prefix cascade: <https://w3id.org/cascade-rdf/ontology#> .
@base <https://example.org/k/> .
<https://example.org/k> a cascade:Clip ; cascade:clipId "k" . <me> a cascade:Ego .
<halt> a cascade:Stop, cascade:Action ; cascade:ofEntity <me> ; cascade:becauseOf <sign> ;
    cascade:startSeconds 1.50 ; cascade:endSeconds 4 . <sign> a cascade:StopSign .
"""


def triples(source):
    [one] = read_documents([source])
    return Clip.read(one).triples


@settings(max_examples=150)
@given(hostile_documents)
def test_json_to_rdf_to_json_to_rdf_gives_the_same_graph(data):
    first = triples(data)
    lines = sorted(first.split("\n"))
    assert len(set(lines)) == len(lines)
    back = cascade_rdf.to_json(cascade_rdf.read(Upload("clip.nt", first.encode())))
    assert sorted(triples(back).split("\n")) == lines


@pytest.mark.parametrize("syntax", SUFFIXES)
def test_a_corpus_survives_each_syntax(tmp_path, syntax):
    rdf = tmp_path / f"corpus.{SUFFIXES[syntax]}"
    cascade_rdf.convert(EXAMPLE_CLIPS, to=syntax, output=rdf, base="https://example.org/lab")
    assert all(
        quad.subject.value.startswith("https://example.org/lab/") for quad in ox.parse(path=rdf)
    )
    report = cascade_rdf.convert(rdf, to="json", output=tmp_path / "back")
    assert (report.clips, report.problems, report.unknown_keys) == (
        len(example_documents()),
        [],
        set(),
    )
    assert set(cascade_rdf.to_graph(tmp_path / "back")) == set(cascade_rdf.to_graph(EXAMPLE_CLIPS))


def test_all_that_the_examples_say_comes_back_from_rdf():
    def said(data):
        if isinstance(data, list):
            return sorted(text for item in data for text in said(item))
        if isinstance(data, dict):
            wanted = (key for key in data if key[0] != "_" and key != "provenance")
            return sorted(f"{key}/{text}" for key in wanted for text in said(data[key]))
        return [] if data in (None, "", "none") or data is False else [str(data)]

    for data in example_documents().values():
        back = cascade_rdf.to_json(cascade_rdf.read(cascade_rdf.to_graph(data)))
        assert set(said(data)) <= set(said(back))


def test_rdf_written_by_hand_converts():
    annotation = cascade_rdf.to_json(cascade_rdf.read(Upload("k.ttl", CLIP.encode())))["annotation"]
    [action], [sign] = annotation["ego_vehicle"]["actions"], annotation["traffic_objects"]
    assert (action["type"], action["start_timestamp"], action["end_timestamp"]) == (
        "oxd:Stop",
        "0:1.5",
        "0:4.0",
    )
    assert (sign["type"], [sign["id"]]) == ("fst:StopSign", action["because_of"])


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("cascade:Car a cascade:Stop .", "outside the IRI of any clip"),
        ("<T> <http://www.w3.org/2000/01/rdf-schema#subClassOf> cascade:Stop .", "axiom"),
        ("<halt> cascade:becauseOf <../other/sign> .", "outside the clip"),
        ("<halt> cascade:becauseOf [] .", "blank node"),
        (
            "<halt> cascade:comment " + "<<( <a> <b> " * 60_000 + "1" + " )>>" * 60_000 + ".",
            "triple terms",
        ),
        ("<x> a cascade:Stopp ; cascade:ofEntity <me> .", "no place for"),
        ("<halt> a", "not valid Turtle"),
    ],
    ids=lambda text: text[:25],
)
def test_rdf_that_is_not_one_clips_facts_is_refused(tmp_path, more, cause):
    report = cascade_rdf.convert(
        Upload("k.ttl", (CLIP + more).encode()), to="json", output=tmp_path
    )
    assert [cause in problem.cause for problem in report.problems] == [True]


def test_a_remote_context_is_not_fetched():
    with pytest.raises(DataError, match="remote @context"):
        cascade_rdf.read(
            Upload("k.jsonld", b'{"@context": "file:///context.jsonld", "@id": "k:k"}')
        )


def test_the_command_converts_what_it_can_and_names_the_rest(tmp_path):
    for name, data in {
        "a": document("x", colour=1),
        "b": document("x"),
        "c": document("y"),
        "d": 1,
    }.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(data))
    done = run("convert", tmp_path, "--to", "json", status=1)
    assert [json.loads(line)["video"]["clip_id"] for line in done.stdout.splitlines()] == ["x", "y"]
    assert [name in done.stderr for name in ("b.json", "d.json", "annotation.colour")] == [True] * 3
    turtle = run("convert", tmp_path / "c.json", "--to", "turtle").stdout
    assert set(rdflib.Graph().parse(data=turtle)) == set(cascade_rdf.to_graph(document("y")))


def test_the_command_points_out_bad_values_and_misspelt_keys(tmp_path):
    ego = {"actions": [{"becuase_of": [], "action_type": "oxd:Stop"}]}
    agent = {"type": "oxd:Bike", "Name": "", "colour": "red", "actions": [{"type": "oxd:Stop"}]}
    clips = [
        document("a"),
        document("b", ego_vehicle=ego, agents=[agent]),
        document("c", ego_vehicle={"actions": [{"because_of": ["Agent9"]}]}),
    ]
    (path := tmp_path / "out.jsonl").write_text("\n".join(map(json.dumps, clips)))
    assert run("convert", path, "--to", "turtle").stderr.splitlines() == [
        f"warning: {path}:2: holds a bad value, 'oxd:Bike' (as does 1 more clip); "
        "`validate` lists them all",
        "warning: not part of the format: Action.action_type (did you mean type?), "
        "Action.becuase_of (did you mean because_of?), Action.type (did you mean action_type?), "
        "Agent.Name (did you mean name?), Agent.colour",
    ]


@pytest.mark.parametrize("given", [".", "out.jsonl"])
def test_the_output_is_never_a_file_that_is_read(tmp_path, given):
    (path := tmp_path / "out.jsonl").write_text(text := json.dumps(document()) + "\n{cut")
    with pytest.raises(UsageError, match="part of the input"):
        cascade_rdf.convert(tmp_path / given, to="json", output=path)
    assert path.read_text() == text


def test_a_tilde_means_home_in_the_output_as_in_the_input(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    cascade_rdf.convert(document(), to="json", output="~/clips")
    cascade_rdf.convert("~/clips", to="turtle", output="~/all.ttl")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["all.ttl", "clips"]


def test_conversion_never_destroys_a_file(tmp_path):
    source, earlier = tmp_path / "c1.json", tmp_path / "out.ttl"
    source.write_text(text := json.dumps(document(colour=1)))
    run("convert", source, "--to", "json", "-o", tmp_path, status=2)
    assert source.read_text() == text
    earlier.write_text("# earlier")
    source.write_text("{")
    run("convert", source, "--to", "turtle", "-o", earlier, status=1)
    assert earlier.read_text() == "# earlier"
