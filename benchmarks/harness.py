"""What every benchmark shares: corpora, stores, timing with peak memory, and rows of results."""

import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import psutil

from cascade_rdf.synthesis import write_corpus

RELEASE_CLIPS = 2066
COMMAND = [sys.executable, "-m", "cascade_rdf"]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float | None = None  # resident, of all the processes that did the work together
    result: Any = field(default=None, repr=False)


@dataclass(frozen=True)
class Row:
    """One line of the table. `figure` is what the target is about: often a ratio to a peer."""

    work: str
    seconds: float | None = None
    peak_mb: float | None = None
    against: str = ""  # what the figure compares, with the peer's own time
    figure: float | None = None
    target: tuple[Literal[">=", "<="], float] | None = None

    @property
    def met(self) -> bool | None:
        if self.target is None or self.figure is None:
            return None
        relation, bound = self.target
        return self.figure >= bound if relation == ">=" else self.figure <= bound


@dataclass
class Bench:
    """One run. Corpora and stores are made once, and shared by all benchmarks."""

    folder: Path
    clips: int = RELEASE_CLIPS
    seed: int = 0
    stage: int = 1
    tenfold: bool = True  # whether to measure ten times the clips too
    _loads: dict[int, Timing] = field(default_factory=dict)

    def corpus(self, clips: int | None = None) -> Path:
        clips = clips or self.clips
        folder = self.folder / f"corpus-{clips}"
        if not folder.exists():
            write_corpus(folder, clips, seed=self.seed, stage=self.stage)
        return folder

    def load(self, clips: int | None = None) -> Timing:
        """The `load` command on that corpus, into a new store."""
        clips = clips or self.clips
        if clips not in self._loads:
            store = self.folder / f"store-{clips}"
            self._loads[clips] = self.command("load", self.corpus(clips), "--store", store)
        return self._loads[clips]

    def store(self, clips: int | None = None) -> Path:
        """The store that `load` made. Copy it before changing it."""
        self.load(clips)
        return self.folder / f"store-{clips or self.clips}"

    def command(self, *arguments: Any, status: int = 0) -> Timing:
        """Time `cascade-rdf ...` from start to exit. The result is its standard output."""
        return time_process([*COMMAND, *arguments], status)


def time_process(arguments: list[Any], status: int = 0) -> Timing:
    peak, done = [0], threading.Event()

    def watch(root: psutil.Process) -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                peak[0] = max(peak[0], sum(one.memory_info().rss for one in family))

    started = time.perf_counter()
    with psutil.Popen(
        list(map(str, arguments)), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        threading.Thread(target=watch, args=(process,), daemon=True).start()
        output, errors = process.communicate()
        seconds = time.perf_counter() - started
        done.set()
    if process.returncode != status:
        raise RuntimeError(f"{arguments} ended with {process.returncode}: {errors.decode()}")
    return Timing(seconds, peak[0] / 1e6 or None, output)


def time_call(call: Callable[[], Any], repeats: int = 1) -> Timing:
    """The median time of a call in this process, and its last result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - started)
    return Timing(statistics.median(times), result=result)


def duration(seconds: float) -> str:
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def timed(work: str, ours: Timing) -> Row:
    return Row(work, ours.seconds, ours.peak_mb)


def faster(work: str, ours: Timing, peer: str, peer_seconds: float, at_least: float) -> Row:
    """For a target such as "2 times faster than"."""
    against = f"times faster than {peer} ({duration(peer_seconds)})"
    ratio = peer_seconds / ours.seconds
    return Row(work, ours.seconds, ours.peak_mb, against, ratio, (">=", at_least))


def within(work: str, ours: Timing, other: str, other_seconds: float, at_most: float) -> Row:
    """For a target such as "at most 12 times as long as"."""
    against = f"times as long as {other} ({duration(other_seconds)})"
    ratio = ours.seconds / other_seconds
    return Row(work, ours.seconds, ours.peak_mb, against, ratio, ("<=", at_most))


def memory(work: str, ours: Timing, at_most_mb: float) -> Row:
    return Row(work, ours.seconds, ours.peak_mb, "MB at peak", ours.peak_mb, ("<=", at_most_mb))
