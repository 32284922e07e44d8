"""Queries through the Python API."""

import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest
import rdflib

from cascade_rdf.checkpoints import Checkpoints
from cascade_rdf.querying.engine import Engine
from cascade_rdf.querying.errors import QueryError, RefusedError
from tests.querying.support import publish
from tests.service.server import eventually


def test_rows_are_python_values(ask):
    row = """(:a 1 2.5 1e3 true "a\\tb\\n<c>"@en "" "x"^^xsd:integer UNDEF
              "2026-01-02T03:04:05Z"^^xsd:dateTime)"""
    names = " ".join(f"?v{n}" for n in range(10))
    [values] = ask(f"SELECT {names} {{ VALUES ({names}) {{ {row} }} }}").rows
    moment = datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)
    expected = ("urn:x:a", 1, 2.5, 1000.0, True, "a\tb\n<c>", "", "x", None, moment)
    assert [(type(value), value) for value in values] == [(type(e), e) for e in expected]


def test_a_result_goes_into_pandas(ask):
    result = ask("SELECT ?s ?start ?to { ?s :start ?start OPTIONAL { ?s :next ?to } } ORDER BY ?s")
    assert next(iter(result)) == {"s": "urn:x:a", "start": 0, "to": "urn:x:b"}
    frame = result.to_pandas()
    assert list(frame.columns) == ["s", "start", "to"]
    assert frame["start"].sum() == pytest.approx(20.8)
    assert list(frame["to"].isna()) == [False, False, True]


def test_an_empty_result_keeps_its_columns(ask):
    result = ask("SELECT ?s { ?s :none ?o }")
    assert (bool(result), len(result), list(result.to_pandas().columns)) == (False, 0, ["s"])


def test_ask_and_construct(ask):
    assert ask("ASK { :a :next :b }")
    assert not ask("ASK { :b :next :a }")
    graph = ask("CONSTRUCT { ?o :after ?s } { ?s :next ?o }").to_rdflib()
    assert graph.value(rdflib.URIRef("urn:x:b"), rdflib.URIRef("urn:x:after")).endswith(":a")
    assert len(graph) == 2


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("SELECT * { ?s :start ?t }", 3),
        ("SELECT * FROM :two { ?s :start ?t }", 2),
        ("SELECT*from<urn:x:one>{ ?s :start ?t }", 1),
        ("SELECT * FROM:one { ?s :start ?t }", 1),
        ("SELECT * FROM NAMED :one { ?s :start ?t }", 0),
        ("SELECT * FROMNAMED :one { GRAPH ?g { ?s :start ?t } }", 1),
        ("SELECT ?from # FROM :one\n { ?from :start ?t FILTER(STR(?t) != 'FROM <x>') }", 3),
    ],
)
def test_the_default_graph_is_the_union_unless_from_says_otherwise(ask, query, count):
    assert len(ask(query)) == count


@pytest.mark.parametrize(
    ("query", "nearest"),
    [
        ("ASK { ?s a cascade:Pedestrain }", "Pedestrian"),
        ("ASK { ?s a cascade:PEDESTRIAN. }", "Pedestrian"),
        ("ASK { ?s cascade:becauseOf/cascade:start ?t }", "startSeconds"),
        ("ASK { ?s <https://w3id.org/cascade-rdf/ontology#because_of> ?t }", "becauseOf"),
        ("PREFIX c: <https://w3id.org/cascade-rdf/ontology#> ASK { ?s c:because ?t }", "becauseOf"),
    ],
)
def test_an_unknown_term_is_reported_with_the_nearest(ask, query, nearest):
    with pytest.raises(QueryError, match=f"not a term.*nearest is cascade:{nearest}$"):
        ask(query)


@pytest.mark.parametrize(
    "query",
    [
        "ASK { ?s cascade:addedByARule true }",
        "ASK { ?s a owl:Class FILTER(STRSTARTS(STR(?s), STR(cascade:))) } # cascade:Nothing",
        "ASK { FILTER(STRLEN('cascade:Nothing') > 0) }",
        "PREFIX cascade: <urn:x:> ASK { ?s cascade:next ?o }",
    ],
)
def test_what_only_looks_like_an_unknown_term(ask, query):
    assert ask(query)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("ASK {\n  ?s foaf:name ?o }", "line 2, column 6: the prefix foaf: is not declared"),
        ("ASK {\n  ?service services:name ?o }", "line 2, column 12: the prefix services: is not"),
        ("ASK {\n FILTER(1/2 = “a”) }", "line 2, column 15: a typographic quote"),
        ("ASK { FILTER(1/2) FILTER(2*3)\n?s ?p\n}", "line 3, column 2"),
        ("SELECT ?s { ?s ?p ?o } GROUP BY ?p", "a variable that is unbound"),
        ("SELECT (:f(1) AS ?x) {}", "<urn:x:f> is not supported"),
        ("ASK { FILTER('\ud800') }", "not valid Unicode"),
    ],
)
def test_a_malformed_query_is_told_where_and_why(ask, query, message):
    with pytest.raises(QueryError, match=message):
        ask(query)


@pytest.mark.parametrize("update", ["DROP ALL", "insert data { :a :b :c }"])
def test_updates_are_refused(ask, update):
    with pytest.raises(RefusedError, match="read-only"):
        ask(update)


def test_workers_move_to_a_new_checkpoint_and_let_go_of_the_old(tmp_path):
    publish(tmp_path, "<urn:g> { <urn:s> <urn:p> 1 }")
    with closing(Engine(tmp_path)) as engine:
        assert engine.query("SELECT ?o { ?s ?p ?o }").rows == [(1,)]
        publish(tmp_path, "<urn:g> { <urn:s> <urn:p> 2 }")
        assert engine.query("SELECT ?o { ?s ?p ?o }").rows == [(2,)]
        (checkpoints := Checkpoints(tmp_path)).sweep()
        assert sum(path.is_dir() for path in checkpoints.folder.iterdir()) == 1


def test_an_idle_worker_lets_go_of_a_superseded_checkpoint(tmp_path):
    checkpoints = Checkpoints(publish(tmp_path, "<urn:g> { <urn:s> <urn:p> 1 }"))
    old = checkpoints.folder / checkpoints.current()
    with closing(Engine(tmp_path)) as engine:
        assert engine.query("ASK { ?s ?p 1 }")
        publish(tmp_path, "<urn:g> { <urn:s> <urn:p> 2 }")
        eventually(lambda: checkpoints.sweep() or not old.exists())
        assert engine.query("SELECT ?o { ?s ?p ?o }").rows == [(2,)]


def test_a_script_needs_no_main_guard_and_no_close(small_store, tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from cascade_rdf.querying.engine import Engine\n"
        f"print('start', len(Engine({str(small_store)!r}).query('SELECT * {{ ?s a ?c }}')))"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("start 3\n", "")
