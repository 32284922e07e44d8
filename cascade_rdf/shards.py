"""Clips are independent, so work on them is done a shard at a time, on any executor."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import TypeVar

import pyoxigraph as ox

from cascade_rdf.annotation.documents import Document, Problem
from cascade_rdf.errors import DataError, WorkerError
from cascade_rdf.limits import DEFAULT_LIMITS, Limits
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import DEFAULT_BASE

#: About 50 ordinary clips. N-Triples says the same in about ten times the bytes.
SHARD_BYTES = 300_000
SHARD_CLIPS = 100
_NTRIPLES_DILUTION = 10
#: Results wait in memory for their turn, so even the largest cluster gets no more at once.
MOST_IN_FLIGHT = 256

Item = TypeVar("Item")
Result = TypeVar("Result")
#: Called with each number of clips that are done.
Progress = Callable[[int], object]


def no_progress(clips: int) -> None:
    pass


@dataclass(frozen=True)
class Recipe:
    """All that decides what becomes of a document. Users' own knowledge is held as Turtle."""

    base: str = DEFAULT_BASE
    profile: str = "stage1"
    shapes: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    axioms: tuple[str, ...] = ()
    limits: Limits = DEFAULT_LIMITS


@dataclass
class Shard:
    """Some clips, no two with the same id, and the input beside them that could not be read."""

    clips: list[Clip] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @classmethod
    def read(cls, batch: Iterable[Document | Problem], recipe: Recipe) -> "Shard":
        shard = cls()
        for item in batch:
            if isinstance(item, Problem):
                shard.problems.append(item)
                continue
            try:
                shard.clips.append(Clip.read(item, recipe.base, recipe.limits))
            except DataError as error:
                shard.problems.append(Problem(item.name, str(error)))
        return shard

    @cached_property
    def graph(self) -> ox.Store:
        """A throwaway store with every clip's asserted triples in its default graph."""
        graph = ox.Store()
        triples = "".join(clip.triples for clip in self.clips)
        graph.load(triples, ox.RdfFormat.N_TRIPLES, lenient=True)
        return graph

    def position_of(self, iri: str) -> int | None:
        """The position in `clips` of the clip that an IRI lies in."""
        end = iri.find("/", self._base_length)
        return self._positions.get(iri if end < 0 else iri[:end])

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {clip.iri: position for position, clip in enumerate(self.clips)}

    @cached_property
    def _base_length(self) -> int:
        return self.clips[0].iri.rindex("/") + 1


def batches(
    items: Iterable[Document | Problem], scale: int = 1
) -> Iterator[list[Document | Problem]]:
    """The input in order, cut into what makes one shard, of `scale` times the usual size."""
    batch: list[Document | Problem] = []
    clip_ids: set[str] = set()
    size = 0
    for item in items:
        if isinstance(item, Document):
            is_full = size >= scale * SHARD_BYTES or len(batch) >= scale * SHARD_CLIPS
            if is_full or item.clip_id in clip_ids:
                yield batch
                batch, clip_ids, size = [], set(), 0
            clip_ids.add(item.clip_id)
            size += len(item.content) // (1 if item.syntax == "json" else _NTRIPLES_DILUTION)
        batch.append(item)
    if batch:
        yield batch


def map_shards(
    work: Callable[[Item], Result],
    shards: Iterable[Item],
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """`map(work, shards)` with a bounded number in flight: on `executor`, or on `jobs` processes.

    A job too small to repay starting processes runs in this one. An executor whose size
    can change, as a cluster's does, gives it as `workers`.
    """
    shards = iter(shards)
    first = list(islice(shards, 4))
    if executor is None and (jobs == 1 or len(first) < 4):
        yield from map(work, chain(first, shards))
        return
    if executor is None:
        import loky  # unlike multiprocessing, it needs no `__main__` guard and never only forks

        jobs = jobs or loky.cpu_count()
        executor = loky.get_reusable_executor(
            jobs, initializer=_end_with_parent, initargs=(os.getpid(),)
        )
    in_flight: deque[Future[Result]] = deque()
    try:
        for shard in chain(first, shards):
            in_flight.append(executor.submit(work, shard))
            workers = getattr(executor, "workers", None) or jobs or os.cpu_count() or 1
            while len(in_flight) >= min(4 * workers, MOST_IN_FLIGHT):
                yield in_flight.popleft().result()
        while in_flight:
            yield in_flight.popleft().result()
    except BrokenExecutor:
        raise WorkerError(
            "a worker process was killed, perhaps for lack of memory; try again with fewer --jobs"
        ) from None
    finally:
        for future in in_flight:
            future.cancel()


def _end_with_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
