"""The endpoint beside the stock Oxigraph server, over HTTP on loopback. Neither keeps results."""

import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlparse

import psutil
import pyoxigraph as ox

from benchmarks.asserted_questions import BEYOND_PATHS, without_inference
from benchmarks.harness import RELEASE_CLIPS, Bench, Row, Timing, faster, time_call, within
from cascade_rdf import Store
from cascade_rdf.analysis.questions import questions
from cascade_rdf.names import ONTOLOGY_GRAPH
from tests.querying.support import DEEP, HUGE, HUNGRY, SLOW
from tests.service.server import Server, serving, stock_oxigraph

STOCK = "the stock Oxigraph server"
ROUNDS = 3
CLIENTS = 32
#: Tight, so that many abusive queries run into each of them within the minute.
CROWD_LIMITS = "--query-timeout", 2, "--query-memory-mb", 300, "--max-result-mb", 5
ABUSES = SLOW, HUNGRY, HUGE, DEEP


class Client:
    """One kept-alive connection. httpx would take longer than the quicker server does."""

    def __init__(self, server: Server, path: str = "/sparql") -> None:
        self.connection = HTTPConnection(urlparse(server.url).netloc, timeout=300)
        self.path = path

    def ask(self, query: str) -> tuple[int, bytes]:
        headers = {
            "Content-Type": "application/sparql-query",
            "Accept": "text/tab-separated-values",
        }
        self.connection.request("POST", self.path, query.encode(), headers)
        response = self.connection.getresponse()
        return response.status, response.read()

    def time(self, query: str, repeats: int) -> float:
        """On a connection opened beforehand: one that idled while the peer worked has expired."""
        self.close()
        self.ask("ASK {}")
        return time_call(partial(self.ask, query), repeats).seconds

    def close(self) -> None:
        self.connection.close()


def rows(answer: tuple[int, bytes]) -> list[bytes]:
    status, body = answer
    if status != 200:
        raise RuntimeError(body.decode())
    return sorted(body.splitlines())


def asserted_database(bench: Bench) -> Path:
    """The clips' asserted graphs and the ontology, loaded and compacted as the index is."""
    database = ox.Store(folder := bench.folder / "asserted")
    with Store(bench.store()) as store, store.quads() as quads:
        clips = [name for name in quads.named_graphs() if name.value.startswith(store.base)]
        asserted = [name for name in clips if "/" not in name.value.removeprefix(store.base)]
        database.bulk_extend(
            quad
            for name in [ox.NamedNode(ONTOLOGY_GRAPH), *asserted]
            for quad in quads.quads_for_pattern(None, None, None, name)
        )
    database.optimize()
    return folder


def side_by_side(
    servers: tuple[Server, Server], query: str, their_forms: list[str], repeats: int = 1
) -> list[float]:
    """Median seconds, taken in turns: ours, then theirs for each form. The rows must agree."""
    with closing(Client(servers[0])) as ours, closing(Client(servers[1], "/query")) as theirs:
        expected = rows(ours.ask(query))
        for form in their_forms:
            if rows(theirs.ask(form)) != expected:
                raise RuntimeError(f"the servers disagree on {form}")
        calls = [(ours, query), *((theirs, form) for form in their_forms)]
        turns = [[client.time(text, repeats) for client, text in calls] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def against_stock(bench: Bench) -> Iterator[Row]:
    with (
        serving("--store", bench.store()) as ours,
        stock_oxigraph(asserted_database(bench), "--union-default-graph") as stock,
    ):
        asked = [question for question in questions() if question.name not in BEYOND_PATHS]
        times = [side_by_side((ours, stock), q.text, without_inference(q)) for q in asked]
        mean = statistics.geometric_mean
        mine = Timing(mean(each[0] for each in times))
        work = f"{len(asked)} example questions over HTTP, geometric mean"
        yield faster(work, mine, f"{STOCK} with paths", mean(each[1] for each in times), 2)
        tuned = mean(min(each[1:]) for each in times)
        yield faster("The same", mine, f"{STOCK} with its quickest form of each", tuned, 2)
        trivial, theirs = side_by_side((ours, stock), "ASK {}", ["ASK {}"], repeats=400)
        yield within("`ASK {}` over HTTP", Timing(trivial), STOCK, theirs, 6)


def crowd(bench: Bench) -> Iterator[Row]:
    """A minute at full size, and less in proportion for a trial on fewer clips."""
    seconds = 60 * min(1, max(0.25, bench.clips / RELEASE_CLIPS))
    with serving("--store", bench.store(), *CROWD_LIMITS) as server:
        with closing(Client(server)) as alone:
            known = {question.text: rows(alone.ask(question.text)) for question in questions()}
        end = time.monotonic() + seconds

        def client(seed: int) -> Counter[str]:
            choices, outcomes = random.Random(seed), Counter[str]()
            while time.monotonic() < end:
                query = choices.choice(ABUSES if choices.random() < 0.1 else list(known))
                with closing(Client(server)) as connection:
                    outcomes[_outcome(connection.ask(query), known.get(query))] += 1
            return outcomes

        samples = []
        with ThreadPoolExecutor(CLIENTS) as clients:
            results = clients.map(client, range(bench.seed, bench.seed + CLIENTS))
            process = psutil.Process(server.process.pid)
            while time.monotonic() < end:
                server.http.get("/health").raise_for_status()
                samples.append((process.memory_info().rss / 1e6, _workers_mb(process)))
                time.sleep(0.1)
            outcomes = sum(results, Counter[str]())
    peak_mb = max(map(sum, samples))
    told = ", ".join(f"{n:,} {kind}" for kind, n in outcomes.most_common())
    work = f"{CLIENTS} clients, one query in ten abusive"
    yield Row(work, seconds, peak_mb, f"wrong answers ({told})", outcomes["wrong"], ("<=", 0))
    # Workers swell and die with each hungry query, so their floor shows a leak; their peak cannot.
    quarter = len(samples) // 4
    early, late = (
        max(own for own, _ in part) + min(workers for _, workers in part)
        for part in (samples[quarter : 2 * quarter], samples[-quarter:])
    )
    against = f"times as much in the last quarter as in the second ({early:.0f} MB)"
    yield Row("Resting memory in that run", None, None, against, late / early, ("<=", 1.5))


def _outcome(answer: tuple[int, bytes], expected: list[bytes] | None) -> str:
    if answer[0] == 503:
        return "told to retry"
    if answer[0] == 504 or (answer[0] == 422 and expected is None):
        return "abuses stopped" if expected is None else "honest ones timed out"
    return "right" if answer[0] == 200 and rows(answer) == expected else "wrong"


def _workers_mb(server: psutil.Process) -> float:
    total = 0
    for worker in server.children():
        with suppress(psutil.Error):
            total += worker.memory_info().rss
    return total / 1e6


def measure(bench: Bench) -> Iterator[Row]:
    yield from against_stock(bench)
    yield from crowd(bench)
