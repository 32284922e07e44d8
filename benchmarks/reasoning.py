"""Inference against owlrl with pySHACL, and against pyshifty, on the same rules and one core each.

Every stack starts from the clips' asserted N-Triples and ends with the derived triples.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import pyoxigraph as ox

from benchmarks.harness import Bench, Row, Timing, faster, time_call, timed, within
from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.reasoning import derive, rules_turtle
from cascade_rdf.shards import Recipe, Shard, batches
from tests.reasoning import oracles
from tests.reasoning.clips import chain, crowd

RECIPE = Recipe()
#: The slow stack works clip by clip, so its time on this many is scaled up to the corpus.
SLOW_SAMPLE = 10
#: pyshifty gets whichever of these numbers of clips a call it is fastest with.
SHIFTY_BATCHES = (1, 5, 25, 50)


def measure(bench: Bench) -> Iterator[Row]:
    shards = list(_shards(bench.corpus()))
    clips = [clip for shard in shards for clip in shard]
    _infer(shards[:1])  # reads the rules, as each peer does before its clock starts
    ours = time_call(lambda: _infer(shards), repeats=3)
    work = f"Inference, {len(clips):,} clips, one core"

    sample = clips[:SLOW_SAMPLE]
    stock = oracles.StockShacl(rules_turtle())
    slow = time_call(lambda: [stock.after_owlrl(clip.triples) for clip in sample])
    check_equal(sample, slow.result, ours.result[: len(sample)], "owlrl and pySHACL")
    peer = f"owlrl and pySHACL, scaled up from {len(sample)} clips"
    yield faster(work, ours, peer, slow.seconds * len(clips) / len(sample), 100)

    shifty = shifty_inference()
    size = best_batch(shifty, clips)
    theirs = time_call(lambda: shifty(clips, size))
    check_equal(clips, theirs.result, ours.result, "pyshifty")
    yield faster(work, ours, f"pyshifty, {size} a call", theirs.seconds, 2)

    if bench.tenfold:
        tenfold = _shards(bench.corpus(10 * bench.clips))
        seconds = sum(time_call(lambda: _infer([shard])).seconds for shard in tenfold)  # noqa: B023
        work = f"Inference, {10 * len(clips):,} clips, one core"
        yield within(work, Timing(seconds), f"{len(clips):,} clips", ours.seconds, 12)

    limit = RECIPE.limits.clip_segments
    for name, sketch in (
        (f"one clip of {limit} segments", crowd(limit)),
        ("one clip with a 200-hop chain", chain(200)),
    ):
        clip = sketch.clip()
        yield timed(f"Inference, {name}", time_call(lambda: _infer([[clip]])))  # noqa: B023


def _shards(corpus: Any) -> Iterator[list[Clip]]:
    for batch in batches(read_documents([corpus], RECIPE.limits)):
        clips = Shard.read(batch, RECIPE).clips
        if all(clip.triples for clip in clips):  # mapped now, before any clock starts
            yield clips


def _infer(shards: list[list[Clip]]) -> list[str]:
    return [triples for clips in shards for triples in derive(Shard(clips), RECIPE)]


def shifty_inference() -> Callable[[list[Clip], int], list[str]]:
    import shifty

    rules = rules_turtle().encode()

    def infer(clips: list[Clip], size: int) -> list[str]:
        texts = (clip.triples for clip in clips)
        batches = iter(lambda: "".join(islice(texts, size)).encode(), b"")
        return [shifty.infer(batch, rules).inferred_ntriples for batch in batches]

    return infer


def best_batch(shifty: Callable[[list[Clip], int], list[str]], clips: list[Clip]) -> int:
    return min(SHIFTY_BATCHES, key=lambda n: time_call(lambda: shifty(clips[:50], n)).seconds)


def check_equal(clips: list[Clip], theirs: list[str], ours: list[str], peer: str) -> None:
    asserted: set[ox.Quad] = oracles.by_value("".join(clip.triples for clip in clips))
    if odd := (oracles.by_value("".join(theirs)) - asserted) ^ oracles.by_value("".join(ours)):
        raise AssertionError(f"{peer} differs in {len(odd)} triples, such as {min(map(str, odd))}")
