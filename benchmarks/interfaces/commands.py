"""Each command, from start to exit."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Timing
from benchmarks.inputs import PEDESTRIAN_STOPS, embeddings, first_file, predictions
from cascade_rdf import Store
from tests.scaling.dask_cluster import DaskCluster
from tests.service.server import serving, stock_oxigraph

COUNT = "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }"

Timings = Iterator[tuple[str, Timing]]


def measure(bench: Bench, clips: int) -> Timings:
    for group in (_on_files, _on_a_store, _on_a_cluster, _changing_a_store):
        with bench.scratch() as folder:
            for work, timing in group(bench, clips, folder):
                command, comma, remark = work.partition(",")
                yield f"`{command}`{comma}{remark}", timing


def _on_files(bench: Bench, clips: int, folder: Path) -> Timings:
    corpus, profile = bench.corpus(clips), ("--profile", bench.profile)
    yield "--help", bench.command("--help")
    yield "schema shapes", bench.command("schema", "shapes", *profile)
    generated = "--clips", clips, "--seed", bench.seed, "--stage", bench.stage, "-o", folder
    yield "generate", bench.command("generate", *generated)
    yield "validate", bench.validate(clips)
    for syntax in ("nquads", "turtle", "openlabel"):
        converted = bench.command("convert", corpus, "--to", syntax, "-o", folder / syntax)
        yield f"convert --to {syntax}", converted
    yield "score", bench.score(corpus, predictions(bench, clips), clips)
    if clips <= bench.clips:
        sides = "--truth", corpus, "--prediction", corpus, "--prediction", predictions(bench, clips)
        yield "score, comparing two", bench.command("score", *sides, *profile)
        yield "reason", bench.command("reason", corpus)
    vectors, labels = embeddings(bench, clips)
    chosen = "--embeddings", vectors, "--labels", labels, "--count", max(1, clips // 100)
    yield "select", bench.command("select", *chosen)


def _on_a_store(bench: Bench, clips: int, folder: Path) -> Timings:
    yield "load", bench.load(clips)
    store = "--store", bench.store(clips)
    yield "load, all unchanged", bench.command("load", bench.corpus(clips), *store)
    yield "query 'ASK {}'", bench.command("query", "ASK {}", *store)
    yield "query, pedestrian stops", bench.command("query", PEDESTRIAN_STOPS, *store)
    yield "explain", bench.command("explain", bench.clip_ids(clips)[0], *store)
    yield "stats", bench.stats(clips)
    yield "backup", bench.command("backup", folder / "backup", *store)
    for number, flags in enumerate(
        ("--to json", "--to nquads", "--to nquads --derived --clips-per-file 1000")
    ):
        exported = bench.command("export", *store, *flags.split(), "-o", folder / str(number))
        yield f"export {flags}", exported


def _on_a_cluster(bench: Bench, clips: int, folder: Path) -> Timings:
    """Two workers on these same cores, so this shows what Dask costs and not what it gains."""
    with DaskCluster(folder) as cluster:
        cluster.add_worker()
        cluster.add_worker()
        arguments = bench.corpus(clips), "--scheduler", cluster.address
        checked = bench.command("validate", *arguments, "--profile", bench.profile)
        assert checked.result == bench.validate(clips).result
        yield "validate --scheduler", checked
        yield "load --scheduler", bench.command("load", *arguments, "--store", folder / "store")


def _changing_a_store(bench: Bench, clips: int, folder: Path) -> Timings:
    directory = shutil.copytree(bench.store(clips), folder / "store")
    store, tokens = ("--store", directory), {}
    for role in ("annotator", "reviewer"):
        added = bench.command("token", "add", role, "--role", role, *store)
        tokens[role] = added.result.decode().strip()
    yield "token add", added
    with serving(*store) as server:
        annotator, reviewer = (("--url", server.url, "--token", one) for one in tokens.values())
        document = first_file(bench.corpus(clips))
        sent = bench.command("submit", document, "--stage", bench.stage, *annotator)
        yield "submit, one clip", sent
        number = sent.result.split()[0].decode()
        yield "review list", bench.command("review", "list", *reviewer)
        for verb in ("show", "pass"):
            yield f"review {verb}", bench.command("review", verb, number, *reviewer)
    with stock_oxigraph(folder / "server", verb="serve") as server:
        publish = "publish", *store, "--to", f"{server.url}/store"
        yield "publish, to Oxigraph", bench.command(*publish)
        yield "remove, one clip", bench.command("remove", bench.clip_ids(clips)[0], *store)
        yield "publish, after that", bench.command(*publish)
        there = server.http.post("/query", data={"query": COUNT}).json()["results"]["bindings"]
    with Store(directory) as opened, opened.quads() as quads:
        assert int(there[0]["n"]["value"]) == len(quads) + 1  # the receipt
