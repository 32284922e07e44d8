"""`stats` against loading and at ten times the clips; `explain` on the hardest clips."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, time_call, timed, within
from cascade_rdf import read
from cascade_rdf.analysis.explanation import explain
from cascade_rdf.drawing.timeline import timeline
from cascade_rdf.limits import DEFAULT_LIMITS
from tests.analysis.scenes import chain


def measure(bench: Bench) -> Iterator[Row]:
    clips = f"{bench.clips:,} clips"
    small = bench.stats(bench.clips)
    yield within(f"`stats`, {clips}", small, "`load`", bench.load().seconds, 1)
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
        large = bench.stats(more)
        yield within(f"`stats`, {more:,} clips", large, "`load`", bench.load(more).seconds, 1)
        yield within(f"`stats`, {more:,} clips", large, clips, small.seconds, 12)
