"""The inside of a worker process: run each call that arrives, under limits the kernel enforces.

Oxigraph can be neither interrupted nor told that memory has run out, so a limit ends the whole
process, and the parent reads the cause from its exit status.
"""

import os
import pickle
import resource
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from cascade_rdf.errors import CascadeError

OUT_OF_MEMORY = 86  # exit status

_RSS_UNIT = 1 if os.uname().sysname == "Darwin" else 1024
_LONGEST_TIMER_S = 1e8
_allowance: int | None = None  # bytes; None outside a worker


def serve(descriptor: int, memory_bytes: int) -> None:
    """Answer `(function, arguments, timeout_s)` with `(value, error, bloated)`, until the end."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _allow(memory_bytes)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the engine's last words mean nothing to users
    connection = socket.socket(fileno=descriptor)
    calls = os.fdopen(descriptor, "rb", closefd=False)
    # The allocator keeps what a hungry call took, so such a worker asks to be replaced.
    bloated_at = _peak_bytes() + memory_bytes // 4
    try:
        while calls.peek(1):
            connection.sendall(_reply(calls, bloated_at))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)


def _reply(calls: BinaryIO, bloated_at: int) -> bytes:
    try:
        function, arguments, timeout_s = pickle.load(calls)
        signal.setitimer(signal.ITIMER_REAL, min(timeout_s, _LONGEST_TIMER_S))
        return pickle.dumps((function(*arguments), None, _peak_bytes() > bloated_at))
    except MemoryError:
        raise
    except CascadeError as error:
        return pickle.dumps((None, error, _peak_bytes() > bloated_at))
    except Exception as error:
        import traceback

        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return pickle.dumps((None, error, True))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _allow(memory_bytes: int) -> None:
    """Let this process take that much more memory than it has now."""
    global _allowance
    _allowance = memory_bytes
    # Without /proc there is no limit to enforce; a ValueError means that the system's is lower.
    with suppress(FileNotFoundError, ValueError, OverflowError):
        taken = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (taken + memory_bytes, hard))


@contextmanager
def uncounted() -> Iterator[None]:
    """For opening a database, whose threads reserve memory by the core and barely touch it."""
    if _allowance is None:
        yield
        return
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (hard, hard))
    try:
        yield
    finally:
        _allow(_allowance)


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_UNIT


def _end_with_parent() -> None:
    """Standard input carries nothing: it closes when the parent ends, however that happens."""
    os.read(0, 1)
    os._exit(0)
