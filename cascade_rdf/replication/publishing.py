"""`publish`: compare a checkpoint with the ledger, and send the difference a batch at a time."""

import hashlib
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import pyoxigraph as ox

from cascade_rdf.annotation.documents import Problem
from cascade_rdf.errors import UsageError
from cascade_rdf.limits import MB
from cascade_rdf.names import clip_iri
from cascade_rdf.replication.credentials import Credentials
from cascade_rdf.replication.graph_store import (
    GraphStore,
    InternalError,
    RejectedError,
    ServerError,
    TooLargeError,
)
from cascade_rdf.replication.ledger import Entry, Ledger, open_ledger
from cascade_rdf.replication.receipt import Receipt
from cascade_rdf.shards import Progress, no_progress
from cascade_rdf.store.graphs import graphs_by_clip, ntriples

if TYPE_CHECKING:
    from cascade_rdf.store.store import Store

CONNECTIONS = 4
RETRIES = 5
#: An interrupted run has at most one batch to do again.
BATCH_GRAPHS = 200
BATCH_BYTES = 32 * MB


@dataclass
class PublishReport:
    """Counts of graphs. `problems` are those that the server lacks, or holds otherwise."""

    sent: int = 0
    deleted: int = 0
    unchanged: int = 0
    problems: list[Problem] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"Graphs: {self.sent} sent, {self.deleted} deleted, {self.unchanged} unchanged, "
            f"{len(self.problems)} not published."
        )


class _Graph(NamedTuple):
    name: str
    triples: bytes
    entry: Entry


def publish(
    store: "Store",
    url: str,
    *,
    credentials: Credentials | None = None,
    take_over: bool = False,
    connections: int = CONNECTIONS,
    retries: int = RETRIES,
    progress: Progress = no_progress,
) -> PublishReport:
    """Bring the Graph Store at `url` in step with every graph of the store's index.

    A graph that this store did not put there is left alone, unless it has the name of one of
    ours and `take_over` is set. `credentials` default to the environment's. After a ServerError
    or any other interruption, the next call resumes.
    """
    if connections < 1 or retries < 0:
        raise UsageError("connections must be at least 1, and retries at least 0")
    with ExitStack() as stack:
        server = GraphStore(url, credentials or Credentials.from_environment(), retries)
        stack.enter_context(closing(server))
        ledger = stack.enter_context(open_ledger(store.directory, server.address))
        version, quads = stack.enter_context(store.writer.checkpoints.open())
        threads = ThreadPoolExecutor(connections)
        stack.callback(threads.shutdown, cancel_futures=True)
        stack.callback(server.stop_retrying)

        run = _Run(server, ledger, threads, take_over)
        graphs, stamps = graphs_by_clip(quads, store.base), _stamps(store, version)
        run.delete_all_but({name for names in graphs.values() for name in names})
        for batch in _batches(run.stale(quads, graphs, stamps, progress)):
            run.send(batch)
        return run.report


def _stamps(store: "Store", version: str) -> dict[str | None, str]:
    """For each clip's IRI, a text that differs whenever its graphs in this checkpoint may."""
    revision, _, fingerprint, _ = version.split("-")
    rows = store.catalogue.db.execute(
        "SELECT clip_id, token FROM clips JOIN revisions ON number = revision WHERE revision <= ?",
        (int(revision),),
    )
    base = store.base
    return {clip_iri(clip_id, base): token + fingerprint for clip_id, token in rows}


def _batches(graphs: Iterable[_Graph]) -> Iterator[list[_Graph]]:
    batch, size = [], 0
    for graph in graphs:
        batch.append(graph)
        size += len(graph.triples)
        if len(batch) >= BATCH_GRAPHS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class _Run:
    """The ledger marks a graph as ours and unknown before a request, and as done only after."""

    def __init__(
        self, server: GraphStore, ledger: Ledger, threads: Executor, take_over: bool
    ) -> None:
        self.report = PublishReport()
        self._server, self._ledger, self._threads = server, ledger, threads
        self._take_over = take_over
        self._receipt = Receipt(server, ledger)
        self._receipt.reconcile()
        self._ours = ledger.entries()

    def delete_all_but(self, kept: set[str]) -> None:
        gone = (_Graph(name, b"", Entry()) for name in sorted(self._ours.keys() - kept))
        for batch in _batches(gone):
            names = [graph.name for graph in batch]
            self._ledger.enter(dict.fromkeys(names, Entry()))
            self.report.deleted += len(list(self._threads.map(self._server.delete, names)))
            self._receipt.renew()
            self._ledger.strike(names)

    def stale(
        self,
        quads: ox.Store,
        graphs: dict[str | None, list[str]],
        stamps: dict[str | None, str],
        progress: Progress,
    ) -> Iterator[_Graph]:
        """The graphs whose entries in the ledger are missing or out of date."""
        for clip, names in graphs.items():
            stamp = stamps.get(clip)
            for name in names:
                known = self._ours.get(name, Entry())
                if stamp is None or stamp != known.stamp:
                    triples = ntriples(quads, name)
                    digest = hashlib.sha256(b"\n".join(sorted(triples.split(b"\n")))).hexdigest()
                    if (entry := Entry(digest[:32], stamp)) != known:
                        yield _Graph(name, triples, entry)
                        continue
                self.report.unchanged += 1
            progress(int(clip is not None))

    def send(self, batch: list[_Graph]) -> None:
        due, done = [], {}
        for graph, state in zip(batch, self._threads.map(self._state, batch), strict=True):
            if state == "foreign":
                cause = "is on the server, not from this store; --take-over replaces it"
                self.report.problems.append(Problem(f"<{graph.name}>", cause))
            elif state == "same":
                done[graph.name] = graph.entry
                self.report.unchanged += 1
            else:
                due.append(graph)
        self._ledger.enter({graph.name: Entry() for graph in due})
        for graph, error in zip(due, self._threads.map(self._put, due), strict=True):
            if isinstance(error, InternalError):
                self._receipt.renew()  # which ends the run, unless only this graph is at fault
                cause = f"{self._server.name} fails on it with 500, though it takes other writes"
                self.report.problems.append(Problem(f"<{graph.name}>", cause))
            elif error:
                self.report.problems.append(Problem(f"<{graph.name}>", str(error)))
            else:
                done[graph.name] = graph.entry
                self.report.sent += 1
        if done:
            self._receipt.renew()
            self._ledger.enter(done)

    def _state(self, graph: _Graph) -> str:
        if known := self._ours.get(graph.name):
            return "same" if known.digest == graph.entry.digest else "due"
        try:
            theirs = self._server.get(graph.name, 2 * len(graph.triples) + MB)
        except TooLargeError:
            return "due" if self._take_over else "foreign"
        if not theirs:
            return "due"
        if not self._take_over:
            return "foreign"
        by_value = ox.Store()  # which spells each number as the index does
        by_value.extend(theirs)
        is_same = set(by_value) == set(ox.parse(graph.triples, ox.RdfFormat.N_TRIPLES))
        return "same" if is_same else "due"

    def _put(self, graph: _Graph) -> ServerError | None:
        try:
            self._server.put(graph.name, graph.triples)
        except (RejectedError, InternalError) as error:
            return error
        return None
