"""`stats`, against counts made from the JSON, and against the paper's own text."""

import json
import re
from html.parser import HTMLParser

import pytest
import rdflib
from click.testing import CliRunner

from cascade_rdf import Store, generate, to_graph
from cascade_rdf.analysis.statistics import Comparison, census, statistics
from cascade_rdf.analysis.statistics.paper import TABLES
from cascade_rdf.cli import main
from cascade_rdf.names import CASCADE
from tests.analysis.recount import recount
from tests.analysis.scenes import action, agent, chain, clip, ego_action
from tests.support import example_documents, run, shared


def cells(section):
    return {
        (row.label, column): value
        for row in section.rows
        for column, value in zip(section.columns, row.values, strict=True)
        if value
    }


def statistics_of(folder, *sources, **options):
    with Store(folder, create=True) as store:
        assert not store.load(*sources, jobs=1, **options).problems
        return statistics(store)


def stats(store, *arguments):
    done = CliRunner().invoke(main, ["stats", "--store", str(store.directory), *arguments])
    assert done.exit_code == 0, done.output
    return done.output


@pytest.mark.parametrize("graphs_at_once", [7, census.GRAPHS_AT_ONCE])
def test_every_number_equals_a_count_made_from_the_json(tmp_path, monkeypatch, graphs_at_once):
    monkeypatch.setattr(census, "GRAPHS_AT_ONCE", graphs_at_once)
    documents = [*example_documents().values(), *generate(80, seed=1), *generate(20, 2, stage=2)]
    found = {section.name: cells(section) for section in statistics_of(tmp_path, documents)}
    expected = recount(documents)
    assert all(expected.values())
    assert found.keys() == expected.keys()
    for name, counts in expected.items():
        assert found[name] == dict(counts), name


def test_all_of_the_papers_tables_and_figures_are_there(example_store):
    assert {section.source for section in statistics(example_store)} == {
        *(f"Table {number}" for number in range(2, 6)),
        *(f"Figure {number}" for number in range(5, 15)),
    }


def test_users_axioms_attached_graphs_and_stated_superclasses_change_no_count(tmp_path):
    document = example_documents()["two-head-light"]
    graph, cascade = to_graph(document), rdflib.Namespace(CASCADE)
    for own, above in (("Car", "Vehicle"), ("Car", "Agent"), ("Stop", "Action")):
        for record in list(graph.subjects(rdflib.RDF.type, cascade[own])):
            graph.add((record, rdflib.RDF.type, cascade[above]))
    axioms, copy = tmp_path / "axioms.ttl", tmp_path / "copy.ttl"
    axioms.write_text(f"<{cascade.Car}> <{rdflib.RDFS.subClassOf}> <{cascade.Truck}> .")
    graph.serialize(copy)
    with Store(tmp_path / "rdf", create=True) as store:
        assert not store.load(graph, ontology=[axioms], jobs=1).problems
        store.attach(copy, "https://example.org/copy")
        assert statistics(store) == statistics_of(tmp_path / "json", document)


def test_faulty_and_legacy_records_are_counted_in_rows_of_their_own(tmp_path):
    actions = (
        ego_action("A", "flying", 0, 5, ["Nobody"]),
        ego_action("B", "oxd:NotMove", 5, 9, ["other:fog", "A"]),
        ego_action("C", "none", 9, 20),
    )
    found = statistics_of(tmp_path, clip(*actions, agents=[agent("X", kind="dragon")]))
    assert cells(found["actions"]) == {("no readable type", "Ego"): 1, ("stop", "Ego"): 1}
    assert cells(found["agent-types"]) == {("no readable type", "Count"): 1}
    assert cells(found["directions"]) == {
        (f"{cause} → Ego", "because_of"): 1
        for cause in ("Dangling reference", "Other cause", "Ego")
    }


def test_chains_are_counted_at_their_ends(tmp_path):
    follower = agent("A", action("Y", "fst:Yield", 0, 5, ["E"]))
    other = agent("B", action("Z", "fst:Yield", 0, 5, ["E"]))
    fork = clip(ego_action("E", "oxd:Stop", 0, 5, ["Unknown"]), agents=[follower, other])
    cycle = clip(ego_action("E", "oxd:Stop", 0, 5, ["Y"]), agents=[follower], clip_id="cycle")
    found = statistics_of(tmp_path, fork, cycle, chain(7, "long"), clip(clip_id="calm"))
    assert [(row.label, *row.values) for row in found["chain-depths"].rows] == [
        ("0", 1, 0),
        ("1", 1, 1),
        ("2", 1, 2),
        ("7", 1, 1),
    ]


@pytest.mark.parametrize("output_format", ["table", "json", "html"])
def test_an_empty_store_has_statistics_too(tmp_path, output_format):
    with Store(tmp_path, create=True) as store:
        assert "Figure 7" in stats(store, "--format", output_format)
        assert "Table 5" in stats(store, "--format", output_format, "--compare-paper")


def test_the_command_prints_tables_and_json(example_store):
    assert re.search(
        r"^stop sign +1$", run("stats", "--store", example_store.directory).stdout, re.M
    )
    data = json.loads(stats(example_store, "--format", "json"))
    (signs,) = [section for section in data["sections"] if section["name"] == "signs"]
    assert {"label": "stop sign", "term": "StopSign", "values": {"Count": 1}} in signs["rows"]
    assert data["totals"]["clips"] == len(example_documents())


def test_the_html_is_one_file_with_charts(example_store, tmp_path):
    stats(example_store, "--format", "html", "--compare-paper", "-o", str(tmp_path / "s.html"))
    page, elements = (tmp_path / "s.html").read_text(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: elements.append((name, dict(attributes)))
    parser.feed(page)
    assert [name for name, _ in elements].count("svg") == 13
    assert not [name for name, attributes in elements if {"src", "href"} & attributes.keys()]
    assert not re.search(r"url\(|@import|<script", page)
    assert "5,324" in page


def test_the_comparison_sets_both_numbers_side_by_side(example_store):
    documents = example_documents().values()
    actions = sum(len(d["annotation"]["ego_vehicle"]["actions"]) for d in documents)
    told = stats(example_store, "--compare-paper")
    assert re.search(rf"ego actions +5,324 +{actions} +{actions - 5324:,}$", told, re.M)
    assert re.search(r"^\d+ of \d+ numbers agree", told, re.M)


@pytest.mark.parametrize(
    ("qualifier", "agreeing", "differing"),
    [("", 500, 501), ("about", 450, 551), ("over", 501, 500)],
)
def test_what_counts_as_agreement(qualifier, agreeing, differing):
    assert Comparison("", "", 500, agreeing, qualifier).agrees
    assert not Comparison("", "", 500, differing, qualifier).agrees


def test_the_papers_numbers_are_copied_rightly(example_store):
    paper = shared("cascade-paper.txt").read_text().replace(",", "")
    for name, (_, rows) in TABLES.items():
        lines = zip(*rows.values(), strict=True) if name == "influence-sources" else rows.values()
        in_order = "".join(
            "\t" + "\t".join(map(str, line)) + r"\b[^\n]*\n[^\n]*?" for line in lines
        )
        assert re.search(in_order, paper), name
    text = paper[paper.index("3.2.1. Data Collection") : paper.index("Acknowledgments")]
    text = text.replace("34k", "34000").replace("one fourth", "25").replace("depth five", "5")
    stated = {one.paper for one in statistics(example_store).compare_paper()}
    assert stated <= set(map(int, re.findall(r"\d+", text)))
