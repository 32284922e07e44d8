"""`load`, `convert` and `export`, against Oxigraph's bulk loader doing nothing else."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import cascade_rdf
from benchmarks.harness import Bench, Row, memory, time_call, time_process, timed, within

BARE_LOAD = """
import sys, pyoxigraph
store = pyoxigraph.Store(sys.argv[1])
store.bulk_load(path=sys.argv[2])
store.flush()
"""


def disk_mb(folder: Path) -> float:
    sizes = {stat.st_ino: stat.st_size for stat in map(Path.stat, folder.rglob("*"))}
    return sum(sizes.values()) / 1e6


def measure(bench: Bench) -> Iterator[Row]:
    clips = f"{bench.clips:,} clips"
    load, store, corpus = bench.load(), bench.store(), bench.corpus()
    quads, bare_store = bench.folder / "all.nq", bench.folder / "bare"
    export = bench.command("export", "--store", store, "--to", "nquads", "--derived", "-o", quads)
    bare = time_process([sys.executable, "-c", BARE_LOAD, bare_store, quads])
    with quads.open("rb") as lines:
        peer = f"a bare bulk load of its {sum(1 for _ in lines):,} quads"
    shutil.rmtree(bare_store)
    yield within(f"`load`, {clips}", load, peer, bare.seconds, 1.5)
    yield memory(f"`load`, {clips}", load, 1000)
    again = bench.command("load", corpus, "--store", store)
    yield within(f"`load` again, {clips} unchanged", again, "the first", load.seconds, 0.1)
    yield timed(f"`export --derived`, {clips}", export)
    for syntax in ("nquads", "turtle"):
        converted = bench.command("convert", corpus, "--to", syntax, "-o", quads)
        yield timed(f"`convert --to {syntax}`, {clips}", converted)
    quads.unlink()

    one = next(bench.corpus(1).rglob("*.json"))
    yield timed("`--help`", bench.command("--help"))
    yield timed("`load`, one clip", bench.load(1))
    yield timed("`convert --to turtle`, one clip", bench.command("convert", one, "--to", "turtle"))
    yield timed(
        f"`query` of `ASK {{}}`, {clips}", bench.command("query", "ASK {}", "--store", store)
    )
    yield timed("`read()`, one clip", time_call(lambda: cascade_rdf.read(one), 50))
    yield timed("`to_graph()`, one clip", time_call(lambda: cascade_rdf.to_graph(one), 20))

    if bench.tenfold:
        more = bench.clips * 10
        large, large_mb, small_mb = bench.load(more), disk_mb(bench.store(more)), disk_mb(store)
        yield within(f"`load`, {more:,} clips", large, clips, load.seconds, 12)
        yield memory(f"`load`, {more:,} clips", large, 1000)
        yield Row(
            f"Disk, {more:,} clips: {large_mb:,.0f} MB",
            against=f"times that of {clips} ({small_mb:,.0f} MB)",
            figure=large_mb / small_mb,
            target=("<=", 12),
        )
