"""`score` against `load` on the same corpus, at ten times the size, and at the segment limit."""

from collections.abc import Iterable
from math import isqrt

from benchmarks.harness import Bench, Row, Timing, memory, timed, within
from benchmarks.inputs import Json, predictions, written
from cascade_rdf import Limits, generate
from cascade_rdf.limits import LINKS_PER_SEGMENT

SEGMENTS = Limits().clip_segments


def measure(bench: Bench) -> Iterable[Row]:
    once = _score_corpus(bench, bench.clips)
    work = f"`score`, {bench.clips:,} noisy predictions"
    yield within(work, once, "loading the truth", bench.load().seconds, 1)
    yield memory(work, once, 1000)
    if bench.tenfold:
        tenfold = _score_corpus(bench, 10 * bench.clips)
        work = f"`score`, {10 * bench.clips:,} noisy predictions"
        yield within(work, tenfold, f"{bench.clips:,} clips", once.seconds, 12)
        yield memory(work, tenfold, 1000)

    [ordinary] = generate(1, seed=bench.seed)
    truth = written(bench.folder / "one-truth.jsonl", [ordinary])
    for name, actions in _at_the_limit().items():
        document = {"video": ordinary["video"], "annotation": {"ego_vehicle": {"actions": actions}}}
        prediction = written(bench.folder / f"{name}.jsonl", [document])
        yield timed(
            f"`score`, a prediction of {len(actions)} {name}", bench.score(truth, prediction, 1)
        )


def _score_corpus(bench: Bench, clips: int) -> Timing:
    return bench.score(bench.corpus(clips), predictions(bench, clips), clips)


def _at_the_limit() -> dict[str, list[Json]]:
    def stop(number: int, start: float, end: float, causes: Iterable[int]) -> Json:
        times = {"start_timestamp": f"{start:.2f}", "end_timestamp": f"{end:.2f}"}
        cited = [f"a{cause}" for cause in causes if 0 <= cause != number]
        return {"id": f"a{number}", "type": "oxd:Stop", "because_of": cited, **times}

    numbers, step_s = range(SEGMENTS), 20 / SEGMENTS
    clique = range(isqrt(LINKS_PER_SEGMENT * SEGMENTS))  # as many as the limit on links allows
    return {
        "actions in one chain": [stop(n, n * step_s, (n + 1) * step_s, [n - 1]) for n in numbers],
        "identical actions": [stop(n, 0, 20, []) for n in numbers],
        "actions that each cite all the others": [stop(n, 0, 20, clique) for n in clique],
    }
