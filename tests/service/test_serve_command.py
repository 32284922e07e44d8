import json
import os
import shutil
import socket

import pytest
from click.testing import CliRunner

from cascade_rdf.cli import main
from cascade_rdf.store.store import Store
from tests.service.server import serving
from tests.support import EXAMPLE_CLIPS, example_documents, run, shared

FILES = sorted(EXAMPLE_CLIPS.glob("*.json"))
IDS = "SELECT ?id { ?clip cascade:clipId ?id } ORDER BY ?id"


def test_with_no_arguments_the_examples_are_served_from_a_store_that_is_then_removed(tmp_path):
    with serving(env=os.environ | {"TMPDIR": str(tmp_path)}) as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert [row["id"] for row in server.select(IDS)] == sorted(example_documents())
        assert list(tmp_path.glob("cascade-rdf-*"))
    assert server.process.returncode == 0
    assert not list(tmp_path.glob("cascade-rdf-*"))


def test_the_samples_give_their_known_answers():
    ego_action = "?a a cascade:Action ; cascade:ofEntity [ a cascade:Ego ] ."
    agent_action = "?b a cascade:Action ; cascade:ofEntity [ a cascade:Agent ] ."
    known = {
        "?c a cascade:Clip": 12,
        "?p a cascade:Pedestrian": 6,
        ego_action: 30,
        "?a cascade:becauseOf ?b": 27,
        ego_action + "?a a cascade:Stop ; cascade:durationSeconds ?d FILTER(?d > 5)": 5,
        ego_action + agent_action + "?a time:intervalBefore ?b": 7,
        ego_action + agent_action + "?a time:intervalDuring ?b": 5,
    }
    with serving(shared("samples")) as server:
        counts = {
            p: int(server.select(f"SELECT (COUNT(*) AS ?n) {{ {p} }}")[0]["n"]) for p in known
        }
    assert counts == known


def test_behind_a_proxy_with_a_bad_file_and_a_load_alongside(tmp_path):
    (folder := tmp_path / "clips").mkdir()
    shutil.copy(FILES[0], folder)
    (folder / "cut.json").write_text('{"video": ')
    public, site = "https://example.org/kg", "https://pages.example.org"
    flags = "--public-url", f"{public}/", "--base", f"{public}/data/", "--cors-origin", site
    with serving(folder, "--store", tmp_path / "store", *flags) as server:
        assert "cut.json" in server.log
        assert server.http.get("/openapi.json").json()["servers"] == [{"url": public}]
        description = server.http.get("/sparql", headers={"Origin": site})
        assert f"<{public}/sparql>" in description.text and "127.0.0.1" not in description.text
        assert description.headers["access-control-allow-origin"] == site
        elsewhere = server.http.get("/health", headers={"Origin": "https://example.com"})
        assert "access-control-allow-origin" not in elsewhere.headers
        before = server.http.get("/sparql", params={"query": IDS})

        odd = json.loads(FILES[1].read_bytes())
        odd["video"]["clip_id"] = "a/b é"
        with Store(tmp_path / "store") as store:
            store.load(odd)
        held = {"If-None-Match": before.headers["etag"]}
        after = server.http.get("/sparql", params={"query": IDS}, headers=held)
        assert [len(r.json()["results"]["bindings"]) for r in (before, after)] == [1, 2]
        assert "2 clips" in server.http.get("/sparql").text
        [row] = server.select("SELECT ?clip { ?clip cascade:clipId 'a/b é' }")
        assert '"a/b é"' in server.http.get(row["clip"].removeprefix(public)).text


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--peer", "partner"], "full http"), (["--public-url", "example.org"], "--public-url")],
)
def test_a_bad_address_is_refused(flags, message):
    result = CliRunner().invoke(main, ["serve", *flags])
    assert result.exit_code == 2 and message in result.stderr


def test_a_port_in_use_and_a_missing_store(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run("serve", "--port", taken.getsockname()[1], status=2).stderr
    assert "none" in run("serve", "--port", 0, "--store", tmp_path / "none", status=2).stderr
    assert not (tmp_path / "none").exists()
