"""The SSSOM tables, read here without the product's reader, against the vocabularies' own files."""

import csv
import json
import re
from collections import defaultdict

import jsonschema
import pyoxigraph as ox
import pytest
import yaml

from cascade_rdf import resources
from cascade_rdf.integration.alignments import alignment_triples, mappings
from cascade_rdf.integration.tables import page
from cascade_rdf.names import ALIGNMENTS_GRAPH, CASCADE, RDF, RDFS
from cascade_rdf.vocabulary import vocabulary
from tests.support import REPOSITORY, shared

FIRST_HAND = {"auto": "auto/v1", "openlabel": "openlabel"}
SECOND_HAND = {"openxontology": "ASAM OpenXOntology", "nuscenes": "nuScenes Knowledge Graph"}
TABLES = [*FIRST_HAND, *SECOND_HAND]
LLM = "https://w3id.org/semapv/vocab/LLMBasedMatching"


def read(name):
    lines = (resources.ALIGNMENTS / f"{name}.sssom.tsv").read_text("utf-8").splitlines()
    about = yaml.safe_load("\n".join(line[1:] for line in lines if line[0] == "#"))
    return about, list(csv.DictReader((x for x in lines if x[0] != "#"), delimiter="\t"))


def expand(about, curie):
    prefix, name = curie.split(":")
    return about["curie_map"][prefix] + name


def triples_of(name):
    about, rows = read(name)
    columns = ("subject_id", "predicate_id", "object_id")
    return [tuple(expand(about, row[column]) for column in columns) for row in rows]


def graph_of(*paths):
    graph = ox.Store()
    for path in paths:
        graph.load(path=path, format=ox.RdfFormat.RDF_XML if path.suffix == ".owl" else None)
    return graph


def files_in(folder):
    return [
        path for path in shared(f"ontologies/{folder}").iterdir() if path.suffix in (".owl", ".ttl")
    ]


def values(graph, subject, predicate):
    found = graph.quads_for_pattern(ox.NamedNode(subject), ox.NamedNode(predicate), None)
    return {" ".join(quad.object.value.split()) for quad in found}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_valid_sssom(name):
    schema = json.loads(shared("ontologies/sssom/sssom_schema.schema.json").read_bytes())
    about, rows = read(name)
    filled = [{column: cell for column, cell in row.items() if cell} for row in rows]
    mapping_set = about | {
        "mappings": [r | {"curation_rule": [r["curation_rule"]]} for r in filled]
    }
    jsonschema.validate(mapping_set, schema | {"$ref": "#/$defs/MappingSet"})


def test_every_mapping_says_that_a_model_made_it():
    assert values(graph_of(shared("ontologies/sssom/semapv.owl")), LLM, f"{RDF}type")
    for about, rows in map(read, TABLES):
        assert {expand(about, row["curation_rule"]) for row in rows} == {LLM}


@pytest.mark.parametrize("name", TABLES)
def test_subjects_are_terms_of_the_ontology_and_no_pair_is_mapped_twice(name):
    _, rows = read(name)
    for row in rows:
        assert row["subject_label"] == vocabulary().label(row["subject_id"].split(":")[1])
    assert len({(row["subject_id"], row["object_id"]) for row in rows}) == len(rows)


def test_predicates_are_skos_mapping_properties():
    skos = graph_of(shared("ontologies/w3c/skos.ttl"))
    for predicate in {triple[1] for name in TABLES for triple in triples_of(name)}:
        assert predicate.endswith("Match")
        assert values(skos, predicate, f"{RDFS}subPropertyOf")


@pytest.mark.parametrize("name", FIRST_HAND)
def test_first_hand_iris_are_declared_in_the_vocabularys_files(name):
    graph = graph_of(*files_in(FIRST_HAND[name]))
    about, rows = read(name)
    for row in rows:
        iri = expand(about, row["object_id"])
        assert values(graph, iri, f"{RDF}type"), iri
        spelt = row["object_id"].split(":")[1].replace("_", " ")
        assert row["object_label"] in {spelt, *values(graph, iri, f"{RDFS}label")}
        assert "other" not in row


