"""Ten times the data: each example question, and the shapes and the rules."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import median

from benchmarks.harness import Bench, Row, Timing, time_call, within
from benchmarks.stacks import seconds_in, seconds_on_shard
from cascade_rdf import Limits, Store, questions
from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.reasoning import derive
from cascade_rdf.shards import Recipe
from cascade_rdf.validation import findings_by_clip

AT_MOST = 12
#: Shards hide a quadratic shape or rule. One graph of this many clips, and of ten times, does not.
ONE_GRAPH_CLIPS = 40


def _question_times(bench: Bench, clips: int) -> dict[str, Timing]:
    with Store(bench.store(clips), limits=Limits(query_timeout_s=300)) as store:
        store.query("ASK {}")
        return {
            question.name: Timing(time_call(partial(store.query, question.text), 3).seconds)
            for question in questions()
        }


def _on_one_graph(stage, documents: list) -> Timing:
    return Timing(median(seconds_on_shard(stage, documents) for _ in range(3)))


def measure(bench: Bench) -> Iterator[Row]:
    recipe = Recipe(profile=bench.profile)
    stages = {
        "Validation": partial(findings_by_clip, recipe=recipe),
        "Inference": partial(derive, recipe=recipe),
    }
    documents = list(read_documents([bench.corpus(10 * ONE_GRAPH_CLIPS)]))
    for name, stage in stages.items():
        few, many = (_on_one_graph(stage, some) for some in (documents[::10], documents))
        work = f"{name}, {len(documents)} clips in one graph"
        yield within(work, many, f"{ONE_GRAPH_CLIPS} clips", few.seconds, AT_MOST)
    if not bench.tenfold:
        return

    sizes = bench.clips, 10 * bench.clips
    fewer, more = (f"{size:,} clips" for size in sizes)
    for name, stage in stages.items():
        seconds_in(stage, [bench.corpus(10 * ONE_GRAPH_CLIPS)])  # warms the workers
        once, tenfold = (seconds_in(stage, [bench.corpus(size)]) for size in sizes)
        yield within(f"{name} alone, {more}", Timing(tenfold), fewer, once, AT_MOST)

    small, large = (_question_times(bench, size) for size in sizes)
    once, tenfold = (sum(one.seconds for one in times.values()) for times in (small, large))
    yield within(f"All {len(small)} questions, {more}", Timing(tenfold), fewer, once, AT_MOST)
    rows = [
        within(f"Question `{name}`, {more}", large[name], fewer, small[name].seconds, AT_MOST)
        for name in small
    ]
    steepest = max(rows, key=lambda row: row.figure)
    over = sum(not row.met for row in rows)
    yield replace(steepest, work=f"{steepest.work}: the steepest; {over} miss")
