import gzip
import os
import subprocess
from collections import Counter
from contextlib import suppress

import pytest

from cascade_rdf import Store, export, generate, questions
from cascade_rdf.names import CASCADE, clip_iri
from cascade_rdf.replication import Credentials, ServerError, publish
from tests.scaling.servers import virtuoso
from tests.service.server import stock_oxigraph
from tests.support import EXAMPLE_CLIPS, example_documents, run

LOGIN = {"CASCADE_RDF_PUBLISH_USER": "dba", "CASCADE_RDF_PUBLISH_PASSWORD": "dba"}
DBA = Credentials("dba", "dba")
SIZES = "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g"


def cell(text):
    """Servers spell numbers and truth values their own ways."""
    with suppress(ValueError, TypeError):
        return round(float({"true": 1, "false": 0}.get(text, text)), 6)
    return text


def there(server, query):
    accept = {"Accept": "application/sparql-results+json"}
    response = server.http.post(server.query_path, data={"query": query}, headers=accept)
    assert response.status_code == 200, response.text
    answer = response.json()
    return Counter(
        tuple(cell(row.get(name, {}).get("value")) for name in answer["head"]["vars"])
        for row in answer["results"]["bindings"]
    )


def here(store, query):
    return Counter(tuple(map(cell, row)) for row in store.query(query).rows)


def under(prefix, sizes):
    return {graph: size for graph, size in sizes if graph.startswith(prefix)}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("published") / "store", create=True) as store:
        store.load(EXAMPLE_CLIPS, *generate(15, seed=5), *generate(10, seed=6, stage=2), jobs=1)
        yield store


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def server(request, store, tmp_path_factory):
    """A real server, to which `store` has been published by the command."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "oxigraph":
        started = stock_oxigraph(folder, "--union-default-graph", verb="serve")
        store_path, query_path = "/store", "/query"
    else:
        started, store_path, query_path = virtuoso(folder), "/sparql-graph-crud-auth", "/sparql"
    with started as server:
        server.name, server.folder = request.param, folder
        server.graph_store, server.query_path = server.url + store_path, query_path
        run(
            "publish",
            "--store",
            store.directory,
            "--to",
            server.graph_store,
            env=os.environ | LOGIN,
        )
        yield server


def test_every_graph_arrives_whole_and_is_not_sent_again(server, store):
    sizes = under("https://w3id.org/", here(store, SIZES))
    assert len(sizes) == 2 * len(store.clip_ids()) + 2
    assert under("https://w3id.org/", there(server, SIZES)) == sizes
    again = publish(store, server.graph_store, credentials=DBA)
    assert (again.sent, again.deleted, again.unchanged) == (0, 0, len(sizes))


def test_every_example_question_has_the_same_answer(server, store):
    def agrees(question):
        return there(server, question.text) == here(store, question.text)

    assert [question.name for question in questions() if not agrees(question)] == []


@pytest.mark.parametrize(
    "pattern",
    [
        "?a a cascade:Action ; cascade:inClip ?c . ?b a cascade:LightState ; cascade:inClip ?c",
        "?a cascade:causedBy ?b",
    ],
)
def test_the_forms_that_the_docs_give_in_place_of_paths_agree(server, store, pattern):
    query = f"PREFIX cascade: <{CASCADE}> SELECT ?a ?b {{ {pattern} }}"
    assert there(server, query) == here(store, query) != Counter()


def test_a_second_store_follows_its_changes_and_spares_the_first(server, tmp_path):
    base, clip_id, text = "https://lab.example/", "a b/é%41+#&", 'Ünï "q" \\ \n 🚗'
    first, second, *_ = example_documents().values()
    first["video"]["clip_id"] = clip_id
    before = under("https://w3id.org/", there(server, SIZES))
    with Store(tmp_path / "lab", create=True, base=base) as lab:
        lab.load(first, second)
        report = publish(lab, server.graph_store, credentials=DBA)
        assert (report.sent, len(report.problems)) == (4, 2)  # the ontology and the alignments

        first["annotation"]["brief_description"] = text
        lab.load(first)
        lab.remove(second["video"]["clip_id"])
        report = publish(lab, server.graph_store, credentials=DBA)
        assert (report.sent, report.deleted, report.unchanged) == (1, 2, 1)
        assert under(base, there(server, SIZES)) == under(base, here(lab, SIZES))
        clip = clip_iri(clip_id, base)
        assert (text,) in there(server, f"SELECT ?o {{ GRAPH <{clip}> {{ <{clip}> ?p ?o }} }}")

        lab.remove(clip_id)
        publish(lab, server.graph_store, credentials=DBA)
    assert under(base, there(server, SIZES)) == {}
    assert under("https://w3id.org/", there(server, SIZES)) == before


def test_the_query_endpoint_is_refused_before_anything_is_sent(server, store):
    with pytest.raises(ServerError, match="Graph Store address"):
        publish(store, server.url + server.query_path, credentials=DBA, retries=0)


@pytest.mark.parametrize("server", ["virtuoso"], indirect=True)
def test_a_wrong_password_is_named_and_not_shown(server, store):
    wrong = os.environ | LOGIN | {"CASCADE_RDF_PUBLISH_PASSWORD": "hunter2"}
    done = run(
        "publish", "--store", store.directory, "--to", server.graph_store, env=wrong, status=2
    )
    assert "401" in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize("server", ["virtuoso"], indirect=True)
def test_a_graph_that_the_server_cannot_parse_stops_no_clip(server, tmp_path):
    base, kind = "https://maps.example/", "http://www.opengis.net/ont/geosparql#wktLiteral"
    (tmp_path / "map.nt").write_text(f'<urn:a> <urn:b> "POLYGON Q"^^<{kind}> .')
    with Store(tmp_path / "maps", create=True, base=base) as maps:
        maps.load(*generate(1, seed=8))
        maps.attach(tmp_path / "map.nt", "urn:map")
        report = publish(maps, server.graph_store, credentials=DBA, retries=0)
        assert report.sent == len(under(base, there(server, SIZES))) == 2
        assert "<urn:map>" in str(report.problems[-1])
        maps.remove(*maps.clip_ids())
        publish(maps, server.graph_store, credentials=DBA, retries=0)


def test_a_bulk_load_is_taken_over_without_sending_it_again(server, tmp_path):
    base, folder = "https://bulk.example/", server.folder / "bulk"
    with Store(tmp_path / "bulk", create=True, base=base) as bulk:
        bulk.load(*generate(3, seed=7))
        export(bulk, "nquads", folder, derived=True, clips_per_file=2)
        if server.name == "virtuoso":
            load = "exec=ld_dir('./bulk', 'clips-*.nq.gz', 'urn:unused'); rdf_loader_run();"
            subprocess.run(
                ["isql-vt", server.sql_address, "dba", "dba", load], check=True, timeout=120
            )
        else:
            for path in folder.glob("clips-*"):
                quads, kind = gzip.decompress(path.read_bytes()), "application/n-quads"
                server.http.post("/store", content=quads, headers={"Content-Type": kind})
        assert under(base, there(server, SIZES)) == under(base, here(bulk, SIZES))
        report = publish(bulk, server.graph_store, credentials=DBA, take_over=True)
        assert report.sent <= 1  # the ontology, whose blank nodes have other labels
        assert report.unchanged >= 7
        bulk.remove(*bulk.clip_ids())
        assert publish(bulk, server.graph_store, credentials=DBA).deleted == 6
