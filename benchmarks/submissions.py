"""Validating and publishing one clip over HTTP, and what many publishes do to queries."""

import json
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path

import httpx

from benchmarks.harness import COMMAND, Bench, Row, Timing, faster, time_call, timed, within
from cascade_rdf.analysis.questions import questions
from cascade_rdf.review.client import CONNECTIONS
from cascade_rdf.review.tokens import ROLES, Tokens
from cascade_rdf.store.catalogue import Catalogue
from cascade_rdf.store.writer import COMPACT_AFTER_WRITES
from cascade_rdf.synthesis import generate

PUBLISHES = 1000  # at the release's size; in proportion for a smaller trial
TIMED_PUBLISHES = 20
VALIDATED_CLIPS = 8


def measure(bench: Bench) -> Iterable[Row]:
    with _lab(bench, bench.clips) as lab:
        yield _validation(bench, lab)
        before, answers = lab.ask_questions()
        publish = lab.publish(TIMED_PUBLISHES)
        yield timed(f"Pass and publish one clip, in a store of {bench.clips:,}", publish)
        publishes = min(PUBLISHES, bench.clips // 2)
        lab.publish(publishes - TIMED_PUBLISHES)
        lab.wait_for_compaction()
        work = f"The example questions over HTTP, after {publishes:,} publishes"
        yield within(work, lab.ask_again(answers), "before them", before.seconds, 1.5)
        lab.publish(COMPACT_AFTER_WRITES - 1 - lab.catalogue.uncompacted())
        work = "The same, one publish short of the next compaction"
        yield within(work, lab.ask_again(answers), "before any", before.seconds, 1.5)
    if bench.tenfold:
        with _lab(bench, 10 * bench.clips) as lab:
            work = f"Pass and publish one clip, in a store of {10 * bench.clips:,}"
            other = f"in one of {bench.clips:,}"
            yield within(work, lab.publish(TIMED_PUBLISHES), other, publish.seconds, 2)


def _validation(bench: Bench, lab: "_Lab") -> Row:
    """The peer is given parsed graphs; ours reads the JSON, and answers over HTTP."""
    import pyshacl
    import rdflib

    from cascade_rdf import to_graph
    from cascade_rdf.validation import shapes_turtle
    from cascade_rdf.validation.checks import context

    profile = bench.profile
    shapes = rdflib.Graph().parse(data=shapes_turtle(profile), format="turtle")
    ontology = rdflib.Graph().parse(data=context(), format="nt")
    ours, theirs = [], []
    for clip in generate(VALIDATED_CLIPS + 1, bench.seed + 1, bench.stage):
        body, data = json.dumps(clip).encode(), to_graph(clip) + ontology
        asked = time_call(
            lambda body=body: lab.http.post(f"/validate?profile={profile}", content=body), 5
        )
        stock = time_call(lambda data=data: pyshacl.validate(data, shacl_graph=shapes))
        [file] = asked.result.json()["files"]
        results = list(stock.result[1].subjects(rdflib.SH.focusNode, None))
        assert len(file["findings"]) == len(results), (file, stock.result[2])
        ours.append(asked.seconds)
        theirs.append(stock.seconds)
    ours_s, theirs_s = (statistics.mean(times[1:]) for times in (ours, theirs))  # both warm
    return faster("POST /validate, one clip", Timing(ours_s), "pySHACL in process", theirs_s, 20)


class _Lab:
    """Publishes the store's own clips again, so that every answer has to stay the same."""

    def __init__(self, catalogue: Catalogue, http: httpx.Client) -> None:
        self.catalogue, self.http = catalogue, http
        tokens = (Tokens(catalogue).add(role, role) for role in ROLES)
        self._annotator, self._reviewer = ({"Authorization": f"Bearer {one}"} for one in tokens)
        self._clip_ids = cycle(catalogue.clip_ids())

    def publish(self, clips: int) -> Timing:
        """The median time from sending a pass to its answer."""
        times = []
        for clip_id in islice(self._clip_ids, max(clips, 0)):
            content = self.catalogue.document(clip_id).content
            sent = self.http.post(
                "/submissions?again=true", content=content, headers=self._annotator
            )
            path = f"/submissions/{sent.raise_for_status().json()['id']}/review"
            started = time.perf_counter()
            passed = self.http.post(path, json={"decision": "pass"}, headers=self._reviewer)
            times.append(time.perf_counter() - started)
            passed.raise_for_status()
        return Timing(statistics.median(times or [0]))

    def wait_for_compaction(self) -> None:
        deadline = time.monotonic() + 600
        while self.catalogue.uncompacted() >= COMPACT_AFTER_WRITES:
            assert time.monotonic() < deadline, "the server did not compact its index"
            time.sleep(0.2)

    def ask_questions(self) -> tuple[Timing, list[int]]:
        """The sum of their median times, and the number of rows in each answer."""
        asked = [time_call(lambda text=one.text: self._ask(text), 3) for one in questions()]
        return Timing(sum(one.seconds for one in asked)), [one.result for one in asked]

    def ask_again(self, answers: list[int]) -> Timing:
        timing, now = self.ask_questions()
        assert now == answers, "publishing the same clips changed an answer"
        return timing

    def _ask(self, query: str) -> int:
        answer = self.http.post("/sparql", data={"query": query}, headers={"Accept": "text/csv"})
        return answer.raise_for_status().text.count("\n")


@contextmanager
def _lab(bench: Bench, clips: int) -> Iterator[_Lab]:
    folder = Path(shutil.copytree(bench.store(clips), bench.folder / f"reviewed-{clips}"))
    command = [*COMMAND, "serve", "--store", str(folder), "--port", "0"]
    try:
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = next(filter(None, (re.search(r"http://\S+", line) for line in server.stderr)))
                with (
                    httpx.Client(
                        base_url=url[0], timeout=120, trust_env=False, limits=CONNECTIONS
                    ) as http,
                    closing(Catalogue(folder, create=False)) as catalogue,
                ):
                    yield _Lab(catalogue, http)
            finally:
                server.terminate()
    finally:
        shutil.rmtree(folder)