@pytest.mark.parametrize("name", SECOND_HAND)
def test_second_hand_iris_are_attested_and_marked(name):
    notes = shared("ontologies/README.md").read_text("utf-8")
    [section] = [part for part in notes.split("\n### ") if part.startswith(SECOND_HAND[name])]
    evidence = re.findall(r"^\| (?:Listed as|Named in|Types in|Under).*\|(.*)\|$", section, re.M)
    evidence += re.findall(r"Further Domain names.*?nearest", section, re.S)
    attested = set(re.findall(r"\w+", " ".join(evidence)))
    about, rows = read(name)
    for row in rows:
        prefix, local_name = row["object_id"].split(":")
        assert local_name in attested
        assert f"`{about['curie_map'][prefix]}`" in section
        assert row["other"] == "evidence=second-hand"
        assert row["predicate_id"] != "skos:exactMatch"


@pytest.mark.parametrize("name", FIRST_HAND)
def test_matches_agree_with_both_hierarchies(name):
    """No term claims to be as broad as a class that lies above its own parent's exact match."""
    graph = graph_of(*files_in(FIRST_HAND[name]))
    by_match = defaultdict(list)
    for term, predicate, other in triples_of(name):
        by_match[predicate.split("#")[1]].append((term.removeprefix(CASCADE), other))
    for parent, parents_match in by_match["exactMatch"] + by_match["broadMatch"]:
        for term, other in by_match["exactMatch"] + by_match["narrowMatch"]:
            if term != parent and vocabulary().is_a(term, parent):
                assert not graph.query(f"ASK {{ <{parents_match}> <{RDFS}subClassOf>* <{other}> }}")


@pytest.mark.parametrize(
    ("term", "false_friend"),
    [
        ("PedestrianCrossing", "l1_de:Crossing"),
        ("Intersection", "l4_de:Cross_Intersection"),
        ("Tunnel", "l1_de:Tunnel"),
        ("becauseOf", "act:induced_by_event"),
        ("Jaywalk", "ol:MotionCross"),
        ("SlowDownIntent", "ol:CommunicationSignalSlowing"),
        ("Clip", "nus:Scene"),
        ("Clip", "traffic_model:Scene"),
    ],
)
def test_false_friends_do_not_carry_over(term, false_friend):
    assert false_friend not in [one.curie for one in mappings()[term] if one.carries_over]


def test_the_triples_are_the_tables_rows():
    rows = sorted(triple for name in TABLES for triple in triples_of(name))
    assert sorted(tuple(term.value for term in triple) for triple in alignment_triples()) == rows


def test_a_store_holds_them(example_store):
    found = example_store.query(f"SELECT ?s ?p ?o {{ GRAPH <{ALIGNMENTS_GRAPH}> {{ ?s ?p ?o }} }}")
    assert sorted(found.rows) == sorted(triple for name in TABLES for triple in triples_of(name))


def test_mappings_by_term_tell_first_hand_from_second():
    assert {(one.curie, one.match, one.second_hand) for one in mappings()["KidTeen"]} == {
        ("l4_de:Child", "broad", False),
        ("nus:Child", "close", True),
    }


def test_the_docs_table_is_current():
    written = (REPOSITORY / "docs" / "alignment-tables.md").read_text("utf-8")
    assert written == page() + "\n", "run the command at the top of the page"


def test_no_target_has_a_counterpart_for_yielding_or_influence():
    gaps = re.findall(r"### No counterpart in .*?(?=\n## |\Z)", page(), re.S)
    assert len(gaps) == len(TABLES)
    for table in gaps:
        without = " ".join(re.findall(r"^\|[^|]*\|([^|]*)\|", table, re.M))
        assert all(f"`{name}`" in without for name in ("Yield", "ManeuverAbort", "Influence"))
        assert "`Car`" not in table


def test_the_example_graphs_invent_no_iri():
    real = graph_of(*files_in("auto/v1"), *files_in("openlabel"))
    examples = REPOSITORY / "examples" / "integration"
    for quad in graph_of(examples / "invented-auto.ttl", examples / "invented-catalogues.ttl"):
        for term in quad.triple:
            if term.value.startswith(("http://purl.org/auto/", "https://openlabel.asam.net/")):
                assert values(real, term.value, f"{RDF}type"), term
        if quad.predicate.value == f"{RDFS}subClassOf":
            assert real.query(f"ASK {{ {quad.subject} {quad.predicate}+ {quad.object} }}")
