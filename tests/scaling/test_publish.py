import base64
import socket

import pyoxigraph as ox
import pytest
from click.testing import CliRunner

from cascade_rdf import Store, UsageError
from cascade_rdf.cli import main
from cascade_rdf.names import clip_iri
from cascade_rdf.replication import Credentials, ServerError, graph_store, publish, publishing
from cascade_rdf.replication.ledger import open_ledger
from cascade_rdf.replication.receipt import RECEIPTS
from tests.scaling.servers import stand_in
from tests.support import example_documents

DOCUMENTS = list(example_documents().values())[:4]
FIRST = DOCUMENTS[0]["video"]["clip_id"]
GRAPHS = 2 * len(DOCUMENTS) + 2
THEIRS = b"<urn:a> <urn:b> <urn:c> .\n"


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(graph_store, "FIRST_PAUSE_S", 0)
    monkeypatch.setattr(publishing, "BATCH_GRAPHS", 3)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store", create=True) as store:
        store.load(*DOCUMENTS)
        yield store


@pytest.fixture
def server():
    with stand_in() as server:
        yield server


def is_in_step(server, store):
    held = {
        ox.Quad(*quad.triple, ox.NamedNode(graph))
        for graph, body in server.graphs.items()
        if not graph.startswith(RECEIPTS)
        for quad in ox.parse(body, ox.RdfFormat.TURTLE)
    }
    with store.quads() as quads:
        return held == set(quads)


def touched(server):
    """The graphs written since this was last asked."""
    requests, server.requests = server.requests, []
    return sorted(g for method, g in requests if method != "GET" and not g.startswith(RECEIPTS))


def command(store, url, **environment):
    arguments = ["publish", "--store", str(store.directory), "--to", url]
    variables = {f"CASCADE_RDF_PUBLISH_{name}": value for name, value in environment.items()}
    return CliRunner().invoke(main, arguments, env=variables, catch_exceptions=False)


def test_a_server_that_is_down_is_a_clear_error(store):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        done = command(store, f"http://127.0.0.1:{held.getsockname()[1]}/store?key=hunter2")
    assert done.exit_code == 2
    assert done.stderr.startswith("error: no answer from")
    assert "hunter2" not in done.stderr


def test_only_changes_are_sent(store, server, tmp_path):
    assert publish(store, server.url).sent == len(touched(server)) == GRAPHS
    publish(store, server.url)
    assert len(server.requests) == 1

    (tmp_path / "more.nt").write_bytes(THEIRS)
    store.attach(tmp_path / "more.nt", "urn:more")
    store.remove(FIRST)
    publish(store, server.url)
    assert touched(server) == [clip_iri(FIRST), clip_iri(FIRST) + "/graph/derived", "urn:more"]
    assert is_in_step(server, store)

    store.detach("urn:more")
    publish(store, server.url)
    assert touched(server) == ["urn:more"]
    assert is_in_step(server, store)


def test_a_new_axiom_reaches_clips_that_did_not_change(store, server, tmp_path):
    publish(store, server.url)
    touched(server)
    (tmp_path / "own.ttl").write_text(
        "<https://w3id.org/cascade-rdf/ontology#Ego> "
        "<http://www.w3.org/2000/01/rdf-schema#subClassOf> <urn:lab:Mine> ."
    )
    store.load(ontology=tmp_path / "own.ttl")
    publish(store, server.url)
    sent = touched(server)
    assert clip_iri(FIRST) + "/graph/derived" in sent
    assert clip_iri(FIRST) not in sent
    assert is_in_step(server, store)


def test_an_interrupted_run_resumes(store, server):
    last = clip_iri(store.clip_ids()[-1])
    server.interfere = lambda method, graph, _: (method, graph) == ("PUT", last) and (503,)
    with pytest.raises(ServerError, match="publish again to resume"):
        publish(store, server.url, retries=2)
    assert touched(server).count(last) == 3
    server.interfere = lambda *request: None
    report = publish(store, server.url)
    assert (report.unchanged, report.problems) == (6, [])
    assert is_in_step(server, store)


def test_what_an_interrupted_run_sent_is_deleted_later(store, server):
    derived = clip_iri(FIRST) + "/graph/derived"
    server.interfere = lambda method, graph, _: (method, graph) == ("PUT", derived) and (503,)
    with pytest.raises(ServerError):
        publish(store, server.url, connections=1)
    assert clip_iri(FIRST) in server.graphs
    server.interfere = lambda *request: None
    store.remove(FIRST)
    publish(store, server.url)
    assert is_in_step(server, store)


def test_passing_failures_are_sat_out(store, server):
    def first_time(method, graph, headers):
        return server.requests.count((method, graph)) == 1 and (429, {"Retry-After": "0"})

    server.interfere = first_time
    assert publish(store, server.url).sent == GRAPHS
    assert is_in_step(server, store)


