"""Each HTTP route: the median of some requests, and the memory of the server with its workers."""

import json
import random
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import cycle, islice
from urllib.parse import quote

from benchmarks.harness import Bench, Timing, time_call, watching
from benchmarks.inputs import PEDESTRIAN_STOPS
from cascade_rdf.names import clip_iri
from cascade_rdf.review.tokens import ANNOTATOR, REVIEWER, Tokens
from cascade_rdf.store.catalogue import Catalogue
from tests.explorer.pages import settled
from tests.service.server import Server, serving

ROUNDS = 9
COUNTING_PATIENCE_S = 1800
VIDEO = bytes(1_000_000)

#: Each round has another clip, so that no cache of clips answers.
READS = (
    "GET /health",
    "GET /openapi.json",
    "GET /sparql",
    "POST /sparql",
    "GET /store?graph={graph}",
    "GET /data/{clip}",
    "GET /terms",
    "GET /terms/Pedestrian",
    "GET /clips/{clip}/versions",
    "GET /clips/{clip}/versions/1",
    "POST /validate",
    "GET /",
    "GET /clips",
    "GET /clip?id={clip}",
    "GET /clip/scene?id={clip}&t=5",
    "GET /clip/evidence?id={clip}",
    "GET /clip/download?id={clip}&format=turtle",
    "GET /clip/video?id={clip}",
    "GET /ontology?term=Stop",
    "GET /query",
    "GET /query/terms",
    "POST /query/chart?width=600",
    "POST /query/download?suffix=csv",
    "GET /validate",
    "POST /validate/report",
    "GET /review",
    "GET /docs",
    "GET /static/site.css",
    "GET /whoami",
)
#: A round takes one submission through them all.
WORKFLOW = (
    "POST /submissions?again=true",
    "GET /submissions",
    "GET /submissions/{id}",
    "GET /submissions/{id}/document",
    "GET /review/queue",
    "GET /review/submission?submission={id}",
    "GET /review/scene?submission={id}&t=5",
    "GET /review/video?submission={id}",
    "POST /submissions/{id}/review",
)
BODIES = {
    "/sparql": ("application/sparql-query", PEDESTRIAN_STOPS),
    "/query/download": ("application/sparql-query", PEDESTRIAN_STOPS),
    "/query/chart": ("application/json", json.dumps([[f"Bar {n}", n] for n in range(20)])),
    "/submissions/{id}/review": ("application/json", json.dumps({"decision": "pass"})),
}


def measure(bench: Bench, clips: int) -> Iterator[tuple[str, Timing]]:
    sample = random.Random(bench.seed).sample(bench.clip_ids(clips), min(clips, ROUNDS))
    rounds = list(islice(cycle(sample), ROUNDS))
    with bench.scratch() as folder:
        store = shutil.copytree(bench.store(clips), folder / "store")
        for clip in sample:
            (folder / f"{clip}.mp4").write_bytes(VIDEO)
        started = time.perf_counter()
        with (
            serving("--store", store, "--videos", folder) as server,
            closing(Catalogue(store, create=False)) as catalogue,
        ):
            client = _Client(server, catalogue)
            with watching(server.process.pid) as peak:
                server.select(PEDESTRIAN_STOPS)
            yield "`serve`, to its first answer", Timing(time.perf_counter() - started, peak.mb)
            for work, call in {
                "The explorer's counts": lambda: settled(server, COUNTING_PATIENCE_S),
                "The description's counts": lambda: client.ask("GET /sparql", sample[0]),
            }.items():
                with watching(server.process.pid) as peak:
                    seconds = time_call(call).seconds
                yield f"{work}, once for each version of the data", Timing(seconds, peak.mb)
            for routes in (*([route] for route in READS), WORKFLOW):
                with watching(server.process.pid) as peak:
                    times = [[client.ask(route, clip) for route in routes] for clip in rounds]
                for route, seconds in zip(routes, zip(*times, strict=True), strict=True):
                    yield (
                        f"`{route.partition('?')[0]}`",
                        Timing(statistics.median(seconds), peak.mb),
                    )


class _Client:
    def __init__(self, server: Server, catalogue: Catalogue) -> None:
        self._http, self._catalogue = server.http, catalogue
        self._tokens = {role: Tokens(catalogue).add(role, role) for role in (ANNOTATOR, REVIEWER)}
        self._submission = None

    def ask(self, route: str, clip: str) -> float:
        """The seconds to a successful answer. A POST sends the clip, if not one of BODIES."""
        method, address = route.split()
        path = address.partition("?")[0]
        submits = (method, path) == ("POST", "/submissions")
        headers = {"Authorization": f"Bearer {self._tokens[ANNOTATOR if submits else REVIEWER]}"}
        body = None
        if method == "POST":
            document = "application/json", self._catalogue.document(clip).content
            headers["Content-Type"], body = BODIES.get(path, document)
        url = address.format(clip=clip, graph=quote(clip_iri(clip)), id=self._submission)
        asked = time_call(lambda: self._http.request(method, url, headers=headers, content=body))
        assert asked.result.status_code in (200, 201), (route, asked.result.text)
        if submits:
            self._submission = asked.result.json()["id"]
        return asked.seconds
