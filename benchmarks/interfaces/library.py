"""Each function of the Python API, in a process of its own, so that the peak memory is its alone.

A call that takes under two seconds is timed warm. A longer one is timed once, imports and all.
"""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import mkdtemp

import cascade_rdf as api
from benchmarks.harness import Bench, Timing, time_call, time_process
from benchmarks.inputs import PEDESTRIAN_STOPS, embeddings, first_file, predictions

WARM_UNDER_S = 2
WARM_REPEATS = 5


@dataclass
class Given:
    """What a call works on."""

    clips: int
    seed: int
    stage: int
    profile: str
    corpus: str
    directory: str
    predictions: str
    embeddings: str
    labels: str
    scratch: str

    def new_path(self) -> Path:
        return Path(mkdtemp(dir=self.scratch), "new")

    @cached_property
    def store(self) -> "api.Store":
        return api.Store(self.directory)

    @cached_property
    def file(self) -> Path:
        return first_file(Path(self.corpus))

    @cached_property
    def one(self) -> "api.Annotation":
        return api.read(self.file)

    def scores(self) -> "api.Scores":
        return api.score(self.corpus, self.predictions, profile=self.profile)


def _load(given: Given) -> None:
    with api.Store(given.new_path(), create=True) as store:
        assert store.load(given.corpus).added == given.clips


def _count(items: Iterator) -> int:
    return sum(1 for _ in items)


#: These take one clip, so the size of the corpus is nothing to them.
ON_ONE_CLIP: dict[str, Callable[[Given], object]] = {
    "read()": lambda given: api.read(given.file),
    "to_json()": lambda given: api.to_json(given.one),
    "to_openlabel()": lambda given: api.to_openlabel(given.one),
    "timeline().svg()": lambda given: api.timeline(given.one).svg(),
    "differences()": lambda given: api.differences(given.one, given.one),
    "check_consistency()": lambda given: api.check_consistency(given.file),
}
#: rdflib holds the whole graph in Python objects, which suits no large corpus.
IN_MEMORY: dict[str, Callable[[Given], object]] = {
    "to_graph()": lambda given: api.to_graph(given.corpus),
}
ON_ANY_SIZE: dict[str, Callable[[Given], object]] = {
    "generate()": lambda given: _count(api.generate(given.clips, given.seed, given.stage)),
    "read_all()": lambda given: _count(api.read_all(given.corpus)),
    "convert()": lambda given: api.convert(given.corpus, to="nquads", output=given.new_path()),
    "validate()": lambda given: api.validate(given.corpus, profile=given.profile),
    "score()": Given.scores,
    "select_candidates()": lambda given: api.select_candidates(
        given.embeddings, given.labels, max(1, given.clips // 100)
    ),
    "Store.load()": _load,
    "Store.query()": lambda given: given.store.query(PEDESTRIAN_STOPS),
    "Store.annotation()": lambda given: given.store.annotation(given.one.clip_id),
    "explain().text()": lambda given: api.explain(given.store, given.one.clip_id).text(),
    "statistics()": lambda given: api.statistics(given.store),
    "export()": lambda given: api.export(given.store, "nquads", given.new_path()),
}
CALLS = ON_ONE_CLIP | IN_MEMORY | ON_ANY_SIZE


def measure(bench: Bench, clips: int) -> Iterator[tuple[str, Timing]]:
    inputs = bench.corpus(clips), bench.store(clips), predictions(bench, clips)
    paths = [str(path) for path in (*inputs, *embeddings(bench, clips))]
    calls = (
        CALLS if clips == 1 else IN_MEMORY | ON_ANY_SIZE if clips <= bench.clips else ON_ANY_SIZE
    )
    for name in calls:
        with bench.scratch() as folder:
            given = json.dumps([clips, bench.seed, bench.stage, bench.profile, *paths, str(folder)])
            process = time_process([sys.executable, "-m", __name__, name, given])
        yield f"`{name}`", Timing(float(process.result), process.peak_mb)


def _seconds(call: Callable[[], object]) -> float:
    first = time_call(call).seconds
    return first if first > WARM_UNDER_S else time_call(call, WARM_REPEATS).seconds


if __name__ == "__main__":
    print(_seconds(partial(CALLS[sys.argv[1]], Given(*json.loads(sys.argv[2])))))
