"""Real servers for tests: `cascade-rdf serve`, and the stock Oxigraph server."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support import COMMAND

PATIENCE_S = 120


def eventually(condition, patience_s=PATIENCE_S):
    """Wait for `condition()` to be true, and return its value."""
    deadline = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


@dataclass
class Server:
    process: subprocess.Popen
    log_file: Path
    url: str = ""
    http: httpx.Client = None  # takes paths, such as "/health"

    @property
    def endpoint(self):
        return f"{self.url}/sparql"

    @property
    def log(self):
        return self.log_file.read_text()

    def sparql(self, query, accept="application/sparql-results+json"):
        return self.http.post("/sparql", data={"query": query}, headers={"Accept": accept})

    def select(self, query):
        """The rows, each a dict of the bound variables' text."""
        response = self.sparql(query)
        assert response.status_code == 200, response.text
        rows = response.json()["results"]["bindings"]
        return [{name: term["value"] for name, term in row.items()} for row in rows]


@contextmanager
def _running(command, find_url, **options):
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        server = Server(process, Path(log.name))

        def started():
            assert process.poll() is None, server.log
            return find_url(server)

        try:
            server.url = eventually(started)
            with httpx.Client(base_url=server.url, timeout=PATIENCE_S, trust_env=False) as http:
                server.http = http
                yield server
        finally:
            process.terminate()
            process.wait(PATIENCE_S)
        assert "Traceback" not in server.log, server.log


def serving(*arguments, port=0, **options):
    """`cascade-rdf serve ARGUMENTS` on a free port, for a `with` block. No traceback may show."""

    def announced(server):
        found = re.search(r"Serving at (\S+)/ ", server.log)
        return found and found[1]

    return _running([*COMMAND, "serve", "--port", port, *arguments], announced, **options)


OXIGRAPH = Path(sys.executable).with_name("oxigraph")


def stock_oxigraph(database, *flags, verb="serve-read-only"):
    """The stock server on a database folder, for a `with` block."""
    port = free_port()
    return listening([OXIGRAPH, verb, "-l", database, "-b", f"127.0.0.1:{port}", *flags], port)


def listening(command, port, **options):
    """Any server that `command` starts on a loopback port, for a `with` block."""

    def accepts(server):
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return f"http://127.0.0.1:{port}"

    return _running(command, accepts, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
