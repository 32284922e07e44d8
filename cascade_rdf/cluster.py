"""A Dask cluster as an executor for shards. Documents and results travel over its connections."""

import pickle
import pkgutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import pyoxigraph as ox

from cascade_rdf import resources
from cascade_rdf.errors import UsageError, WorkerError

T = TypeVar("T")

#: How long to wait for a scheduler to answer, or for a cluster to have a worker.
PATIENCE_S = 30.0
_LOOK_EVERY_S = 1.0
_LONGEST_PATIENCE_S = 1e7  # Dask takes no infinity
#: No shard runs these, and `service` is inside the package only in a wheel.
_FRONTS = ("cli", "service")
_SAME_RELEASE = "install the same cascade-rdf and pyoxigraph there as here, and restart it"


class Cluster(Executor):
    """The Dask cluster whose scheduler is at `address`, for any `executor=`. Use it in `with`.

    Dask runs a lost worker's shards again. What it cannot mend raises WorkerError.
    """

    def __init__(self, address: str, patience_s: float = PATIENCE_S) -> None:
        self.address, self._patience_s = address, min(patience_s, _LONGEST_PATIENCE_S)
        self._client = _connect(address, self._patience_s)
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


def _connect(address: str, patience_s: float) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("a scheduler needs Dask: pip install 'cascade-rdf[dask]'") from None
    port = address.rpartition(":")[2]
    if not (port.isdecimal() and int(port) < 2**16):  # a larger one would wrap round
        raise UsageError(f"a scheduler's address is like tcp://HOST:8786, not {address!r}")

    class Bounded(Client):  # type: ignore[misc]
        def start(self, **options: Any) -> None:
            try:  # Dask's own timeout misses a port that accepts and stays silent, as HTTP does
                super().start(callback_timeout=patience_s + 1, **options)
            except BaseException:
                with suppress(Exception):  # left half open, it would stall the exit
                    self.close()
                raise

    try:
        return Bounded(address, timeout=patience_s, set_as_default=False)
    except Exception as error:  # each kind of wrong address has its own
        cause = str(error) or "no answer"
        raise WorkerError(f"cannot reach a Dask scheduler at {address}: {cause}") from None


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
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    packages = sorted(one.name for one in modules if one.ispkg and one.name not in _FRONTS)
    return resources.digest(*packages).hex() + ox.__version__
