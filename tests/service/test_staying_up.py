"""Abusive queries, leaving clients, full queues and stopping, on real servers."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode, urlparse

import psutil
import pytest

from tests.querying.support import DEEP, HUGE, HUNGRY, SECRET, SLOW, mock_peer
from tests.service.server import eventually, serving


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def start_slow_query(server):
    """The open connection, and the worker once it is at work."""
    assert server.sparql("ASK {}").is_success
    [worker] = psutil.Process(server.process.pid).children()
    before = worker.cpu_times().user
    connection = HTTPConnection(urlparse(server.url).netloc, timeout=120)
    connection.request("GET", "/sparql?" + urlencode({"query": SLOW}))
    eventually(lambda: worker.cpu_times().user > before + 0.05)
    return connection, worker


@pytest.fixture(scope="module")
def peer():
    with mock_peer() as peer:
        yield peer


@pytest.fixture(scope="module")
def strict(example_store, peer):
    limits = "--query-timeout", 2, "--query-memory-mb", 200, "--max-result-mb", 0.5
    with serving("--store", example_store.directory, *limits, "--peer", f"{peer.url}/failing") as s:
        yield s


@pytest.mark.parametrize(
    ("query", "status", "detail"),
    [
        (SLOW, 504, "--query-timeout"),
        (HUNGRY, 422, "--query-memory-mb"),
        (HUGE, 422, "--max-result-mb"),
        (DEEP, 422, "nested too deeply"),
    ],
    ids=["slow", "hungry", "huge", "deep"],
)
def test_an_abusive_query_gets_an_error_and_the_next_an_answer(strict, query, status, detail):
    response = strict.sparql(query)
    assert response.status_code == status
    assert detail in response.json()["detail"]
    assert strict.select("SELECT (1 + 1 AS ?n) {}") == [{"n": "2"}]


def test_peers_over_http(strict, peer):
    refused = strict.sparql(f"ASK {{ SERVICE <{peer.url}/sparql> {{}} }}")
    assert (refused.status_code, peer.connections) == (403, 0)
    failed = strict.sparql(f"ASK {{ SERVICE <{peer.url}/failing> {{}} }}")
    assert failed.status_code == 502
    assert f"{peer.url}/failing" in failed.text and SECRET not in failed.text


def test_concurrent_clients_each_get_their_own_answer(strict):
    def client(n):
        if n % 20 == 0:
            return strict.sparql(DEEP).status_code
        return int(strict.select(f"SELECT ({n} * 2 AS ?n) {{}}")[0]["n"])

    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(client, range(100)))
    assert answers == [2 * n if n % 20 else 422 for n in range(100)]


def test_busy_then_left_then_stopped(example_store):
    flags = "--workers", 1, "--queue-timeout", 0.2, "--query-timeout", 600
    with serving("--store", example_store.directory, *flags) as server:
        connection, worker = start_slow_query(server)
        busy = server.sparql("ASK {}")
        assert busy.status_code == 503 and int(busy.headers["retry-after"]) > 0
        assert server.http.get("/health").json()["status"] == "ok"

        connection.close()
        eventually(lambda: not psutil.pid_exists(worker.pid))

        connection, worker = start_slow_query(server)
        with closing(connection):
            server.process.send_signal(signal.SIGINT)
            assert connection.getresponse().status == 503
        assert server.process.wait(120) == 0
        assert not is_alive(worker)


def test_a_busy_worker_ends_when_its_parent_is_killed(example_store):
    with serving("--store", example_store.directory, "--query-timeout", 600) as server:
        connection, worker = start_slow_query(server)
        with closing(connection):
            server.process.kill()
            eventually(lambda: not is_alive(worker), patience_s=30)


def test_a_body_declared_too_long_is_refused_unread(strict):
    with socket.create_connection(("127.0.0.1", urlparse(strict.url).port), timeout=120) as client:
        client.sendall(
            b"POST /sparql HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            b"Content-Type: application/sparql-query\r\nContent-Length: 9000000000\r\n\r\n"
        )
        assert client.recv(12) == b"HTTP/1.1 413"
