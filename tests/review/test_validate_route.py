import io
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import rdflib
from rdflib import RDF, SH

from cascade_rdf import convert
from tests.review.lab import DATA, add_tokens, clip, expect, id_of, open_lab, overrunning, rules_in


def validate(lab, content, media_type="application/json", accept="*/*", **params):
    content = json.dumps(content) if isinstance(content, dict) else content
    headers = {"Content-Type": media_type, "Accept": accept}
    return lab.http.post("/validate", content=content, params=params, headers=headers)


def test_anyone_gets_a_report_and_nothing_is_stored(lab):
    good = clip()
    assert expect(200, validate(lab, good)).json()["conforms"] is True
    [file] = expect(200, validate(lab, overrunning(good))).json()["files"]
    [finding] = [one for one in file["findings"] if one["rule"] == "outside-clip"]
    assert (file["conforms"], finding["pointer"]) == (False, "/annotation/ego_vehicle/actions/5")
    assert lab.listed(clip_id=id_of(good)) == lab.descriptions(good) == []


def test_the_profile_is_chosen(lab):
    stage_1 = clip("highway-cut-in")
    assert validate(lab, stage_1).json()["conforms"]
    assert "missing-containment" in rules_in(validate(lab, stage_1, profile="full"))
    expect(400, validate(lab, stage_1, profile="stage3"))


def test_a_w3c_report_by_negotiation(lab):
    document = overrunning(clip("quiet-country-road"))
    report = rdflib.Graph().parse(data=validate(lab, document, accept="text/turtle").text)
    assert not report.value(report.value(None, RDF.type, SH.ValidationReport), SH.conforms).value
    assert rdflib.URIRef(f"{DATA}{id_of(document)}/EgoAction1") in report.objects(
        None, SH.focusNode
    )
    expect(406, validate(lab, document, accept="image/png"))


@pytest.mark.parametrize(
    ("to", "media_type"),
    [
        ("turtle", "text/turtle; charset=utf-8"),
        ("trig", "application/trig"),
        ("nquads", "application/n-quads"),
        ("ntriples", "application/n-triples"),
        ("jsonld", "application/ld+json"),
    ],
)
def test_rdf_is_checked_as_json_is(lab, to, media_type):
    convert(overrunning(clip()), to=to, output=(rdf := io.BytesIO()))
    assert "outside-clip" in rules_in(expect(200, validate(lab, rdf.getvalue(), media_type)))


def test_what_curl_sends_by_default_is_json(lab):
    assert validate(lab, clip(), "application/x-www-form-urlencoded").json()["conforms"]


def test_an_editors_export_is_named_by_a_parameter(lab):
    export = clip()["annotation"]
    assert validate(lab, export, clip_id="c9").json()["files"][0]["clip_id"] == "c9"
    assert validate(lab, export, name="c8_sil_av.json").json()["files"][0]["clip_id"] == "c8"


@pytest.mark.parametrize(
    ("content", "media_type"),
    [
        (b"", "application/json"),
        (b'{"video": ', "application/json"),
        (b"\xff\xfe\xfa", "application/json"),
        (b"[" * 100_000, "application/ld+json"),
        (b"<urn:a> <urn:b> <urn:c> .", "text/turtle"),
    ],
    ids=["empty", "cut short", "not text", "deep", "no clip"],
)
def test_what_cannot_be_read_does_not_conform(lab, content, media_type):
    report = expect(200, validate(lab, content, media_type)).json()
    assert not report["conforms"] and report["files"][0]["clip_id"] is None


def test_rdf_xml_is_refused(lab):
    assert "text/turtle" in expect(415, validate(lab, "<RDF/>", "application/rdf+xml")).text


@pytest.mark.parametrize("path", ["/validate", "/submissions", "/submissions/1/review"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_the_limit_is_refused_before_it_ends(lab, path, chunked):
    who = "rex" if "review" in path else "ada"
    length = "Transfer-Encoding: chunked" if chunked else "Content-Length: 5000000000"
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {lab.tokens[who]}\r\n"
    start = b"100000\r\n" + b" " * 0x100000 + b"\r\n" if chunked else b"{"
    url = lab.http.base_url
    with socket.create_connection((url.host, url.port), timeout=60) as connection:
        connection.sendall(f"{head}{length}\r\n\r\n".encode() + start)
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_validation_runs_under_the_limits_of_a_query(tmp_path):
    with open_lab(tmp_path, add_tokens(tmp_path), "--query-timeout", 0.001) as lab:
        assert "--query-timeout" in expect(504, validate(lab, clip())).text
        expect(504, lab.submit(clip()))
        assert lab.listed() == []


def test_concurrent_reports_are_not_mixed_up(lab):
    documents = [overrunning(clip()) if n % 2 else clip() for n in range(8)]
    with ThreadPoolExecutor(2) as threads:
        files = [r.json()["files"][0] for r in threads.map(lambda d: validate(lab, d), documents)]
    assert [(one["clip_id"], one["conforms"]) for one in files] == [
        (id_of(document), n % 2 == 0) for n, document in enumerate(documents)
    ]
