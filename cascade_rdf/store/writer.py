"""The one writer. A write is one catalogue transaction and one new checkpoint, or nothing.

The transaction commits first. After a crash between the two, the next write brings the newest
checkpoint up to date from the catalogue, by the same code that rebuilds an index.
"""

import fcntl
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph as ox

from cascade_rdf.annotation.documents import Document, Problem
from cascade_rdf.checkpoints import Checkpoints
from cascade_rdf.errors import StorageError
from cascade_rdf.limits import Limits
from cascade_rdf.mapping.clips import in_graph
from cascade_rdf.names import (
    ALIGNMENTS_GRAPH,
    AXIOMS_GRAPH,
    ONTOLOGY_GRAPH,
    clip_iri,
    derived_graph,
)
from cascade_rdf.shards import Progress, batches, map_shards, no_progress
from cascade_rdf.store import provenance
from cascade_rdf.store.catalogue import Catalogue, busy
from cascade_rdf.store.index import WorkingIndex
from cascade_rdf.store.knowledge import Knowledge
from cascade_rdf.vocabulary import vocabulary

if TYPE_CHECKING:
    from cascade_rdf.store.pipeline import Processed

#: Long enough to sit out the publishing of one clip, but not a load.
LOCK_PATIENCE_S = 1.0
#: Each small write leaves files that every query has to look into.
COMPACT_AFTER_WRITES = 25


@dataclass(frozen=True)
class Workers:
    """Where shards run, and whom to tell how many clips are done."""

    jobs: int | None = None
    executor: Executor | None = None
    progress: Progress = no_progress


class Writer:
    """Holds the store's lock only during a write, and keeps its working index between writes."""

    def __init__(self, directory: Path, catalogue: Catalogue, limits: Limits) -> None:
        self.directory, self.catalogue, self.limits = directory, catalogue, limits
        self.checkpoints = Checkpoints(directory)
        self.compacts = True  # whether a write compacts the index when that is due
        self._turn = threading.Lock()
        self._index: WorkingIndex | None = None

    def knowledge(self) -> Knowledge:
        return Knowledge(**self.catalogue.setting("knowledge", {}))

    def indexed(self, knowledge: Knowledge) -> tuple[str | None, int]:
        """The newest checkpoint and its revision, if it was made from this very catalogue."""
        name = self.checkpoints.current() or ""
        with suppress(ValueError):
            revision, token, fingerprint, _ = name.split("-")
            expected = self.catalogue.token(int(revision)), knowledge.fingerprint()
            if (token, fingerprint) == expected and (self.checkpoints.folder / name).is_dir():
                return name, int(revision)
        return None, 0

    def is_behind(self) -> bool:
        name, revision = self.indexed(self.knowledge())
        return name is None or revision != self.catalogue.revision()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The store's one turn to write. Alone, it suits changes that the index does not show."""
        deadline = time.monotonic() + LOCK_PATIENCE_S  # threads in line do not each wait anew
        with self._turn, self._locked(deadline), self.catalogue.transaction():
            yield

    @contextmanager
    def write(self, workers: Workers | None = None) -> Iterator["Write"]:
        with self.transaction():
            write = Write(self, workers or Workers())
            try:
                yield write
                write.finish()
            except BaseException as error:
                if write.has_touched_index:
                    self.close()
                if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
                    raise StorageError(f"cannot write to {self.directory}: {error}") from error
                raise
            finally:
                with suppress(OSError):
                    self.checkpoints.sweep()

    def compact(self, optimize: Callable[[Path], None]) -> None:
        """Have a copy of the index optimized while writes go on, then catch it up and publish."""
        with ExitStack() as unless_adopted:
            with self.transaction():  # or another writer could sweep the copy as it is made
                knowledge = self.knowledge()
                origin, revision = self.indexed(knowledge)
                if origin is None:
                    return
                copy = WorkingIndex(self.checkpoints, origin)
                unless_adopted.callback(copy.close)
            optimize(copy.folder)
            with self.write(Workers(jobs=1)) as write:
                if write.knowledge == knowledge:
                    unless_adopted.pop_all()
                    self.close()
                    self._index = copy
                    write.start_from(origin, revision)

    def working_index(self, origin: str | None) -> WorkingIndex:
        if self._index is None or origin is None or self._index.origin != origin:
            self.close()
            self._index = WorkingIndex(self.checkpoints, origin)
        return self._index

    def close(self) -> None:
        if self._index:
            self._index.close()
            self._index = None

    @contextmanager
    def _locked(self, deadline: float) -> Iterator[None]:
        with (self.directory / "writer.lock").open("a") as lock:
            while True:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if time.monotonic() > deadline:
                        raise busy(self.directory) from None
                    time.sleep(0.02)
            yield


