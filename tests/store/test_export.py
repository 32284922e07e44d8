import json

import pyoxigraph as ox
import pytest

import cascade_rdf
from cascade_rdf import DataError, Store, UsageError
from tests.annotation.documents import document
from tests.store.test_load import everything
from tests.support import EXAMPLE_CLIPS, run

DATA = "https://w3id.org/cascade-rdf/data/"
RDF_XML = """<?xml version="1.0"?><!DOCTYPE rdf:RDF [ {} ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:p="https://example.org/">
<p:Road rdf:about="&p;a"><p:next><p:Road/></p:next></p:Road></rdf:RDF>"""


@pytest.mark.parametrize(("syntax", "name"), [("nquads", "all.nq.gz"), ("jsonld", "all.jsonld")])
def test_an_export_loads_again_as_the_same_store(example_store, tmp_path, syntax, name):
    run("export", "--store", example_store.directory, "--to", syntax, "-o", tmp_path / name)
    with Store(tmp_path / "again", create=True) as again:
        report = again.load(tmp_path / name)
        assert (report.problems, report.clips_with_violations) == ([], 0)
        assert everything(again) == everything(example_store)


def test_json_is_the_original_documents(example_store, tmp_path):
    cascade_rdf.export(example_store, "json", tmp_path / "out")
    originals = {path.name: path.read_bytes() for path in EXAMPLE_CLIPS.glob("*.json")}
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == originals


def test_editors_exports_keep_their_clip_ids_in_a_stream(tmp_path):
    with Store(tmp_path / "s", create=True) as store:
        for clip_id in "ab":
            store.load(document()["annotation"], clip_id=clip_id)
    lines = run("export", "--store", tmp_path / "s", "--to", "json").stdout.splitlines()
    assert [json.loads(line)["video"]["clip_id"] for line in lines] == ["a", "b"]


def test_derived_is_all_in_the_index_and_its_graphs_share_no_triple(example_store, tmp_path):
    cascade_rdf.export(example_store, "trig", tmp_path / "all.trig", derived=True)
    quads = list(ox.parse(path=tmp_path / "all.trig"))
    assert {str(quad) for quad in quads if "_:" not in str(quad)} == everything(example_store)
    assert len({quad.triple for quad in quads}) == len(quads)


def test_a_list_of_clips_as_a_spreadsheet_saves_it(example_store, tmp_path):
    listing = tmp_path / "clips.csv"
    listing.write_text(f"clip,why\r\ntwo-head-light,x\r\n\r\n{DATA}van-at-stop-sign\r\n", "utf-16")
    export = ["export", "--store", example_store.directory, "--to", "nquads", "--clips", listing]
    graphs = {line.split()[-2] for line in run(*export, "--derived").stdout.splitlines()}
    assert {graph for graph in graphs if DATA in graph} == {
        f"<{DATA}{clip}{graph}>"
        for clip in ("two-head-light", "van-at-stop-sign")
        for graph in ("", "/graph/derived")
    }
    listing.write_text("van\n")
    assert "not in the store: van" in run(*export, status=2).stderr


def test_a_graph_is_attached_replaced_and_removed(tmp_path):
    roads, graph = tmp_path / "roads.owl", "https://example.org/roads"
    roads.write_text(RDF_XML.format('<!ENTITY p "https://example.org/">'))
    count = f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}"
    run("load", roads, "--graph", graph, "--store", tmp_path / "s")
    with Store(tmp_path / "s") as store:
        assert store.query(count).rows == [(3,)]
        store.attach(roads, graph)
        assert store.query(count).rows == [(3,)]
        for own in (f"{DATA}c1", "https://w3id.org/cascade-rdf/ontology", "no IRI"):
            with pytest.raises(UsageError):
                store.attach(roads, own)
        roads.write_text(RDF_XML.format('<!ENTITY q "x"><!ENTITY p "&q;&q;&q;">'))
        with pytest.raises(DataError, match="XML entity"):
            store.attach(roads, graph)
        run("remove", "--graph", graph, "--store", tmp_path / "s")
        assert store.query(count).rows == [(0,)]
