"""`/sparql` and the other routes that read, on a real server with the example clips."""

import io
import json
import socket
import xml.etree.ElementTree as ET
from http.client import HTTPResponse
from urllib.parse import urlencode

import pytest
import rdflib
from rdflib import RDF, RDFS, Literal, Namespace, URIRef
from rdflib.query import Result

from cascade_rdf import names
from tests.support import example_documents

CASCADE = Namespace(names.CASCADE)
DCAT, DCTERMS, VOID = (Namespace(names.PREFIXES[name]) for name in ("dcat", "dcterms", "void"))
SD = Namespace("http://www.w3.org/ns/sparql-service-description#")
CLIP_IDS = sorted(example_documents())
CLIP = names.clip_iri(CLIP_IDS[0])
IDS = "SELECT ?id { ?clip a cascade:Clip ; cascade:clipId ?id } ORDER BY ?id"
GRAPH = "CONSTRUCT WHERE { ?clip cascade:clipId ?id }"
DIRECT = {"Content-Type": "application/sparql-query"}
JSON = "application/sparql-results+json"


@pytest.fixture
def http(example_server):
    return example_server.http


def media_type(response):
    return response.headers["content-type"].partition(";")[0]


def graph_of(response, syntax="turtle"):
    assert response.status_code == 200, response.text
    return rdflib.Graph().parse(data=response.text, format=syntax)


def ids_in(graph):
    return sorted(map(str, graph.objects(None, CASCADE.clipId)))


def test_get_and_both_kinds_of_post(http):
    query = f"{IDS} # naïve + 100% & more"
    extras = {"format": "json", "output": "json", "results": "json", "default-graph-uri": ""}
    for response in [
        http.get("/sparql", params={"query": query, **extras}),
        http.post("/sparql", data={"query": query, **extras}),
        http.post("/sparql", content=query, headers=DIRECT),
        http.post(
            "/sparql",
            content="\ufeff" + query,
            headers={"Content-Type": 'Application/SPARQL-Query; charset="UTF-8"'},
        ),
    ]:
        assert [row["id"]["value"] for row in response.json()["results"]["bindings"]] == CLIP_IDS


@pytest.mark.parametrize(
    ("accept", "syntax"),
    [
        (JSON, "json"),
        ("application/json", "json"),
        ("application/sparql-results+xml", "xml"),
        ("text/csv", "csv"),
        ("text/tab-separated-values", "tsv"),
    ],
)
def test_result_formats(example_server, accept, syntax):
    response = example_server.sparql(IDS, accept)
    assert media_type(response) == accept
    rows = Result.parse(io.BytesIO(response.content), format=syntax)
    assert [str(row[0]) for row in rows] == CLIP_IDS


@pytest.mark.parametrize(
    ("accept", "syntax"),
    [
        ("text/turtle", "turtle"),
        ("application/n-triples", "nt"),
        ("application/ld+json", "json-ld"),
        ("application/rdf+xml", "xml"),
        ("application/n-quads", "nt"),
        ("application/trig", "turtle"),
        ("text/n3", "turtle"),
    ],
)
def test_rdf_formats(example_server, accept, syntax):
    response = example_server.sparql(GRAPH, accept)
    assert media_type(response) == accept
    assert ids_in(graph_of(response, syntax)) == CLIP_IDS


@pytest.mark.parametrize(
    ("accept", "for_rows", "for_graphs"),
    [
        ("", JSON, "text/turtle"),
        ("*/*", JSON, "text/turtle"),
        ("text/*", "text/tab-separated-values", "text/turtle"),
        ("TEXT/CSV;q=0.9, application/ld+json;q=0.2, */*;q=.1", "text/csv", "application/ld+json"),
        (
            f"{JSON};q=0, text/turtle;q=0, */*",
            "application/sparql-results+xml",
            "application/n-triples",
        ),
    ],
)
def test_accept_is_weighed_among_the_formats_that_suit(
    example_server, accept, for_rows, for_graphs
):
    assert media_type(example_server.sparql("ASK {}", accept)) == for_rows
    assert media_type(example_server.sparql(GRAPH, accept)) == for_graphs


