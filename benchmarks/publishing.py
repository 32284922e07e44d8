"""`publish` to the stock Oxigraph server on loopback, and the sharded `export`."""

import shutil
from collections.abc import Iterator

from benchmarks.harness import Bench, Row, timed
from cascade_rdf import Store
from tests.service.server import stock_oxigraph

COUNT = "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }"


def measure(bench: Bench) -> Iterator[Row]:
    folder, clips = bench.folder / "publishing", f"{bench.clips:,} clips"
    directory = shutil.copytree(bench.store(), folder / "store")
    with stock_oxigraph(folder / "server", verb="serve") as server, Store(directory) as store:
        publish = "publish", "--store", directory, "--to", f"{server.url}/store"
        yield timed(f"`publish` to Oxigraph, {clips}", bench.command(*publish))
        yield timed(f"`publish` again, {clips} unchanged", bench.command(*publish))
        store.remove(store.clip_ids()[0])
        yield timed(f"`publish` again, {clips} less one", bench.command(*publish))
        there = server.http.post("/query", data={"query": COUNT}).json()["results"]["bindings"]
        assert int(there[0]["n"]["value"]) == store.query(COUNT).rows[0][0] + 1  # the receipt
    sharded = "--derived", "--clips-per-file", 1000, "-o", folder / "export"
    export = bench.command("export", "--store", directory, "--to", "nquads", *sharded)
    yield timed(f"`export --derived --clips-per-file 1000`, {clips}", export)
    shutil.rmtree(folder)
