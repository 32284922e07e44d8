"""No shipped question, rule or shape grows faster than its data, by count and not by the clock.

Oxigraph's command line tells how many rows each step of a plan gave. Each clip is loaded once in
one store and three times in another, so a step that pairs clips with each other gives nine times
the rows.
"""

import json
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from cascade_rdf import Store, generate, questions, validate
from cascade_rdf.names import PREFIXES
from cascade_rdf.reasoning.knowledge import shipped_rules
from cascade_rdf.validation.shacl import DataGraph
from tests.service.server import OXIGRAPH
from tests.support import example_documents

COPIES = 3
#: A step under `LIMIT` or `EXISTS` stops at a place that depends on the order of the rows.
SLACK, SLACK_ROWS = 1.2, 12
#: The planner breaks ties at random, so two runs may take different, equally good, plans.
TRIES = 20
CLIPS = [*example_documents().values(), *generate(40, seed=7, stage=2)]


def copied(times):
    for clip in CLIPS:
        for copy in range(times):
            yield clip | {"video": clip["video"] | {"clip_id": f"{clip['video']['clip_id']}{copy}"}}


@pytest.fixture(scope="module")
def steep_steps(tmp_path_factory):
    """Gives the steps of a query that grow faster than the data."""
    folder = tmp_path_factory.mktemp("growth")
    with ExitStack() as stack:
        databases = []
        for times in (1, COPIES):
            store = stack.enter_context(Store(folder / str(times), create=True))
            store.load(copied(times), jobs=1)
            databases.append(stack.enter_context(store.writer.checkpoints.hold()))

        def steep(query, prefixes=PREFIXES):
            text = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in prefixes.items()) + query
            for _ in range(TRIES):
                few, many = (steps(database, text, folder / "plan.json") for database in databases)
                pairs = zip(few, many, strict=True)
                found = [
                    (step, before, after)
                    for (before, _), (after, step) in pairs
                    if after > SLACK * COPIES * before + SLACK_ROWS
                ]
                if not found:
                    break
            return found

        yield steep


def steps(database, query, plan):
    options = "--union-default-graph", "--stats", "--explain-file", plan, "--results-format", "tsv"
    command = [OXIGRAPH, "query", "-l", database, *options]
    subprocess.run(command, input=query.encode(), capture_output=True, check=True)
    nodes = [json.loads(plan.read_bytes())["plan"]]
    for node in nodes:
        nodes += node["children"]
    return sorted((node["number of results"], node["name"]) for node in nodes)


def test_a_query_that_pairs_clips_is_found_out(steep_steps):
    assert steep_steps("SELECT (COUNT(*) AS ?n) { ?a a cascade:Car . ?b a cascade:Stop }")


def test_questions(steep_steps):
    assert {one.name: steep for one in questions() if (steep := steep_steps(one.text))} == {}


def test_rules(steep_steps):
    engine = SimpleNamespace(query=lambda query, prefixes, **_: steep_steps(query, prefixes))
    rules = shipped_rules()
    assert {rule.name: steep for rule in rules if (steep := rule.solutions(engine))} == {}


def test_shapes(steep_steps, monkeypatch):
    asked, select = {}, DataGraph.select

    def noting(graph, query, prefixes=None):
        asked[query] = prefixes or {}
        return select(graph, query, prefixes)

    monkeypatch.setattr(DataGraph, "select", noting)
    validate(CLIPS[:40], profile="full", jobs=1)
    assert len(asked) > 50
    assert {query: steep for query in asked if (steep := steep_steps(query, asked[query]))} == {}
