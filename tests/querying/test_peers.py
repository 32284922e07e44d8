"""SERVICE, against mock endpoints that the tests start on loopback."""

from contextlib import closing, suppress

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cascade_rdf.errors import CascadeError, UsageError
from cascade_rdf.limits import Limits
from cascade_rdf.querying.engine import Engine
from cascade_rdf.querying.errors import PeerError, QueryError, RefusedError, TimeLimitError
from cascade_rdf.querying.guards import refuse_service
from tests.querying.support import SECRET, mock_peer


@pytest.fixture(scope="module")
def listed():
    with mock_peer() as peer:
        yield peer


@pytest.fixture(scope="module")
def unlisted():
    with mock_peer() as peer:
        yield peer


def filled(template, listed, unlisted):
    return template.replace("LISTED", f"{listed.url}/sparql").replace("OTHER", unlisted.url)


SPELLINGS = [
    "ASK { SERVICE <OTHER/> { ?x ?y ?z } }",
    "ASK { sErViCe <OTHER/> { ?x ?y ?z } }",
    "ASK { SERVICESILENT<OTHER/>{ ?x ?y ?z } }",
    "ASK { SERVICE # <LISTED>\n <OTHER/> { ?x ?y ?z } }",
    "ASK { OPTIONAL { ?s ?p 1SERVICE<OTHER/>{ ?x ?y ?z } } SERVICE<OTHER/>{} }",
    "PREFIX m: <OTHER/> ASK { SERVICEm:x{ ?x ?y ?z } }",
    "BASE <OTHER/> ASK { SERVICE <x> { ?x ?y ?z } }",
    r"ASK { SERVICE <OTHER/\u0078> { ?x ?y ?z } }",
    "ASK { FILTER EXISTS { SERVICE <OTHER/> { ?x ?y ?z } } }",
    "ASK { BIND(<OTHER/> AS ?e) LATERAL { SERVICE ?e { ?x ?y ?z } } }",
    "ASK { { SERVICE <OTHER/> { ?x ?y ?z } } { SERVICE <LISTED> { ?x ?y ?z } } }",
    "ASK { OPTIONAL { #SERVICE\n<LISTED> ?p ?o } SERVICE <OTHER/> { ?x ?y ?z }\n}",
    "ASK { FILTER(1<2&&'>'!='') SERVICE <OTHER/> { ?x ?y ?z } FILTER(''='') }",
]


@pytest.mark.parametrize("template", SPELLINGS)
def test_no_spelling_reaches_an_unlisted_endpoint(ask, listed, unlisted, template):
    query, peers = filled(template, listed, unlisted), [f"{listed.url}/sparql"]
    before = unlisted.connections, listed.connections
    with pytest.raises(RefusedError):
        ask(query, peers)
    with pytest.raises(RefusedError):
        refuse_service(query, peers)
    assert (unlisted.connections, listed.connections) == before
    ox.Store().query(query)  # unguarded, it does call
    assert unlisted.connections > before[0]


@pytest.mark.parametrize(
    "template",
    [
        r"ASK { \u0053ERVICE <OTHER/> { ?x ?y ?z } }",
        "PREFIX m: <OTHER/> PREFIX SERVICEm: <urn:x:> ASK { SERVICEm:x { ?x ?y ?z } }",
        "ASK { SERVICE <LISTED> { SERVICE <OTHER/> { ?x ?y ?z } } }",
        "ASK { #SERVICE\n<LISTED> ?p ?o . SERVICE <OTHER/> { ?x ?y ?z }\n}",
        "ASK { SERVICE <LISTED/> { ?x ?y ?z } }",
        "ASK { SERVICE <LISTED?a=b> { ?x ?y ?z } }",
    ],
)
def test_near_misses_call_nobody(ask, listed, unlisted, template):
    before = unlisted.connections, listed.connections
    with pytest.raises(QueryError):
        ask(filled(template, listed, unlisted), [f"{listed.url}/sparql"])
    assert (unlisted.connections, listed.connections) == before


