"""Worker processes that run any importable function under the time and memory limits."""

import os
import pickle
import select
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from cascade_rdf.errors import CascadeError
from cascade_rdf.limits import DEFAULT_LIMITS, MB, Limits
from cascade_rdf.querying.errors import BusyError, LimitError, TimeLimitError, limit_of
from cascade_rdf.querying.worker import OUT_OF_MEMORY

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")

#: More than the cores of a small machine, so that a few slow queries do not shut out the rest.
DEFAULT_WORKERS = max(4, os.cpu_count() or 1)
#: In a pool with a queue timeout, how many calls may wait for each worker.
QUEUE_PER_WORKER = 16
#: A pool's only call holds up the event loop for this long, in the hope of a quick reply.
_GLANCE_MS = 1

# A fresh interpreter neither inherits an open database, as a fork would, nor runs the caller's
# script again, as `multiprocessing` would.
_START = (
    "import sys; sys.path[:] = sys.argv[3:]; from cascade_rdf.querying.worker import serve; "
    "serve(int(sys.argv[1]), int(sys.argv[2]))"
)
# The engine makes and frees small blocks for every look-up; this lets the allocator keep them.
_TUNING = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=1000"}


class _Process:
    """One worker, and the connection to it."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.reusable = True
        self.connection, theirs = socket.socketpair()
        with theirs:
            arguments = [theirs.fileno(), int(limits.query_memory_mb * MB), *sys.path]
            self.child = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the parent
                env=_TUNING | os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # its buffers take memory
            )
        self._replies = os.fdopen(self.connection.fileno(), "rb", closefd=False)
        self._poll = select.poll()
        self._poll.register(self.connection, select.POLLIN)

    def send(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        call = pickle.dumps((function, arguments, self.limits.query_timeout_s))
        self.reusable = False  # until the reply has been read
        with suppress(ConnectionError):  # `receive` finds out why
            self.connection.sendall(call)

    async def replied(self, glance_ms: int) -> None:
        """Wait until `receive` has something to read."""
        if self._poll.poll(glance_ms):  # the event loop takes longer than a small query does
            return
        import asyncio

        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(descriptor := self.connection.fileno(), readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(descriptor)
        self.connection.setblocking(True)  # the loop changed this

    def receive(self) -> Any:
        try:
            value, error, bloated = pickle.load(self._replies)
        except (EOFError, ConnectionError, pickle.UnpicklingError):
            raise self._cause_of_death() from None
        self.reusable = not bloated
        if error is not None:
            raise error
        return value

    def _cause_of_death(self) -> CascadeError:
        status = self.child.wait()
        if status == -signal.SIGALRM:
            return TimeLimitError(f"stopped at {limit_of(self.limits, 'query_timeout_s')}")
        if status in (-signal.SIGABRT, OUT_OF_MEMORY):
            limit = limit_of(self.limits, "query_memory_mb")
            return LimitError(f"stopped for needing more memory than {limit}")
        if status in (-signal.SIGSEGV, -signal.SIGBUS):
            return LimitError(
                "nested too deeply, or too long a chain, for the limit of the engine's stack "
                "(ulimit -s)"
            )
        return BusyError(f"the worker was ended from outside (status {status}); try again")

    def end(self) -> None:
        self.child.kill()
        self.child.communicate()
        self._replies.close()
        self.connection.close()


class Pool:
    """Runs functions in up to `workers` processes, each started when it is first needed.

    Work that passes a limit, or whose caller gives up, really stops. A function must be importable,
    and its arguments and value picklable; what it raises reaches the caller. Threads and coroutines
    can share a pool. With a `queue_timeout_s`, a call that finds no worker in that time, or finds
    the queue full, raises `BusyError`.

    >>> pool = Pool()
    >>> pool.run(pow, 2, 10)
    1024
    >>> pool.close()
    """

    def __init__(
        self,
        limits: Limits = DEFAULT_LIMITS,
        workers: int = DEFAULT_WORKERS,
        queue_timeout_s: float | None = None,
    ) -> None:
        self.limits = limits
        self.workers = workers
        self.queue_timeout_s = queue_timeout_s
        self._lock = threading.Lock()
        self._turns = workers  # how many more calls may start now
        self._queue: deque[Future[None]] = deque()
        self._idle: list[_Process] = []
        self._processes: set[_Process] = set()
        self._end_processes = weakref.finalize(self, _end_all, self._processes)

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """The value of `function(*arguments)`, computed in a worker."""
        if turn := self._join_queue():
            try:
                turn.result(self.queue_timeout_s)
            except BaseException as error:
                raise self._leave_queue(turn, error) from None
        process = self._take()
        try:
            process.send(function, arguments)
            value: T = process.receive()
            return value
        finally:
            self._give_back(process)

    async def run_async(self, function: Callable[..., T], *arguments: Any) -> T:
        """As `run`, for asyncio. Cancelling it kills the work."""
        if turn := self._join_queue():
            import asyncio

            try:
                await asyncio.wait_for(asyncio.wrap_future(turn), self.queue_timeout_s)
            except BaseException as error:
                raise self._leave_queue(turn, error) from None
        process = self._take()
        try:
            process.send(function, arguments)
            await process.replied(_GLANCE_MS if self._turns == self.workers - 1 else 0)
            value: T = process.receive()
            return value
        finally:
            self._give_back(process)

    def close(self) -> None:
        """End every worker. Calls that are running or waiting raise `BusyError`."""
        with self._lock:
            self._end_processes()
            idle, self._idle = self._idle, []
        for process in idle:
            process.end()

    def _join_queue(self) -> "Future[None] | None":
        """Nothing if the call may start now; otherwise what tells it when."""
        with self._lock:
            if self._turns:
                self._turns -= 1
                return None
            full = len(self._queue) >= QUEUE_PER_WORKER * self.workers
            if full and self.queue_timeout_s is not None:
                raise self._busy()
            from concurrent.futures import Future

            self._queue.append(Future())
            return self._queue[-1]

    def _leave_queue(self, turn: "Future[None]", error: BaseException) -> BaseException:
        with self._lock:
            if not turn.cancel():  # the turn came at the last moment
                self._pass_turn()
            elif turn in self._queue:
                self._queue.remove(turn)
        return self._busy() if isinstance(error, TimeoutError) else error

    def _pass_turn(self) -> None:
        while self._queue:
            if (turn := self._queue.popleft()).set_running_or_notify_cancel():
                turn.set_result(None)
                return
        self._turns += 1

    def _take(self) -> _Process:
        with self._lock:
            try:
                if not self._end_processes.alive:
                    raise BusyError("the workers have been shut down")
                while self._idle:
                    if (process := self._idle.pop()).child.poll() is None:
                        return process
                    self._discard(process)
                self._processes.add(process := _Process(self.limits))
                return process
            except BaseException:
                self._pass_turn()
                raise

    def _give_back(self, process: _Process) -> None:
        with self._lock:
            if process.reusable and self._end_processes.alive:
                self._idle.append(process)
            else:
                self._discard(process)
            self._pass_turn()

    def _discard(self, process: _Process) -> None:
        self._processes.discard(process)
        process.child.kill()
        threading.Thread(target=process.end).start()  # freeing gigabytes takes a while

    def _busy(self) -> BusyError:
        return BusyError(f"all {self.workers} workers are busy (--workers); try again shortly")


def _end_all(processes: set[_Process]) -> None:
    for process in processes:
        process.child.kill()
        process.child.wait()
