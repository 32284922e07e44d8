"""Compacts a served store's index in the background, so that no publish has to wait for it."""

import logging
import os
import sys
import threading
from pathlib import Path

import pyoxigraph as ox

from cascade_rdf.errors import CascadeError, StoreBusyError
from cascade_rdf.limits import MB, Limits
from cascade_rdf.querying.pool import Pool
from cascade_rdf.store.writer import COMPACT_AFTER_WRITES, Writer

#: A pause between writes of this length is taken for the end of a run of them.
QUIET_S = 1.0
#: After this many, it does not wait for a pause.
OVERDUE_WRITES = 10 * COMPACT_AFTER_WRITES
_RETRY_S = 600
_NO_LIMITS = Limits(query_timeout_s=float("inf"), query_memory_mb=sys.maxsize // MB)


class Compactor:
    """Takes compaction over from `writer`'s writes, until it is closed."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._closed = threading.Event()
        # The engine cannot be interrupted, so only a process lets the server stop at once.
        self._pool = Pool(_NO_LIMITS, workers=1)
        self._thread = threading.Thread(target=self._watch, daemon=True)
        writer.compacts = False
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._pool.close()
        self._thread.join()
        self._writer.compacts = True

    def _watch(self) -> None:
        writes = 0
        while not self._closed.wait(QUIET_S):
            try:
                earlier, writes = writes, self._writer.catalogue.uncompacted()
                if writes >= (COMPACT_AFTER_WRITES if writes == earlier else OVERDUE_WRITES):
                    self._writer.compact(lambda folder: self._pool.run(_optimize, folder))
            except StoreBusyError:
                self._closed.wait(30 * QUIET_S)
            except (CascadeError, OSError) as error:
                if not self._closed.is_set():
                    logging.getLogger(__name__).warning("could not compact the index: %s", error)
                    self._closed.wait(_RETRY_S)


def _optimize(folder: Path) -> None:
    os.setpriority(os.PRIO_PROCESS, 0, max(10, os.getpriority(os.PRIO_PROCESS, 0)))
    ox.Store(folder).optimize()
