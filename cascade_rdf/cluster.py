"""A Dask cluster as an executor for shards. Documents and results travel over its connections."""

import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

import pyoxigraph as ox

from cascade_rdf import resources
from cascade_rdf.errors import UsageError, WorkerError

T = TypeVar("T")

#: How long to wait for a scheduler to answer, or for a cluster to have a worker.
PATIENCE_S = 30.0
_LOOK_EVERY_S = 1.0
#: All the code that a shard runs.
_CODE = "annotation integration mapping querying reasoning scoring store validation".split()  # noqa: SIM905
_SAME_RELEASE = "install the same cascade-rdf and pyoxigraph there as here, and restart it"


class Cluster(Executor):
    """The Dask cluster whose scheduler is at `address`, for any `executor=`. Use it in `with`.

    Dask runs a lost worker's shards again. What it cannot mend raises WorkerError.
    """

    def __init__(self, address: str, patience_s: float = PATIENCE_S) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError("a scheduler needs Dask: pip install 'cascade-rdf[dask]'") from None
        self.address, self._patience_s = address, patience_s
        if not address.rpartition(":")[2].isdecimal():
            raise UsageError(f"a scheduler's address is like tcp://HOST:8786, not {address!r}")
        try:
            self._client = distributed.Client(address, timeout=patience_s, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError, OverflowError) as error:
            cause = str(error) or "no answer"
            raise WorkerError(f"cannot reach a Dask scheduler at {address}: {cause}") from None
        self._executor = self._client.get_executor(pure=False)
        #: How many shards the cluster runs at once, when it was last asked.
        self.workers = 0
        try:
            self._await_workers()
            self._check_workers()
        except BaseException:
            self.shutdown()
            raise

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        with self._failures_explained():
            if time.monotonic() > self._next_look:
                self._await_workers()
            call = _sealed(partial(fn, *args, **kwargs))
            return _Watched(self, self._executor.submit(pickle.loads, call))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Disconnect, which drops unfinished work. The cluster itself keeps running."""
        self._client.close()

    def outcome(self, remote: Future[bytes]) -> Any:
        """The value of a submitted call, for as long as the cluster can still give one."""
        with self._failures_explained():
            while not (wait([remote], _LOOK_EVERY_S).done or remote.cancelled()):
                self._await_workers()
            return pickle.loads(remote.result())

    def _await_workers(self) -> None:
        deadline = time.monotonic() + self._patience_s
        while not (threads := self._threads()):
            if time.monotonic() > deadline:
                raise WorkerError(
                    f"the cluster at {self.address} has had no workers for "
                    f"{self._patience_s:g} s; start some with `dask worker {self.address}`"
                )
            time.sleep(0.1)
        self.workers, self._next_look = threads, time.monotonic() + _LOOK_EVERY_S

    def _threads(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        try:
            return sum(self._client.nthreads(callback_timeout=self._patience_s).values())
        except (OSError, CancelledError):
            raise self._lost() from None

    def _check_workers(self) -> None:
        """Fail before any work is done. A worker that joins later is checked by its shards."""
        with self._failures_explained():
            answers = self._client.run(pickle.loads, _sealed(int), on_error="return")
        for worker, answer in sorted(answers.items()):
            if isinstance(answer, WorkerError | ImportError | AttributeError):
                raise WorkerError(f"the worker at {worker} has other code: {_SAME_RELEASE}")

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker:
            raise WorkerError(
                "one shard ended several workers in turn; give them more memory (--memory-limit)"
            ) from None
        except ImportError as error:
            raise WorkerError(f"a worker lacks code ({error}): {_SAME_RELEASE}") from None
        except CancelledError:
            raise self._lost() from None
        except Exception:
            self._threads()  # Dask has many errors for a scheduler that has gone
            raise

    def _lost(self) -> WorkerError:
        return WorkerError(f"lost the Dask cluster at {self.address}; run the command again")


class _Watched(Future[T]):
    """Dask alone would wait for ever on a cluster that has no workers left."""

    def __init__(self, cluster: Cluster, remote: Future[bytes]) -> None:
        super().__init__()
        self._cluster, self._remote = cluster, remote

    def result(self, timeout: float | None = None) -> T:
        value: T = self._cluster.outcome(self._remote)
        return value

    def done(self) -> bool:
        return self._remote.done()

    def cancel(self) -> bool:
        return self._remote.cancel()


@dataclass
class _Call:
    """Unpickling this makes the call. So the scheduler sees only bytes, and needs only Dask."""

    work: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _run, (_release(), self.work)


def _sealed(call: Callable[[], object]) -> bytes:
    return pickle.dumps(_Call(pickle.dumps(call)))


def _run(release: str, work: bytes) -> bytes:
    if release != _release():
        raise WorkerError(f"a worker of the cluster has other code: {_SAME_RELEASE}")
    return pickle.dumps(pickle.loads(work)())


@cache
def _release() -> str:
    """A version number would miss an edited checkout, and so a different graph."""
    return resources.digest(*_CODE).hex() + ox.__version__
