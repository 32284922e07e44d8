"""`score` against `load` on the same corpus, at ten times the size, and at the segment limit."""

import json
import random
from collections.abc import Iterable, Iterator
from math import isqrt
from pathlib import Path
from typing import Any

from benchmarks.harness import Bench, Row, Timing, memory, timed, within
from cascade_rdf import Limits, generate
from cascade_rdf.limits import LINKS_PER_SEGMENT

Json = dict[str, Any]
SEGMENTS = Limits().clip_segments


def measure(bench: Bench) -> Iterable[Row]:
    once = _score_corpus(bench, bench.clips)
    work = f"score {bench.clips:,} noisy predictions"
    yield within(work, once, "loading the truth", bench.load().seconds, 1)
    yield memory(work, once, 1000)
    if bench.tenfold:
        tenfold = _score_corpus(bench, 10 * bench.clips)
        work = f"score {10 * bench.clips:,} noisy predictions"
        yield within(work, tenfold, f"{bench.clips:,} clips", once.seconds, 12)
        yield memory(work, tenfold, 1000)

    [ordinary] = generate(1, seed=bench.seed)
    truth = _written(bench.folder / "one-truth.jsonl", [ordinary])
    yield timed("score one ordinary clip", _score(bench, truth, truth, 1))
    for name, actions in _at_the_limit().items():
        document = {"video": ordinary["video"], "annotation": {"ego_vehicle": {"actions": actions}}}
        prediction = _written(bench.folder / "one-prediction.jsonl", [document])
        yield timed(
            f"score a prediction of {len(actions)} {name}", _score(bench, truth, prediction, 1)
        )


def _score_corpus(bench: Bench, clips: int) -> Timing:
    noisy = _noisy(generate(clips, seed=bench.seed, stage=bench.stage))
    prediction = _written(bench.folder / f"predictions-{clips}.jsonl", noisy)
    return _score(bench, bench.corpus(clips), prediction, clips)


def _score(bench: Bench, truth: Path, prediction: Path, clips: int) -> Timing:
    sides = "--truth", truth, "--prediction", prediction
    profile = "stage1" if bench.stage == 1 else "full"
    timing = bench.command("score", *sides, "--profile", profile, "--format", "json")
    report = json.loads(timing.result)
    if report["clips"] != clips or report["missing"]:
        raise RuntimeError(f"not every prediction in {prediction} was scored")
    return Timing(timing.seconds, timing.peak_mb)


def _noisy(documents: Iterable[Json]) -> Iterator[Json]:
    """Wrong types, times and causes, and overlooked agents: exact copies would be too easy."""
    chance = random.Random(0)
    for document in documents:
        annotation = document["annotation"]
        annotation["agents"] = [agent for agent in annotation["agents"] if chance.random() < 0.85]
        for actor in [annotation["ego_vehicle"], *annotation["agents"]]:
            for action in actor["actions"]:
                minutes, seconds = action["end_timestamp"].split(":")
                end_s = 60 * int(minutes) + float(seconds) + chance.gauss(0, 1)
                action["end_timestamp"] = f"{max(end_s, 0):.1f}"
                if chance.random() < 0.2:
                    action["type" if "type" in action else "action_type"] = "oxd:Decelerate"
                if chance.random() < 0.2:
                    action["because_of"] = ["Unknown"]
        yield document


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


def _written(path: Path, documents: Iterable[Json]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(document) + "\n" for document in documents)
    return path
