"""From files to a validated, inferred, queryable store: `load` against two other stacks.

All have this project's reader, mapper, shapes and rules, and the same warm worker processes.
The plain stack writes only the clips' graphs: unlike `load`, it keeps no documents or findings,
and neither compacts its database nor publishes a checkpoint.
"""

import os
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pyoxigraph as ox

from benchmarks import reasoning, validation
from benchmarks.harness import Bench, Row, Timing, faster, time_call
from cascade_rdf import Store, validate
from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.mapping.clips import in_graph
from cascade_rdf.names import derived_graph
from cascade_rdf.reasoning import derive, rules_turtle
from cascade_rdf.shards import Recipe, Shard, batches, map_shards
from cascade_rdf.store.graphs import graphs_by_clip
from cascade_rdf.store.index import BATCH_BYTES
from cascade_rdf.validation import findings_by_clip
from tests.reasoning import oracles

PLAIN = "`shacl` + pyshifty + Oxigraph"
SLOW_SAMPLE = 6
CORES = len(os.sched_getaffinity(0))
_shifty = cache(reasoning.shifty_inference)


def seconds_in(stage: Callable[[Shard], object], files: list[Path]) -> float:
    """A stage's processor time for each core, on clips that are already read and mapped."""
    return sum(map_shards(partial(seconds_on_shard, stage), batches(read_documents(files)))) / CORES


def seconds_on_shard(stage: Callable[[Shard], object], batch) -> float:
    shard = Shard.read(batch, Recipe())
    assert all(clip.triples for clip in shard.clips)
    started = time.process_time()
    stage(shard)
    return time.process_time() - started


def _our_stages(shard: Shard, profile: str) -> object:
    return findings_by_clip(shard, Recipe(profile=profile)), derive(shard, Recipe())


def _plain_stages(shard: Shard, profile: str, size: int) -> tuple[Counter, list[str]]:
    return validation.clips_on_shacl(shard.clips, profile), _shifty()(shard.clips, size)


def _plain_shard(batch, profile: str, size: int) -> tuple[Counter, bytes]:
    shard = Shard.read(batch, Recipe())
    results, inferred = _plain_stages(shard, profile, size)
    derived: list[list[str]] = [[] for _ in shard.clips]
    for line in "".join(inferred).split("\n")[:-1]:
        derived[shard.position_of(line[1 : line.index(">")])].append(line + "\n")
    quads = (
        in_graph(clip.triples, clip.iri) + in_graph("".join(lines), derived_graph(clip.iri))
        for clip, lines in zip(shard.clips, derived, strict=True)
    )
    return results, "".join(quads).encode()


def _plain_load(files: list[Path], folder: Path, profile: str, size: int) -> Counter:
    store, results, pending = ox.Store(folder), Counter(), bytearray()
    work = partial(_plain_shard, profile=profile, size=size)
    for found, quads in map_shards(work, batches(read_documents(files))):
        results += found
        pending += quads
        if len(pending) >= BATCH_BYTES:
            store.bulk_load(bytes(pending), ox.RdfFormat.N_QUADS, lenient=True)
            pending.clear()
    store.bulk_load(bytes(pending), ox.RdfFormat.N_QUADS, lenient=True)
    store.flush()
    return results


def _our_load(files: list[Path], folder: Path, profile: str) -> None:
    with Store(folder, create=True) as store:
        assert store.load(*files, profile=profile).added == len(files)


def _check_equal(store: Store, plain_folder: Path, results: Counter) -> None:
    found = Counter(one.focus for clip in store.clip_ids() for one in store.findings(clip))
    assert found == Counter(focus for focus, *_ in results.elements()) != Counter()
    theirs = ox.Store.read_only(str(plain_folder))
    with store.quads() as ours:
        graphs = graphs_by_clip(ours, store.base) | {None: []}
        assert graphs == graphs_by_clip(theirs, store.base)
        for graph in (ox.NamedNode(name) for names in graphs.values() for name in names):
            one, other = (set(q.quads_for_pattern(None, None, None, graph)) for q in (ours, theirs))
            assert one == other, f"{PLAIN} differs in {graph}"


def _slow_seconds_a_clip(files: list[Path], profile: str) -> float:
    validator, stock = validation.pyshacl_validator(profile), oracles.StockShacl(rules_turtle())
    clips = Shard.read(read_documents(files), Recipe()).clips
    validation.on_pyshacl(files[0], validator)
    checked = time_call(
        lambda: sum((validation.on_pyshacl(f, validator) for f in files), Counter())
    )
    inferred = time_call(lambda: [stock.after_owlrl(clip.triples) for clip in clips])
    assert checked.result == validation.tally(validate(*files, profile=profile))
    reasoning.check_equal(clips, inferred.result, derive(Shard(clips), Recipe()), "owlrl")
    return (checked.seconds + inferred.seconds) / len(files)


def measure(bench: Bench) -> Iterator[Row]:
    folder, profile = bench.folder / "stacks", bench.profile
    folder.mkdir()
    files = validation.spoilt_corpus(replace(bench, folder=folder))
    size = reasoning.best_batch(_shifty(), Shard.read(read_documents(files[:50]), Recipe()).clips)
    our_stages = partial(_our_stages, profile=profile)
    plain_stages = partial(_plain_stages, profile=profile, size=size)
    for stages in (our_stages, plain_stages):
        seconds_in(stages, files[:400])  # starts the workers, and has them read shapes and rules

    work = f"`Store.load`, {bench.clips:,} clips"
    ours = time_call(lambda: _our_load(files, folder / "ours", profile))
    plain = time_call(lambda: _plain_load(files, folder / "plain", profile, size))
    with Store(folder / "ours") as store:
        _check_equal(store, folder / "plain", plain.result)
    slow = _slow_seconds_a_clip(files[:SLOW_SAMPLE], profile) * bench.clips / CORES
    peer = f"rdflib + pySHACL + owlrl, extrapolated from {SLOW_SAMPLE} clips to {CORES} cores"
    yield faster(work, ours, peer, slow, 200)
    yield faster(work, ours, PLAIN, plain.seconds, 2)

    alone = Timing(seconds_in(our_stages, files))
    work = f"Validation and inference alone, {bench.clips:,} clips"
    yield faster(work, alone, "`shacl` + pyshifty", seconds_in(plain_stages, files), 3)
    shutil.rmtree(folder)
