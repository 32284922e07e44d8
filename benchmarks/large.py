"""`validate` and `load` alone, for sizes at which the peers would take hours."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, memory, timed
from benchmarks.inputs import PEDESTRIAN_STOPS
from benchmarks.loading import disk_mb


def measure(bench: Bench) -> Iterator[Row]:
    clips = f"{bench.clips:,} clips"
    yield memory(f"`validate`, {clips}", bench.validate(bench.clips), 1000)
    yield memory(f"`load`, {clips}", bench.load(), 1000)
    store = bench.store()
    yield Row(f"Disk, {clips}: {disk_mb(store):,.0f} MB")
    again = bench.command("load", bench.corpus(), "--store", store)
    yield timed(f"`load` again, {clips} unchanged", again)
    asked = bench.command("query", PEDESTRIAN_STOPS, "--store", store)
    yield timed(f"`query` for stops that trace back to a pedestrian, {clips}", asked)
