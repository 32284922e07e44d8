"""Real SPARQL clients, and federation with a second real endpoint."""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter

import pyoxigraph as ox
import pytest
import rdflib
import SPARQLWrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from cascade_rdf import names
from tests.service.server import OXIGRAPH, serving, stock_oxigraph
from tests.support import REPOSITORY, example_documents, need, run, shared

DOCUMENTS = example_documents()
CLIP_ID = rdflib.URIRef(names.CASCADE + "clipId")
EXAMPLE = REPOSITORY / "examples" / "federation"
PROLOGUE = f"""
    PREFIX cascade: <{names.CASCADE}> PREFIX rdfs: <{names.RDFS}> PREFIX time: <{names.TIME}>
    PREFIX l4: <http://purl.org/auto/l4_de#> PREFIX model: <http://purl.org/auto/traffic_model#>
"""


def agent_types(document):
    return [agent["type"] for agent in document["annotation"].get("agents") or []]


def clips_with(word):
    return sum(any(word in kind for kind in agent_types(d)) for d in DOCUMENTS.values())


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_sparqlwrapper(example_server, method):
    client = SPARQLWrapper.SPARQLWrapper(example_server.endpoint)
    client.setMethod(method)
    client.setQuery("CONSTRUCT WHERE { ?clip cascade:clipId ?id }")
    assert set(map(str, client.queryAndConvert().objects())) == set(DOCUMENTS)
    client.setQuery("SELECT ?id { ?clip cascade:clipId ?id }")
    assert len(client.queryAndConvert().getElementsByTagName("result")) == len(DOCUMENTS)
    client.setReturnFormat(SPARQLWrapper.JSON)
    client.setRequestMethod(SPARQLWrapper.POSTDIRECTLY)
    rows = client.queryAndConvert()["results"]["bindings"]
    assert {row["id"]["value"] for row in rows} == set(DOCUMENTS)


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflib_sparqlstore(example_server, method):
    store = SPARQLStore(example_server.endpoint, method=method)
    everything = rdflib.Graph(store, rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    assert set(map(str, everything.objects(None, CLIP_ID))) == set(DOCUMENTS)
    clip_id = min(DOCUMENTS)
    one_clip = rdflib.Graph(store, names.clip_iri(clip_id))
    assert [str(row[0]) for row in one_clip.query("SELECT ?id { ?c cascade:clipId ?id }")] == [
        clip_id
    ]


@pytest.fixture(scope="module")
def auto(tmp_path_factory):
    """The stock Oxigraph server, on the A.U.T.O. scenario."""
    database = tmp_path_factory.mktemp("auto")
    scenario = shared("ontologies/auto/data/fuc_2_3_inferences.owl")
    ox.Store(database).bulk_load(path=scenario, format=ox.RdfFormat.RDF_XML)
    with stock_oxigraph(database) as server:
        yield server


@pytest.fixture(scope="module")
def federating(example_store, auto):
    with serving("--store", example_store.directory, "--peer", f"{auto.url}/query") as server:
        yield server


PAIRS = "VALUES (?ours ?theirs) { (cascade:Bicycle l4:Bicyclist) (cascade:Car l4:Passenger_Car) }"
OURS = """SELECT ?ours (COUNT(DISTINCT ?clip) AS ?clips) { ?agent a ?ours ; cascade:inClip ?clip }
          GROUP BY ?ours"""
THEIRS = """SELECT ?theirs (COUNT(DISTINCT ?user) AS ?users) {
              VALUES ?theirs { l4:Bicyclist l4:Passenger_Car } ?user a/rdfs:subClassOf* ?theirs .
              MINUS { ?user a l4:Parking_Vehicle } } GROUP BY ?theirs"""
# The scenario has three scenes, each with one moving car and one cyclist.
JOINED = [
    {"clips": str(clips_with("Bicycle")), "users": "3"},
    {"clips": str(clips_with("oxd:Car")), "users": "3"},
]


def join(local, endpoint, remote):
    body = f"{PAIRS} {{ {local} }} SERVICE <{endpoint}> {{ {remote} }}"
    return f"{PROLOGUE} SELECT ?clips ?users {{ {body} }} ORDER BY ?ours"


def test_we_call_the_partner(federating, auto, example_store):
    query = join(OURS, f"{auto.url}/query", THEIRS)
    assert federating.select(query) == JOINED
    flags = "--store", example_store.directory, "--format", "csv", "--peer", f"{auto.url}/query"
    assert list(csv.DictReader(run("query", query, *flags).stdout.splitlines())) == JOINED
    assert "BasicFederatedQuery" in federating.http.get("/sparql").text


def test_the_partner_calls_us(federating, auto):
    query = join(THEIRS, federating.endpoint, OURS)
    rows = csv.DictReader(
        auto.http.get(
            "/query", params={"query": query}, headers={"Accept": "text/csv"}
        ).iter_lines()
    )
    assert list(rows) == JOINED


@pytest.mark.parametrize("tail", ["", "OFFSET 0"], ids=["streamed", "fetched first"])
def test_a_peers_blank_nodes_stay_blank_and_join_with_themselves(federating, auto, tail):
    pattern = "?class rdfs:subClassOf ?parent . ?parent ?p ?o FILTER isBlank(?parent)"
    direct = f"{PROLOGUE} SELECT ?parent {{ {pattern} }}"
    expected = auto.http.get("/query", params={"query": direct}, headers={"Accept": "text/csv"})
    rows = federating.select(
        f"""{PROLOGUE} SELECT (COUNT(*) AS ?n) {{ SERVICE <{auto.url}/query> {{ {pattern} }}
            FILTER isBlank(?parent) }} GROUP BY ?parent {tail}"""
    )
    sizes = Counter(expected.text.split()[1:]).values()
    assert rows and sorted(int(row["n"]) for row in rows) == sorted(sizes)


def test_comunica_joins_two_endpoints(federating, auto):
    comunica = need(shutil.which("comunica-sparql"), "comunica-sparql (@comunica/query-sparql 4.5)")
    query = f"""{PROLOGUE} SELECT ?ours ?agent ?user {{
        VALUES (?ours ?theirs) {{ (cascade:Bicycle l4:Bicyclist) }}
        ?agent a ?ours ; cascade:inClip ?clip . ?user a ?theirs }}"""
    sources = federating.endpoint, f"sparql@{auto.url}/query"  # ours is told by its description
    done = subprocess.run([comunica, *sources, "-q", query], capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr
    bicycles = sum("Bicycle" in kind for d in DOCUMENTS.values() for kind in agent_types(d))
    assert len(json.loads(done.stdout)) == bicycles * 3 > 0


def test_the_example_joins_in_both_directions():
    done = subprocess.run(
        [sys.executable, EXAMPLE / "run.py"], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    table = (
        f"test,clips\nDeer at dusk,{clips_with('Animal')}\n"
        f"Motorcycle at a junction,{clips_with('Motorcycle')}\n"
        f"Overtaking a cyclist,{clips_with('Bicycle')}\n"
        f"Pedestrian steps out,{clips_with('Pedestrian')}\n"
    )
    assert done.stdout == f"from-cascade.rq\n{table}\nfrom-partner.rq\n{table}\n"


def test_the_documented_curl_commands(example_server):
    need(shutil.which("curl"), "curl")
    commands = re.findall(r"(?m)^\$ (curl .*)", (REPOSITORY / "docs" / "endpoint.md").read_text())
    expected = [min(DOCUMENTS), '"van-at-stop-sign"', '"@id"']
    for command, text in zip(commands, expected, strict=True):
        arguments = shlex.split(command.replace("http://127.0.0.1:8000", example_server.url))
        assert text in subprocess.check_output([*arguments, "-sf", "--noproxy", "*"], text=True)


def test_the_documented_comunica_command(example_server):
    need(shutil.which("comunica-sparql"), "comunica-sparql (@comunica/query-sparql 4.5)")
    [command] = re.findall(
        r"(?m)^\$ (comunica.*)", (REPOSITORY / "docs" / "endpoint.md").read_text()
    )
    arguments = shlex.split(command.replace("http://127.0.0.1:8000", example_server.url))
    rows = json.loads(subprocess.check_output(arguments, timeout=300))
    assert sorted(row["id"].strip('"') for row in rows) == sorted(DOCUMENTS)


def test_an_export_answers_in_another_triple_store_as_it_does_here(example_store, tmp_path):
    dump, database = tmp_path / "cascade.nq", tmp_path / "database"
    run("export", "--store", example_store.directory, "--to", "nquads", "--derived", "-o", dump)
    subprocess.run([OXIGRAPH, "load", "--location", database, "--file", dump], check=True)
    query = f"{PROLOGUE} SELECT * {{ ?a a cascade:Action ; cascade:causedBy ?b }} ORDER BY ?a ?b"
    with stock_oxigraph(database, "--union-default-graph") as theirs:
        rows = theirs.select(query)
    assert rows and rows == list(example_store.query(query))