class Write:
    """The changes of one write. If it makes none and the index is current, it costs nothing."""

    def __init__(self, writer: Writer, workers: Workers) -> None:
        self.catalogue, self.workers, self._writer = writer.catalogue, workers, writer
        self.knowledge, self.limits = writer.knowledge(), writer.limits

    @cached_property
    def revision(self) -> int:
        return self.catalogue.new_revision()

    @property
    def has_touched_index(self) -> bool:
        return "_index" in vars(self)

    def start_from(self, origin: str, revision: int) -> None:
        """Build on the writer's index, a compacted copy of this older checkpoint."""
        self._start = origin, revision
        self.catalogue.set("compacted", self.revision)  # what it lacks is added in one piece

    def learn(self, knowledge: Knowledge) -> None:
        """Treat every clip by this from now on. Call it before any other change."""
        if knowledge != self.knowledge:
            from cascade_rdf.store.pipeline import check_recipe

            check_recipe(knowledge.recipe(self.limits))
            self.catalogue.set("knowledge", asdict(knowledge))
            self.knowledge = knowledge

    def process(
        self, documents: Iterable[Document | Problem], limits: Limits | None = None
    ) -> Iterator["Processed | Problem"]:
        """Read, validate and infer, a shard at a time. This alone changes nothing."""
        from cascade_rdf.store.pipeline import process  # readers never need the stages

        work = partial(process, recipe=self.knowledge.recipe(limits or self.limits))
        shards = map_shards(work, batches(documents), self.workers.jobs, self.workers.executor)
        for processed, problems in shards:
            yield from problems
            yield from processed
            self.workers.progress(len(processed) + len(problems))

    def put(self, clip: "Processed", reviewed: bool = False) -> None:
        """Serve a clip from this document, in place of any other."""
        document_id = self.catalogue.keep(clip.document, clip.generated_by)
        self.catalogue.serve(clip.document.clip_id, document_id, self.revision, reviewed)
        self._index_clip(clip, reviewed)

    def remove(self, clip_id: str) -> None:
        self.catalogue.serve(clip_id, None, self.revision, reviewed=False)
        self.catalogue.set_findings(clip_id, [])
        self._drop_clip(clip_id)

    def attach(self, graph: str, triples: str | None) -> None:
        self.catalogue.attach(graph, triples, self.revision)

    def finish(self) -> None:
        """Index whatever the starting checkpoint lacks, commit and publish."""
        origin, indexed = self._start
        if origin and indexed == self.catalogue.revision():
            return
        self._catch_up(self.catalogue.changed(indexed, self.revision))
        for graph, triples in self.catalogue.graphs_changed(indexed):
            self._index.drop(graph)
            self._index.add(in_graph(triples or "", graph).encode())
        self._index.drop(provenance.people_graph(self.knowledge.base))
        self._index.add(provenance.people(self.catalogue, self.knowledge.base))
        is_due = self._writer.compacts and self.catalogue.uncompacted() >= COMPACT_AFTER_WRITES
        if self._index.compact(is_due):
            self.catalogue.set("compacted", self.revision)
        token = self.catalogue.token(self.revision)
        name = f"{self.revision}-{token}-{self.knowledge.fingerprint()}-{secrets.token_hex(2)}"
        self._index.publish(name, self.catalogue.db.commit)

    @cached_property
    def _start(self) -> tuple[str | None, int]:
        return self._writer.indexed(self.knowledge)

    @cached_property
    def _index(self) -> WorkingIndex:
        origin, _ = self._start
        index = self._writer.working_index(origin)
        if origin is None:
            index.add(_schema_quads(self.knowledge).encode())
        return index

    def _catch_up(self, clip_ids: list[str]) -> None:
        def documents() -> Iterator[Document]:
            for clip_id in clip_ids:
                if document := self.catalogue.document(clip_id):
                    yield document
                else:
                    self._drop_clip(clip_id)

        for clip in self.process(documents(), self.limits.for_stored_clips()):
            if isinstance(clip, Problem):
                raise StorageError(f"a stored document cannot be indexed: {clip}")
            served = self.catalogue.served(clip.document.clip_id)
            self._index_clip(clip, bool(served and served.reviewed))

    def _index_clip(self, clip: "Processed", reviewed: bool) -> None:
        clip_id = clip.document.clip_id
        self.catalogue.set_findings(clip_id, clip.findings)
        self._drop_clip(clip_id)
        self._index.add(clip.quads)
        if reviewed:
            self._index.add(
                provenance.clip_provenance(self.catalogue, clip_id, self.knowledge.base)
            )

    def _drop_clip(self, clip_id: str) -> None:
        clip = clip_iri(clip_id, self.knowledge.base)
        self._index.drop(clip)
        self._index.drop(derived_graph(clip))
        self._index.drop(provenance.provenance_graph(clip))


def _schema_quads(knowledge: Knowledge) -> str:
    """The ontology, the user's axioms and the alignments, each in a graph of its own."""
    from cascade_rdf.integration.alignments import alignment_triples

    ontology = set(vocabulary().triples)
    axioms = {
        quad.triple
        for text in knowledge.axioms.values()
        for quad in ox.parse(text, ox.RdfFormat.TURTLE, rename_blank_nodes=True)
    }
    graphs = {
        ONTOLOGY_GRAPH: ontology,
        AXIOMS_GRAPH: axioms - ontology,  # a triple in two graphs would match twice
        ALIGNMENTS_GRAPH: set(alignment_triples()) - axioms,
    }
    return "".join(f"{triple} <{name}> .\n" for name, graph in graphs.items() for triple in graph)
