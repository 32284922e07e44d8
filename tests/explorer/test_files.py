"""Downloads, videos and headers."""

import json
import re

import pytest
import rdflib

from cascade_rdf.names import CASCADE, clip_iri
from tests.explorer.clips import HOSTILE_IDS, all_documents
from tests.support import run


@pytest.mark.parametrize("clip_id", HOSTILE_IDS, ids=["dots", "markup", "long"])
def test_a_clip_downloads_in_each_format_whatever_its_id(site, clip_id):
    html = site.http.get("/clip", params={"id": clip_id}).text
    formats = re.findall(r"format=(\w+)", " ".join(re.findall(r'/clip/download[^"]*', html)))
    assert {"json", "turtle", "nquads", "trig", "jsonld", "openlabel", "svg"} <= set(formats)
    files = {}
    for name in formats:
        response = site.http.get("/clip/download", params={"id": clip_id, "format": name})
        disposition = response.headers["content-disposition"]
        assert re.fullmatch(r'attachment; filename="[\w%.-]{1,140}"', disposition, re.ASCII)
        files[name] = response.text
    assert json.loads(files["json"]) == all_documents()[clip_id]
    assert "openlabel" in json.loads(files["openlabel"])
    graph = rdflib.Graph().parse(data=files["turtle"], format="turtle")
    named = graph.value(rdflib.URIRef(clip_iri(clip_id)), rdflib.URIRef(f"{CASCADE}clipId"))
    assert str(named) == clip_id


def test_only_the_videos_of_clips_are_served_and_only_from_the_folder(site, videos):
    def get(clip_id, **headers):
        return site.http.get("/clip/video", params={"id": clip_id}, headers=headers)

    slashed = HOSTILE_IDS[1]
    outside = videos / f"{slashed}.mp4"
    outside.parent.mkdir()
    for file in (outside, videos / "no-clip.mp4"):
        file.write_bytes(b"secret")
    assert {get(name).status_code for name in (*HOSTILE_IDS, "no-clip", "a\0")} == {404}
    (videos / f"{clip_iri(slashed).rpartition('/')[2]}.mp4").write_bytes(b"0123456789" * 500)
    part = get(slashed, Range="bytes=2-4")
    assert (part.status_code, part.content) == (206, b"234")
    assert get(slashed, Origin="https://other.example").status_code == 403


def test_a_missing_video_folder_is_refused(tmp_path):
    assert "--videos" in run("serve", "--videos", tmp_path / "none", status=2).stderr


def test_a_result_as_csv_is_safe_in_a_spreadsheet(site):
    response = site.http.post("/query/download?suffix=csv", content='SELECT ("=1+1" AS ?a) {}')
    assert response.text == "a\r\n'=1+1\r\n"


@pytest.mark.parametrize(
    ("path", "status"),
    [
        *((f"/{name}", 200) for name in ("", "clips", "query", "validate", "review", "docs")),
        ("/ontology?term=Nothing", 404),
        ("/query?example=nothing", 404),
        ("/clip?id=nothing", 404),
        ("/clip?id=faulty&t=99", 400),
        ("/clip", 400),
        ("/nothing", 404),
    ],
)
def test_pages_and_their_errors_are_html_under_a_strict_policy(site, path, status):
    response = site.http.get(path, headers={"Accept": "text/html"})
    assert (response.status_code, response.text[:15]) == (status, "<!doctype html>")
    policy = response.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'") and not re.search(r"unsafe|\*|http", policy)


@pytest.mark.parametrize("path", ["/validate", "/ontology?term=Agent"])
def test_a_rule_shows_its_severity_in_each_profile(site, path):
    rows = dict(re.findall(r"<code>([\w-]+)</code></td>(.*?)</td>", site.http.get(path).text, re.S))
    tags = {rule: re.findall(r">([^<>]+)</span>", cell) for rule, cell in rows.items()}
    assert tags["missing-keypoint"] == ["warning in stage1", "violation in full"]
    assert tags["missing-poses"] == ["violation in full"]
    assert tags["missing-amount"] == ["violation"]


def test_the_api_page_has_every_operation(site):
    html = site.http.get("/docs").text
    paths = site.http.get("/openapi.json").json()["paths"]
    assert "/submissions" in paths and "/clip" not in paths
    assert all(f'id="{one["operationId"]}"' in html for at in paths.values() for one in at.values())


@pytest.mark.parametrize("part", ["queue", "submission", "scene", "video"])
def test_nothing_of_review_is_shown_without_a_token(site, part):
    assert site.http.get(f"/review/{part}?submission=1&t=0").status_code == 401