@pytest.mark.parametrize(
    ("method", "path", "options", "status", "detail"),
    [
        ("GET", "/sparql?query=ASK{}", {"headers": {"Accept": "text/turtle"}}, 406, JSON),
        ("GET", "/sparql?query=DESCRIBE<a:b>", {"headers": {"Accept": JSON}}, 406, "text/turtle"),
        ("GET", "/sparql?query=ASK{}", {"headers": {"Accept": "nonsense"}}, 400, "Accept"),
        ("GET", "/sparql?query=", {}, 400, "empty"),
        ("GET", "/sparql?query=%FF", {}, 400, "UTF-8"),
        ("GET", "/sparql?query=ASK{?s x:y ?o}", {}, 400, "line 1, column 8: the prefix x:"),
        ("GET", "/sparql?query=ASK{?s a cascade:Pedestrain}", {}, 400, "cascade:Pedestrian"),
        ("GET", "/sparql?query=ASK{}&named-graph-uri=no iri", {}, 400, "cannot name a graph"),
        ("GET", "/sparql?query=DROP ALL", {}, 403, "read-only"),
        ("POST", "/sparql", {"data": {"update": "DROP ALL"}}, 403, "read-only"),
        (
            "POST",
            "/sparql",
            {"headers": {"Content-Type": "application/sparql-update"}},
            403,
            "read",
        ),
        ("POST", "/sparql", {"data": {"q": "ASK {}"}}, 400, "no field `query`"),
        ("POST", "/sparql", {"json": {"query": "ASK {}"}}, 415, "application/sparql-query"),
        ("POST", "/sparql", {"data": {"query": "#" * 100_001}}, 413, "--max-query-kb"),
        ("POST", "/sparql", {"content": [b"#" * 60_000] * 2, "headers": DIRECT}, 413, "100 kB"),
        ("PUT", "/store?default", {}, 405, "Not Allowed"),
        ("DELETE", "/store?default", {}, 405, "Not Allowed"),
        ("GET", "/store", {}, 400, "?graph="),
        ("GET", "/store?graph=urn:x:none", {}, 404, "urn:x:none"),
        ("GET", "/data/none", {}, 404, "no clip"),
        ("GET", "/data/%3E%20%FF/%zz|", {}, 400, "IRI"),
        ("GET", "/terms/Pedestrain", {}, 404, "cascade:Pedestrian"),
        ("GET", "/terms?format=docx", {}, 400, "turtle"),
        ("GET", "/redoc", {}, 404, "Not Found"),
    ],
)
def test_every_error_has_one_format_and_cors(http, method, path, options, status, detail):
    headers = {"Origin": "https://example.org", **options.get("headers", {})}
    response = http.request(method, path, **options | {"headers": headers})
    assert (response.status_code, media_type(response)) == (status, "application/problem+json")
    assert response.json()["status"] == status
    assert detail in response.json()["detail"]
    assert response.headers["access-control-allow-origin"] == "*"


