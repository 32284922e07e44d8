"""The writer's private copy of the index. Nobody sees it until it is published as a checkpoint."""

import fcntl
import os
import secrets
import shutil
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

import pyoxigraph as ox

from cascade_rdf.checkpoints import Checkpoints
from cascade_rdf.limits import MB

#: Bulk loads of this size keep memory level and run beside the workers.
BATCH_BYTES = 24 * MB
#: Below this, a transaction is quicker than a bulk load and leaves no small files behind.
BULK_BYTES = 2 * MB


class WorkingIndex:
    """Starts as the checkpoint called `origin`, or empty. A crash only ever loses this copy."""

    def __init__(self, checkpoints: Checkpoints, origin: str | None) -> None:
        self.origin = origin
        self._checkpoints = checkpoints
        self._pending: list[bytes] = []
        self._pending_bytes = 0
        self._bulk_loaded = False
        self._loader = ThreadPoolExecutor(1)  # so that the workers are fed during a bulk load
        self._loading: Future[None] | None = None
        self.folder = folder = checkpoints.folder / f"working-{secrets.token_hex(6)}"
        with ExitStack() as cleanup:
            folder.mkdir(parents=True)
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            held = os.open(folder, os.O_RDONLY)
            cleanup.callback(os.close, held)
            fcntl.flock(held, fcntl.LOCK_SH)  # or the next writer would sweep it away
            if origin:
                source = checkpoints.folder / origin
                shutil.copytree(source, folder, copy_function=_share, dirs_exist_ok=True)
            self._cleanup = cleanup.pop_all()

    @cached_property
    def _quads(self) -> ox.Store:
        """Opened on first use. Until then, another process may work on `folder`."""
        return ox.Store(self.folder)

    def drop(self, graph: str) -> None:
        name = ox.NamedNode(graph)
        if self.origin and self._quads.contains_named_graph(name):
            self._quads.remove_graph(name)

    def add(self, quads: bytes) -> None:
        """Add N-Quads that are known to be well-formed."""
        self._pending.append(quads)
        self._pending_bytes += len(quads)
        if self._pending_bytes >= BATCH_BYTES:
            self._start_loading()

    def compact(self, is_due: bool) -> bool:
        """Compact it after a bulk load, or if that is due anyway. Says whether it did."""
        self._flush()
        if is_due := is_due or self._bulk_loaded:
            self._quads.optimize()  # queries are several times slower over overlapping files
            self._bulk_loaded = False
        return is_due

    def publish(self, name: str, commit: Callable[[], None]) -> None:
        self._flush()
        self._checkpoints.publish(self._quads, name, commit)
        self.origin = name

    def close(self) -> None:
        self._loader.shutdown()
        self._loading = None
        vars(self).pop("_quads", None)  # the only way to close it
        self._cleanup.close()

    def _flush(self) -> None:
        self._start_loading()
        self._finish_loading()

    def _finish_loading(self) -> None:
        if self._loading:
            self._loading.result()

    def _start_loading(self) -> None:
        self._finish_loading()
        is_bulk = self._pending_bytes >= BULK_BYTES
        load = self._quads.bulk_load if is_bulk else self._quads.load
        quads, self._pending, self._pending_bytes = b"".join(self._pending), [], 0
        self._loading = self._loader.submit(load, quads, ox.RdfFormat.N_QUADS, lenient=True)
        self._bulk_loaded |= is_bulk


def _share(source: str, target: str) -> None:
    """RocksDB never changes a table file, so the copy can link to it."""
    if Path(source).suffix == ".sst":
        with suppress(OSError):
            return os.link(source, target)
    shutil.copyfile(source, target)
    return None
