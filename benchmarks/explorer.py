"""The explorer's pages, on the release's size and on ten times it."""

import random
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack
from urllib.parse import urlencode

from benchmarks.harness import Bench, Row, Timing, within
from benchmarks.interfaces.routes import COUNTING_PATIENCE_S
from tests.explorer.pages import settled
from tests.service.server import Server, serving

ROUNDS = 30
AT_MOST = 3


def visits(clip_ids: list[str], seed: int) -> dict[str, list[list[str]]]:
    """For each page, the requests of each round. No clip is asked for twice, so none is cached."""
    ids = [urlencode({"id": one}) for one in random.Random(seed).sample(clip_ids, ROUNDS)]
    return {
        "the overview": [["/"]] * ROUNDS,
        "the list": [[f"/clips?page={number + 1}"] for number in range(ROUNDS)],
        "the list, by two facets and a word": [["/clips?agent=Vehicle&ego-action=Stop&q=ego"]]
        * ROUNDS,
        "a clip's page, with its evidence": [
            [f"/clip?{one}", f"/clip/evidence?{one}"] for one in ids
        ],
    }


def visit(server: Server, paths: list[str]) -> float:
    started = time.perf_counter()
    for path in paths:
        assert server.http.get(path).status_code == 200, path
    return time.perf_counter() - started


def measure(bench: Bench) -> Iterator[Row]:
    if not bench.tenfold:
        return
    sizes = bench.clips, 10 * bench.clips
    with ExitStack() as stack:
        servers, asked = [], []
        for clips in sizes:
            asked.append(visits(bench.clip_ids(clips), bench.seed))
            server = stack.enter_context(serving("--store", bench.store(clips)))
            servers.append(server)
            assert f"<strong>{clips:,}</strong> clips" in settled(server, COUNTING_PATIENCE_S)
        for page in asked[0]:
            # The sizes take turns, so that the machine's moods fall on both.
            rounds = [
                [visit(server, its[page][at]) for server, its in zip(servers, asked, strict=True)]
                for at in range(ROUNDS)
            ]
            small, large = (Timing(statistics.median(times)) for times in zip(*rounds, strict=True))
            work = f"Explorer: {page}, {sizes[1]:,} clips"
            yield within(work, large, f"with {sizes[0]:,}", small.seconds, AT_MOST)
