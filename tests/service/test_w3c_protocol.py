"""The W3C's SPARQL Protocol query tests. Their graph IRIs are only names: nothing is fetched."""

import io
from pathlib import Path
from urllib.parse import unquote, urlparse

import rdflib
from rdflib import RDFS, Namespace
from rdflib.query import Result

from cascade_rdf.store.store import Store
from tests.service.server import serving
from tests.support import shared

CNT = Namespace("http://www.w3.org/2011/content#")
HT = Namespace("http://www.w3.org/2011/http#")
MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
UT = Namespace("http://www.w3.org/2009/sparql/tests/test-update#")


def send(http, manifest, request):
    value = manifest.value
    headers = {
        str(value(header, HT.fieldName)): str(value(header, HT.fieldValue))
        for header in manifest.items(value(request, HT.headers) or rdflib.RDF.nil)
    }
    body = value(request, HT.body)
    content = body and value(body, CNT.chars).encode(value(body, CNT.characterEncoding))
    path = value(request, HT.absolutePath).replace("/sparql/", "/sparql", 1)
    return http.request(str(value(request, HT.methodName)), path, headers=headers, content=content)


def check(name, manifest, expected, response):
    statuses = {status[-3] for status in manifest.objects(expected, MF.expectedStatus)}
    assert str(response.status_code)[0] in statuses, (name, response.text)
    kind = str(manifest.value(expected, MF.expectedFormat))
    media_type = response.headers["content-type"].partition(";")[0]
    if kind == "RDF":
        rdflib.Graph().parse(data=response.text, format=media_type)
    elif kind in ("boolean", "tabular"):
        result = Result.parse(io.BytesIO(response.content), content_type=media_type)
        assert result.type == {"boolean": "ASK", "tabular": "SELECT"}[kind], name
        if (boolean := manifest.value(expected, MF.expectedBoolean)) is not None:
            assert result.askAnswer == boolean.toPython(), name


def test_every_query_test_passes(tmp_path):
    manifest = rdflib.Graph().parse(shared("w3c-tests/sparql/protocol/manifest.ttl"))
    entries = manifest.items(next(manifest.objects(None, MF.entries)))
    tests = [test for test in entries if "update" not in test.fragment]
    assert len(tests) == 20
    files = {
        str(manifest.value(data, RDFS.label)): unquote(
            urlparse(manifest.value(data, UT.graph)).path
        )
        for test in tests
        for data in manifest.objects(test, UT.graphData)
    }
    with Store(tmp_path / "store", create=True) as store:
        for graph, file in files.items():
            store.attach(Path(file), graph)
    with serving("--store", tmp_path / "store") as server:
        for test in tests:
            [request] = manifest.items(manifest.value(manifest.value(test, MF.action), HT.requests))
            response = send(server.http, manifest, request)
            check(test.fragment, manifest, manifest.value(request, HT.resp), response)