@pytest.mark.parametrize(
    ("target", "status", "detail"),
    [("/sparql?query=ASK{}%23" + "a" * 66_000, 414, "POST"), ("/sparql?query=ASK {}", 400, "enc")],
    ids=["long", "unescaped"],
)
def test_a_request_that_the_parser_refuses_has_that_format_too(http, target, status, detail):
    with socket.create_connection((http.base_url.host, http.base_url.port)) as connection:
        connection.sendall(f"GET {target} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        with HTTPResponse(connection) as response:
            response.begin()
            assert response.status == status
            assert response.headers["content-type"] == "application/problem+json"
            assert detail in json.load(response)["detail"]


def test_other_sites_may_read_but_not_send_a_token(http):
    def preflight(headers):
        asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": headers}
        return http.options("/sparql", headers={"Origin": "https://example.org", **asked})

    assert preflight("content-type").is_success
    assert preflight("content-type").headers["access-control-allow-origin"] == "*"
    assert not preflight("authorization").is_success


@pytest.mark.parametrize("path", ["/sparql?query=ASK{}", "/sparql", "/health", "/terms/Car"])
def test_head(http, path):
    head, get = http.head(path), http.get(path)
    assert (head.status_code, head.content) == (200, b"")
    assert head.headers["content-length"] == get.headers["content-length"]


def test_compression(http):
    plain, packed = (http.get("/terms", headers={"Accept-Encoding": e}) for e in ("", "gzip"))
    assert packed.text == plain.text
    assert packed.num_bytes_downloaded < plain.num_bytes_downloaded / 2


@pytest.mark.parametrize("path", ["/sparql?query=ASK{}", "/sparql", f"/data/{CLIP_IDS[0]}"])
def test_etags(http, path):
    held = {"If-None-Match": http.get(path).headers["etag"]}
    assert http.get(path, headers=held).status_code == 304
    other_format = http.get(path, headers=held | {"Accept": "application/xml"})
    assert ET.fromstring(other_format.content) is not None
    assert http.get("/sparql?query=ASK{{}}", headers=held).status_code == 200


@pytest.mark.parametrize("function", ["RAND", "now", "UUID"])
def test_an_answer_that_varies_has_no_etag(http, function):
    response = http.get("/sparql", params={"query": f"SELECT ({function}() AS ?x) {{}}"})
    assert response.is_success and "etag" not in response.headers


def test_dataset_parameters_narrow_both_kinds_of_graph_and_override_from(http):
    def ids(pattern, **dataset):
        query = f"SELECT ?id FROM <{names.clip_iri(CLIP_IDS[1])}> {{ {pattern} }}"
        dataset = {f"{kind}-graph-uri": iri for kind, iri in dataset.items()}
        rows = http.get("/sparql", params={"query": query, **dataset}).json()["results"]["bindings"]
        return [row["id"]["value"] for row in rows]

    plain, in_graph = "?c cascade:clipId ?id", "GRAPH ?g { ?c cascade:clipId ?id }"
    assert (ids(plain), ids(in_graph)) == (CLIP_IDS[1:2], [])
    assert (ids(plain, default=CLIP), ids(in_graph, default=CLIP)) == (CLIP_IDS[:1], [])
    assert (ids(plain, named=CLIP), ids(in_graph, named=CLIP)) == ([], CLIP_IDS[:1])


def test_a_ratio_keeps_the_segments_that_start_at_zero(example_server):
    query = """SELECT ?s { ?s cascade:startSeconds ?start ; cascade:inClip ?clip .
               ?clip cascade:clipDurationSeconds ?duration FILTER(%s) } ORDER BY ?s"""
    rows = example_server.select(query % "?start / (?duration + 0.05) < 0.5")
    assert rows == example_server.select(query % "?start + ?start < ?duration + 0.05")
    assert rows


def test_the_service_describes_itself_and_its_data(example_server):
    description = graph_of(example_server.http.get("/sparql"))
    service = description.value(None, SD.endpoint, URIRef(example_server.endpoint))
    assert (service, SD.feature, SD.UnionDefaultGraph) in description
    assert (service, SD.feature, SD.BasicFederatedQuery) not in description
    dataset = description.value(service, DCAT.servesDataset)
    assert (dataset, RDF.type, DCAT.Dataset) in description
    assert f"{len(CLIP_IDS)} clips" in description.value(dataset, DCTERMS.description)
    clips = description.value(None, VOID["class"], CASCADE.Clip)
    assert description.value(clips, VOID.entities) == Literal(len(CLIP_IDS))
    dump = description.value(dataset, VOID.dataDump)
    lines = example_server.http.get(str(dump), headers={"Accept": "application/n-triples"}).content
    assert description.value(dataset, VOID.triples) == Literal(lines.count(b"\n"))


def test_a_clip_by_url_and_by_the_graph_store_protocol(http):
    asserted = graph_of(http.get(f"/data/{CLIP_IDS[0]}"))
    assert ids_in(asserted) == CLIP_IDS[:1]
    assert set(graph_of(http.get("/store?" + urlencode({"graph": CLIP})))) == set(asserted)
    as_json_ld = http.get(f"/data/{CLIP_IDS[0]}", headers={"Accept": "application/ld+json"})
    assert len(graph_of(as_json_ld, "json-ld")) == len(asserted)

    ego = asserted.value(None, RDF.type, CASCADE.Ego)
    path = "/data/" + ego.removeprefix(names.DEFAULT_BASE)
    assert set(graph_of(http.get(path))) == set(asserted.triples((ego, None, None)))
    assert (ego, RDF.type, CASCADE.Actor) not in asserted
    assert (ego, RDF.type, CASCADE.Actor) in graph_of(http.get(f"{path}?derived=true"))


def test_terms_by_url(http):
    car = graph_of(http.get("/terms/Car?format=jsonld"), "json-ld")
    assert (CASCADE.Car, RDFS.subClassOf, CASCADE.Vehicle) in car
    assert set(car.subjects()) == {CASCADE.Car}
    in_clip = graph_of(http.get("/terms/inClip"))
    union = in_clip.value(in_clip.value(CASCADE.inClip, RDFS.domain), rdflib.OWL.unionOf)
    assert {CASCADE.Entity, CASCADE.Segment} <= set(in_clip.items(union))


def test_openapi_covers_the_other_routes(http):
    paths = http.get("/openapi.json").json()["paths"]
    assert {"/health", "/store", "/data/{clip_id}", "/terms", "/terms/{name}"} <= set(paths)
    assert "application/problem+json" in paths["/store"]["get"]["responses"]["default"]["content"]
