"""Join the example clips with a partner's graph across two endpoints, in each direction.

Needs the stock Oxigraph server: `pip install oxigraph`. Both servers listen on free loopback
ports, and stop when the script does.
"""

import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pyoxigraph as ox

HERE = Path(__file__).parent
OXIGRAPH = Path(sysconfig.get_path("scripts")) / "oxigraph"


def unused_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def ask(endpoint, query):
    headers = {"Accept": "text/csv"}
    response = httpx.post(endpoint, data={"query": query}, headers=headers, trust_env=False)
    return response.raise_for_status().text


@contextmanager
def server(endpoint, *command):
    with subprocess.Popen(command) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    ask(endpoint, "ASK {}")
                    break
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


def main():
    if not OXIGRAPH.exists():
        sys.exit("This example needs the Oxigraph server: pip install oxigraph")
    ours, theirs = unused_address(), unused_address()
    cascade, partner = f"http://{ours}/sparql", f"http://{theirs}/query"
    serve = [sys.executable, "-m", "cascade_rdf", "serve", "--port", ours.partition(":")[2]]
    with TemporaryDirectory() as database:
        ox.Store(database).bulk_load(path=HERE / "partner.ttl")
        with (
            server(partner, OXIGRAPH, "serve-read-only", "--location", database, "--bind", theirs),
            server(cascade, *serve, "--peer", partner),
        ):
            for name, endpoint in [("from-cascade.rq", cascade), ("from-partner.rq", partner)]:
                query = (HERE / name).read_text()
                query = query.replace("127.0.0.1:7878", theirs).replace("127.0.0.1:8000", ours)
                print(name, ask(endpoint, query), sep="\n")


if __name__ == "__main__":
    main()
