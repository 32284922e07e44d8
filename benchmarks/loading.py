"""`load`, against Oxigraph's bulk loader doing nothing else."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Row, memory, time_process, within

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
    bench.command("export", "--store", store, "--to", "nquads", "--derived", "-o", quads)
    bare = time_process([sys.executable, "-c", BARE_LOAD, bare_store, quads])
    with quads.open("rb") as lines:
        peer = f"a bare bulk load of its {sum(1 for _ in lines):,} quads"
    shutil.rmtree(bare_store)
    quads.unlink()
    yield within(f"`load`, {clips}", load, peer, bare.seconds, 1.5)
    yield memory(f"`load`, {clips}", load, 1000)
    again = bench.command("load", corpus, "--store", store)
    yield within(f"`load` again, {clips} unchanged", again, "the first", load.seconds, 0.1)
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
