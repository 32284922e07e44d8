"""What every benchmark shares: corpora, stores, timing with peak memory, and rows of results."""

import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import psutil

import cascade_rdf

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
    _timings: dict[tuple[Any, ...], Timing] = field(default_factory=dict)

    @property
    def profile(self) -> str:
        return "stage1" if self.stage == 1 else "full"

    @property
    def sizes(self) -> list[int]:
        return sorted({1, self.clips, self.clips * (10 if self.tenfold else 1)})

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            yield Path(folder)

    def corpus(self, clips: int | None = None) -> Path:
        clips = clips or self.clips
        folder = self.folder / f"corpus-{clips}"
        if not folder.exists():
            from cascade_rdf.synthesis import write_corpus  # not in a timed process's memory

            write_corpus(folder, clips, seed=self.seed, stage=self.stage)
        return folder

    def load(self, clips: int | None = None) -> Timing:
        """The `load` command on that corpus, into a new store."""
        clips = clips or self.clips
        return self._once("load", self.corpus(clips), "--store", self.folder / f"store-{clips}")

    def store(self, clips: int | None = None) -> Path:
        """The store that `load` made. Copy it before changing it."""
        self.load(clips)
        return self.folder / f"store-{clips or self.clips}"

    def clip_ids(self, clips: int) -> list[str]:
        with cascade_rdf.Store(self.store(clips)) as store:
            return store.clip_ids()

    def validate(self, clips: int) -> Timing:
        return self._once("validate", self.corpus(clips), "--profile", self.profile)

    def stats(self, clips: int) -> Timing:
        timing = self._once("stats", "--store", self.store(clips), "--format", "json")
        if (counted := json.loads(timing.result)["totals"]["clips"]) != clips:
            raise RuntimeError(f"stats counted {counted} clips of {clips}")
        return timing

    def score(self, truth: Path, prediction: Path, clips: int) -> Timing:
        sides = "--truth", truth, "--prediction", prediction
        timing = self._once("score", *sides, "--profile", self.profile, "--format", "json")
        report = json.loads(timing.result)
        if report["clips"] != clips or report["missing"]:
            raise RuntimeError(f"not every prediction in {prediction} was scored")
        return timing

    def _once(self, *arguments: Any) -> Timing:
        """For a command that several benchmarks report on."""
        if arguments not in self._timings:
            self._timings[arguments] = self.command(*arguments)
        return self._timings[arguments]

    def command(self, *arguments: Any, status: int = 0) -> Timing:
        """Time `cascade-rdf ...` from start to exit. The result is its standard output."""
        return time_process([*COMMAND, *arguments], status)


@dataclass
class Peak:
    mb: float | None = None


@contextmanager
def watching(pid: int) -> Iterator[Peak]:
    """The most resident memory that a process and its descendants hold together in the block."""
    peak, done, root = Peak(), threading.Event(), psutil.Process(pid)

    def sample() -> None:
        with suppress(psutil.Error):
            family = [root, *root.children(recursive=True)]
            peak.mb = max(peak.mb or 0, sum(one.memory_info().rss for one in family) / 1e6) or None

    def watch() -> None:
        pause_s = 0.02  # often at first, or a short command would go unseen
        while not done.wait(pause_s := min(pause_s * 1.2, 0.2)):
            sample()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
        sample()
    finally:
        done.set()


def time_process(arguments: list[Any], status: int = 0) -> Timing:
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    started = time.perf_counter()
    with (
        subprocess.Popen(list(map(str, arguments)), **pipes) as process,
        watching(process.pid) as peak,
    ):
        output, errors = process.communicate()
        seconds = time.perf_counter() - started
    if process.returncode != status:
        raise RuntimeError(f"{arguments} ended with {process.returncode}: {errors.decode()}")
    return Timing(seconds, peak.mb, output)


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