def test_one_rejected_graph_stops_no_other(store, server):
    server.interfere = lambda *request: request[:2] == ("PUT", clip_iri(FIRST)) and (413,)
    done = command(store, server.url)
    assert done.exit_code == 1
    assert f"{GRAPHS - 1} sent" in done.stderr
    server.interfere = lambda *request: None
    assert publish(store, server.url).sent == 1


def test_status_500_ends_the_run_only_if_the_server_takes_no_writes(store, server):
    server.interfere = lambda *request: request[:2] == ("PUT", clip_iri(FIRST)) and (500,)
    report = publish(store, server.url)
    assert (report.sent, len(report.problems)) == (GRAPHS - 1, 1)
    server.interfere = lambda method, *_: method == "PUT" and (500,)
    with pytest.raises(ServerError, match="publish again to resume"):
        publish(store, server.url)
    server.interfere = lambda *request: None
    assert publish(store, server.url).sent == 1
    assert is_in_step(server, store)


def test_a_spell_of_404_is_not_taken_for_an_emptied_server(store, server):
    publish(store, server.url)
    server.interfere = lambda *request: (404,)
    with pytest.raises(ServerError):
        publish(store, server.url)
    server.interfere = lambda *request: None
    store.remove(FIRST)
    report = publish(store, server.url)
    assert (report.sent, report.deleted, report.problems) == (0, 2, [])
    assert is_in_step(server, store)


def test_graphs_of_others_are_never_touched_unless_taken_over(store, server):
    theirs = {"urn:theirs": THEIRS, clip_iri("theirs"): THEIRS, clip_iri(FIRST): THEIRS}
    server.graphs |= theirs
    [problem] = publish(store, server.url).problems
    assert clip_iri(FIRST) in str(problem)
    store.remove(FIRST)
    publish(store, server.url)
    assert not set(touched(server)) & set(theirs)

    store.load(DOCUMENTS[0])
    assert not publish(store, server.url, take_over=True).problems
    assert set(touched(server)) & set(theirs) == {clip_iri(FIRST)}


def test_an_emptied_or_restored_server_is_filled_again(store, server):
    store.remove(FIRST)
    publish(store, server.url)
    backup = dict(server.graphs)
    store.load(DOCUMENTS[0])
    publish(store, server.url)
    for content in (backup, {}):
        server.graphs = content
        assert not publish(store, server.url).problems
        assert is_in_step(server, store)


@pytest.mark.parametrize(
    ("environment", "header"),
    [
        ({"TOKEN": "hunter2\n"}, "Bearer hunter2"),
        (
            {"USER": "me", "PASSWORD": "hunter2"},
            "Basic " + base64.b64encode(b"me:hunter2").decode(),
        ),
    ],
)
def test_credentials_come_from_the_environment_and_go_nowhere_else(
    store, server, environment, header
):
    challenge = 401, {"WWW-Authenticate": 'Basic realm="graphs"'}
    server.interfere = lambda _, __, headers: headers["Authorization"] != header and challenge
    refused = command(store, server.url)
    assert refused.exit_code == 2
    assert "CASCADE_RDF_PUBLISH_PASSWORD" in refused.stderr
    done = command(store, server.url, **environment)
    assert done.exit_code == 0
    assert is_in_step(server, store)
    files = (path.read_bytes() for path in store.directory.rglob("*") if path.is_file())
    assert b"hunter2" not in b"".join(files) + done.output.encode()


def test_a_login_for_loopback_goes_to_no_proxy(store, server, monkeypatch):
    with stand_in() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/store"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        publish(store, server.url, credentials=Credentials(token="hunter2"))
    assert proxy.requests == []
    assert is_in_step(server, store)


def test_errors_of_the_protocol_quote_no_token(store, server):
    server.interfere = lambda _, __, headers: (200, {f"Echo {headers['Authorization']}": ""})
    for token in ("hunter2", "hunter2 "):
        with pytest.raises(UsageError) as caught:
            publish(store, server.url, credentials=Credentials(token=token), retries=0)
        assert "hunter2" not in str(caught.value)


def test_a_server_that_agrees_to_everything_and_keeps_nothing_is_found_out(store, server):
    server.interfere = lambda method, *_: method == "PUT" and (200,)
    with pytest.raises(ServerError, match="does not answer as a Graph Store"):
        publish(store, server.url)


def test_a_bad_url_is_refused_and_not_repeated(store, server):
    with_login = server.url.replace("//", "//me:hunter2@")
    like_a_path = server.url.replace("/store", "/hunter2@host/store")
    wrapping = f"http://127.0.0.1:{server.server_port + 2**16}/store"
    malformed = server.url[7:], server.url + "?graph=urn:a", "", wrapping
    for url in (with_login, with_login[7:], like_a_path, *malformed):
        done = command(store, url)
        assert (done.exit_code, server.requests) == (2, [])
        assert "the URL must" in done.stderr
        assert "hunter2" not in done.stderr


def test_two_runs_at_once_are_refused(store, server):
    with open_ledger(store.directory, server.url), pytest.raises(UsageError, match="already"):
        publish(store, server.url)
