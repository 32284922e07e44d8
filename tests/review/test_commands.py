import json
import re
import shlex
import shutil
import subprocess
import threading

import pytest
from click.testing import CliRunner

from cascade_rdf.cli import main
from tests.review.lab import clip, described, expect, id_of, overrunning
from tests.scaling.servers import stand_in
from tests.service.server import free_port, serving
from tests.support import COMMAND, REPOSITORY, need, run


@pytest.fixture
def shell(lab, tmp_path, monkeypatch):
    """Runs a command line in a scratch folder, with someone's token in the environment."""
    monkeypatch.chdir(tmp_path)

    def shell(who, line, status=0):
        variables = {"CASCADE_RDF_URL": lab.server.url, "CASCADE_RDF_TOKEN": lab.tokens.get(who)}
        done = CliRunner().invoke(main, shlex.split(line), env=variables, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return shell


def test_tokens_are_added_and_revoked_under_a_running_server(lab, shell):
    def whoami(token):
        return lab.http.get("/whoami", headers={"Authorization": f"Bearer {token}"})

    added = run("token", "add", "Zoë", "--role", "annotator", "--store", lab.directory)
    [token] = added.stdout.splitlines()
    other = shell(None, f"token add ZOË --role reviewer --store {lab.directory}").stdout.strip()
    assert whoami(token).json() == {"name": "Zoë", "role": "annotator"}
    assert whoami(other).json() == {"name": "Zoë", "role": "reviewer"}
    listed = shell(None, f"token list --store {lab.directory}").stdout
    assert listed.count("Zoë") == 2 and token not in listed
    assert not any(token.encode() in f.read_bytes() for f in lab.directory.glob("catalogue*"))
    shell(None, f"token revoke zoë --role reviewer --store {lab.directory}")
    expect(401, whoami(other))
    expect(200, whoami(token))
    shell(None, f"token revoke Zoë --store {lab.directory}")
    expect(401, whoami(token))
    shell(None, f"token revoke Zoë --store {lab.directory}", status=2)
    shell(None, f"token add ' ' --role reviewer --store {lab.directory}", status=2)
    shell(None, "token list --store nowhere", status=2)


def test_a_clip_goes_through_rework_and_both_stages(lab, shell, tmp_path):
    document, file = clip(), tmp_path / "clip.json"

    def submit(version, flags=""):
        file.write_text(json.dumps(version))
        number, state, clip_id = shell("ada", f"submit clip.json {flags}").stdout.split()
        assert (state, clip_id) == ("pending", id_of(document))
        return number

    first = submit(described(document, "\x1b[2JTry"))
    assert id_of(document) in shell("rex", "review list --state pending").stdout
    shell("rex", f"review fail {first}", status=2)
    shell("rex", f"review fail {first} -m 'Say why \x1b[31mit stops.'")
    assert "Say why" in shell("ada", "submit clip.json").stderr
    second = submit(document)
    shell("rex", f"review get {second} -o fixed.json")
    assert (tmp_path / "fixed.json").read_bytes() == file.read_bytes()
    (tmp_path / "fixed.json").write_text(json.dumps(overrunning(document)))
    refused = shell("rex", f"review pass {second} --document fixed.json", status=1)
    assert "[outside-clip]" in refused.stderr
    (tmp_path / "fixed.json").write_text(json.dumps(described(document, "Fixed.")))
    assert "version 1" in shell("rex", f"review pass {second} --document fixed.json").stderr
    assert "already passed" in shell("sam", f"review pass {second}", status=1).stderr
    assert lab.descriptions(document) == ["Fixed."]
    third = submit(document, "--stage 2 --against 1")
    shown = shell("rex", f"review show {third}").stdout
    assert '"Fixed."' in shown and "Say why" in shown and "\x1b" not in shown
    shell("rex", f"review pass {third}")
    shell("rex", f"review list --clip {id_of(document)} --format csv -o progress.csv")
    assert len((tmp_path / "progress.csv").read_text().splitlines()) == 4
    listed = json.loads(shell("rex", f"review list --clip {id_of(document)} --format json").stdout)
    assert [(one["stage"], one["round"]) for one in listed] == [(1, 1), (1, 2), (2, 1)]


def test_a_refused_file_does_not_stop_the_others(shell, tmp_path):
    (folder := tmp_path / "work").mkdir()
    (folder / "a.json").write_text(json.dumps(overrunning(clip())))
    (folder / "b.json").write_text("{")
    (folder / "c.jsonl").write_text(f"{json.dumps(clip())}\n{json.dumps(clip())}\n")
    (folder / "exported_sil_av.json").write_text(json.dumps(clip()["annotation"]))
    done = shell("ada", "submit work", status=1)
    assert "work/a.json:/annotation/ego_vehicle/actions/5: violation" in done.stderr
    assert "3 submitted, 0 sent before, 2 refused." in done.stderr
    assert done.stdout.endswith("\tpending\texported\n")
    assert "0 submitted, 3 sent before" in shell("ada", "submit work", status=1).stderr


def test_a_wrong_token_or_address_is_explained(lab, shell, tmp_path):
    (tmp_path / "clip.json").write_text(json.dumps(clip()))
    for who, flags, cause in [
        (None, "", "CASCADE_RDF_TOKEN"),
        (None, "--token wrong", "unknown to this store"),
        (None, "--token tökén", "not a token"),
        ("rex", "", "role annotator"),
        ("ada", "--url 127.0.0.1", "must be like"),
        ("ada", f"--url http://127.0.0.1:{free_port()}", "no answer"),
    ]:
        assert cause in shell(who, f"submit clip.json {flags}", status=2).stderr
    shell("ada", f"submit clip.json --url {lab.server.endpoint}")


def test_submit_waits_for_a_busy_store(shell, store, tmp_path):
    (tmp_path / "clip.json").write_text(json.dumps(clip()))
    holding = threading.Event()

    def hold():
        with store.writer.write():
            holding.set()
            threading.Event().wait(1.5)

    (loader := threading.Thread(target=hold)).start()
    holding.wait(60)
    assert "1 submitted" in shell("ada", "submit clip.json").stderr
    loader.join()


def test_the_manuals_commands_run_in_order(tmp_path):
    page = (REPOSITORY / "docs" / "submissions.md").read_text()
    serve, address, *typed = re.findall(r"^\$ (.*)", page, re.MULTILINE)
    assert serve == "cascade-rdf serve --store lab"
    assert address.startswith("export CASCADE_RDF_URL=")
    need(shutil.which("curl"), "curl")
    (tmp_path / "examples").symlink_to(REPOSITORY / "examples")

    def sh(*lines):
        script = re.sub("(?m)^cascade-rdf", shlex.join(COMMAND), "\n".join(lines))
        done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    sh(re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1])  # gives out the tokens
    with serving("--store", tmp_path / "lab", "--workers", 1) as server:
        printed = sh(f"export CASCADE_RDF_URL={server.url}", *typed)
        assert "\n".join(re.findall(r"^\d\t.*", page, re.MULTILINE)) in printed
        [query] = re.findall(r"```sparql\n(.*?)```", page, re.DOTALL)
        [row] = server.select(query)
        assert (row["id"], row["annotator"], row["reviewer"]) == ("van-at-stop-sign", "Ada", "Rex")


def test_a_token_for_loopback_goes_to_no_proxy(shell, lab, monkeypatch):
    with stand_in() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/store"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        shell(next(iter(lab.tokens)), "review list")
    assert proxy.requests == []
