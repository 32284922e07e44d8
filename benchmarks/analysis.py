"""`stats` against loading and at ten times the clips; `explain` on the hardest clips."""

import json
from collections.abc import Iterator

from benchmarks.harness import Bench, Row, time_call, timed, within
from cascade_rdf import Store, generate, read
from cascade_rdf.analysis.explanation import explain
from cascade_rdf.analysis.statistics import statistics
from cascade_rdf.drawing.timeline import timeline
from cascade_rdf.limits import DEFAULT_LIMITS
from tests.analysis.scenes import chain


def stats(bench: Bench, clips: int):
    timing = bench.command("stats", "--store", bench.store(clips), "--format", "json")
    if (counted := json.loads(timing.result)["totals"]["clips"]) != clips:
        raise RuntimeError(f"stats counted {counted} clips of {clips}")
    return timing


def measure(bench: Bench) -> Iterator[Row]:
    clips, directory = f"{bench.clips:,} clips", bench.store()
    small = stats(bench, bench.clips)
    yield within(f"`stats`, {clips}", small, "`load`", bench.load().seconds, 1)
    with Store(directory) as store:
        first = store.clip_ids()[0]
        yield timed(f"`statistics()`, {clips}", time_call(lambda: statistics(store), 3))
        told = time_call(lambda: explain(store, first).text(), 9)
        yield timed(f"`explain().text()`, one of {clips}", told)
    yield timed(f"`explain`, one of {clips}", bench.command("explain", first, "--store", directory))
    ordinary = read(next(generate(1, bench.seed, stage=2)))
    yield timed("`timeline().svg()`, one clip", time_call(lambda: timeline(ordinary).svg(), 25))
    for hops in (200, DEFAULT_LIMITS.clip_segments - 1):
        long = read(chain(hops))
        traced = time_call(lambda long=long: explain(long).trace)
        yield timed(f"`explain().trace`, a chain of {hops} hops", traced)
        drawn = time_call(lambda long=long: timeline(long).svg())
        yield timed(f"`timeline().svg()`, a chain of {hops} hops", drawn)
    long = read(chain(200))
    evidence = time_call(lambda: explain(long).scenarios)
    yield timed("`explain().scenarios`, a chain of 200 hops", evidence)
    if bench.tenfold:
        more = bench.clips * 10
        large = stats(bench, more)
        yield within(f"`stats`, {more:,} clips", large, "`load`", bench.load(more).seconds, 1)
        yield within(f"`stats`, {more:,} clips", large, clips, small.seconds, 12)
