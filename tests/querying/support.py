"""Small indexes, and mock peers on loopback."""

import json
import threading
import time
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyoxigraph as ox

from cascade_rdf.checkpoints import Checkpoints
from cascade_rdf.names import PREFIXES

SECRET = "the peer's private words"

DIGITS = " ".join(map(str, range(100)))


def cross_product(size):
    """A pattern with 100 ** size solutions."""
    return " ".join(f"VALUES ?v{n} {{ {DIGITS} }}" for n in range(size))


SLOW = f"SELECT (COUNT(*) AS ?n) {{ {cross_product(6)} }}"
HUNGRY = f"SELECT * {{ {cross_product(6)} }} ORDER BY ?v0 LIMIT 1"
HUGE = f"SELECT * {{ {cross_product(4)} }}"
DEEP = "ASK " + "{" * 20_000 + "}" * 20_000


def publish(directory, trig):
    """Publish a checkpoint that holds just this TriG."""
    checkpoints = Checkpoints(directory)
    checkpoints.folder.mkdir(parents=True, exist_ok=True)
    index = ox.Store(directory / uuid.uuid4().hex)
    header = "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in PREFIXES.items())
    index.load(header + trig, ox.RdfFormat.TRIG)
    checkpoints.publish(index, uuid.uuid4().hex)
    return directory


class _Peer(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.queries.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        row = {"x": {"type": "literal", "value": "remote"}}
        whole = json.dumps({"head": {"vars": ["x"]}, "results": {"bindings": [row]}})
        status, media_type, body = {
            "/failing": (500, "text/plain", SECRET),
            "/html": (200, "text/html", SECRET),
            "/garbled": (200, "application/sparql-results+json", json.dumps({SECRET: [SECRET]})),
            "/cut": (200, "application/sparql-results+json", whole[:-3]),
            "/moved": (307, "text/plain", SECRET),
        }.get(self.path, (200, "application/sparql-results+json", whole))
        if self.path == "/slow":
            time.sleep(10)
            return
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Location", f"{self.server.url}/sparql")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class _Peers(ThreadingHTTPServer):
    def process_request(self, request, client_address):
        self.connections += 1
        super().process_request(request, client_address)


@contextmanager
def mock_peer():
    """An endpoint at `.url` + "/sparql" that binds ?x; other paths fail as they are named."""
    with _Peers(("127.0.0.1", 0), _Peer) as peer:
        peer.url, peer.connections, peer.queries = f"http://127.0.0.1:{peer.server_port}", 0, []
        threading.Thread(target=peer.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield peer
        finally:
            peer.shutdown()