PIECES = [
    *["SERVICE <LISTED> {?x ?y ?z}", "SERVICE <OTHER/> {?x ?y ?z}", "serviceSILENTm:x{}"] * 2,
    *["#", "#SERVICE", "\n", "\r", " ", "<LISTED> ?p ?o .", "FILTER(1/2<3)", "FILTER(''='", "')"],
    *["MINUS{}", "FILTER(''!='''", "''')"],
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6))
def test_generated_queries_never_reach_an_unlisted_endpoint(ask, listed, unlisted, pieces):
    before = unlisted.connections
    query = filled(f"PREFIX m: <OTHER/> SELECT * {{ {''.join(pieces)}\n}}", listed, unlisted)
    with suppress(CascadeError):
        ask(query, [f"{listed.url}/sparql"])
    assert unlisted.connections == before


def test_there_are_no_peers_by_default(ask, listed):
    with pytest.raises(RefusedError, match="--peer"):
        ask(f"ASK {{ SERVICE <{listed.url}/sparql> {{}} }}")


def test_the_word_service_is_harmless(ask):
    query = """PREFIX service: <urn:service:> # SERVICE <urn:x> {}
        SELECT ?service ?Service {
            BIND("SERVICE <urn:x> {}"@service AS ?service) BIND(service:Service AS ?Service)
            OPTIONAL { _:service :service <urn:self-service> } }"""
    assert ask(query).rows == [("SERVICE <urn:x> {}", "urn:service:Service")]


@pytest.mark.parametrize(
    "clause", ["SERVICE <LISTED>", "service silent<LISTED>", "SERVICE p:", "SERVICE # why\n p:"]
)
@pytest.mark.parametrize("tail", ["", "OFFSET 0"])
def test_a_listed_peer_is_called(ask, listed, unlisted, clause, tail):
    template = f"""PREFIX p: <LISTED> SELECT ?x ?zero {{
        {clause} {{ ?x ?y ?z FILTER(?z / 2.5 < 1) }} BIND(0 / 2.5 AS ?zero) }} {tail}"""
    result = ask(filled(template, listed, unlisted), [f"{listed.url}/sparql"])
    assert result.rows == [("remote", 0)]
    assert "?z / " in listed.queries[-1]  # the peer would not know this project's function


@pytest.mark.parametrize("path", ["failing", "html", "garbled", "cut", "moved"])
@pytest.mark.parametrize(
    "shape",
    [
        "SELECT * { %s }",
        "SELECT (COUNT(*) AS ?n) { OPTIONAL { %s } }",
        "SELECT * { %s } ORDER BY ?x LIMIT 1",
        "SELECT * { %s } OFFSET 5",
        "ASK { FILTER NOT EXISTS { %s } }",
        "SELECT * { BIND(1 AS ?x) MINUS { %s } }",
    ],
)
def test_a_failing_peer_is_named_and_not_echoed(ask, listed, path, shape):
    peer = f"{listed.url}/{path}"
    with pytest.raises(PeerError, match=f"<{peer}>") as failure:
        ask(shape % f"SERVICE <{peer}> {{ ?x ?y ?z }}", [peer])
    assert SECRET not in str(failure.value)


def test_of_two_peers_the_one_that_failed_is_named(ask, listed):
    peers = [f"{listed.url}/sparql", f"{listed.url}/cut"]
    clauses = " ".join(f"SERVICE <{peer}> {{ ?x ?y ?z }}" for peer in peers)
    with pytest.raises(PeerError, match=f"^the peer <{peers[1]}> gave"):
        ask(f"SELECT * {{ {clauses} }}", peers)


def test_silent_hides_a_failure(ask, listed):
    peer = f"{listed.url}/failing"
    assert ask(f"SELECT ?x {{ SERVICE SILENT <{peer}> {{}} }} OFFSET 0", [peer]).rows == [(None,)]


def test_a_slow_peer_is_named(small_store, listed):
    peer = f"{listed.url}/slow"
    with (
        closing(Engine(small_store, Limits(query_timeout_s=0.5), [peer])) as engine,
        pytest.raises(TimeLimitError, match=f"--query-timeout.*<{peer}>"),
    ):
        engine.query(f"ASK {{ SERVICE <{peer}> {{ ?x ?y ?z }} }}")


@pytest.mark.parametrize("peer", ["example.invalid/sparql", "urn:x", "http://a b/"])
def test_a_peer_must_be_a_url(small_store, peer):
    with pytest.raises(UsageError, match="full http"):
        Engine(small_store, peers=[peer])
