"""Validation against other SHACL engines: the same shapes, clips, reader, mapper and cores.

The other engines go clip by clip, which is their fastest way, and are given only the part of the
ontology that the shapes read.
"""

import json
import os
import statistics
from collections import Counter
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

import shacl
from pyoxigraph import RdfFormat, parse

from benchmarks.harness import Bench, Row, faster, memory, time_call, within
from cascade_rdf import Limits, generate, validate
from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.shards import Recipe, Shard, batches, map_shards
from cascade_rdf.validation import Report, shapes_turtle
from cascade_rdf.validation.checks import context
from cascade_rdf.validation.rulebook import rulebook
from cascade_rdf.validation.shacl.reference import ReferenceValidator

SPOILT_ONE_IN = 30
PYSHACL_SAMPLE = 12
#: Each is made in the ego's last action.
MISTAKES = (
    {"type": "oxd:Stop", "because_of": []},
    {"type": "fst:Stop"},
    {"because_of": ["Agent99"]},
    {"end_timestamp": "0:45.0"},
    {"start_timestamp": "0:19.9"},
    {"start_timestamp": "soon"},
)


def spoilt_corpus(bench: Bench) -> list[Path]:
    """A corpus with some mistakes in it, so that the engines have something to agree on."""
    folder = bench.folder / "spoilt"
    folder.mkdir()
    for number, clip in enumerate(generate(bench.clips, seed=bench.seed, stage=bench.stage)):
        turn, wait = divmod(number, SPOILT_ONE_IN)
        for action in clip["annotation"]["ego_vehicle"]["actions"][-1:] if wait == 0 else ():
            action |= MISTAKES[turn % len(MISTAKES)]
        (folder / f"{number:06}.json").write_text(json.dumps(clip, indent=2))
    return sorted(folder.iterdir())


def tally(report: Report) -> Counter:
    return _tally(details.result for file in report.files for details in file.details)


def _tally(results) -> Counter:
    return Counter((one.focus.value, one.component.value, one.severity.value) for one in results)


@cache
def _compiled_by_shacl(profile: str) -> shacl.Shapes:
    return shacl.Shapes.from_turtle(shapes_turtle(profile))


def _shard_on_shacl(batch, profile: str) -> Counter:
    return clips_on_shacl(Shard.read(batch, Recipe()).clips, profile)


def clips_on_shacl(clips: list, profile: str) -> Counter:
    shapes = _compiled_by_shacl(profile)
    return Counter(
        (result.focus_node[1:-1], result.component_iri, result.severity_iri)
        for clip in clips
        for result in shapes.validate_text(clip.triples + context(), format="ntriples").results
    )


def on_shacl(files: list[Path], profile: str) -> Counter:
    work = partial(_shard_on_shacl, profile=profile)
    return sum(map_shards(work, batches(read_documents(files))), Counter())


def pyshacl_validator(profile: str) -> ReferenceValidator:
    background = (quad.triple for quad in parse(context(), RdfFormat.N_TRIPLES))
    return ReferenceValidator(rulebook(profile).graph, background)


def on_pyshacl(file: Path, validator: ReferenceValidator) -> Counter:
    [clip] = Shard.read(read_documents([file]), Recipe()).clips
    return _tally(validator.validate(parse(clip.triples, RdfFormat.N_TRIPLES)))


def long_clip(bench: Bench, segments: int) -> dict:
    """A clip whose segments are all on one track, and each the cause of the next."""
    [clip] = generate(1, seed=bench.seed)
    step = clip["video"]["duration_s"] / segments
    actions = [
        {
            "id": f"EgoAction{number}",
            "type": "oxd:Stop",
            "because_of": [f"EgoAction{number - 1}" if number else "Unknown"],
            "start_timestamp": f"{number * step:.3f}",
            "end_timestamp": f"{(number + 1) * step:.3f}",
        }
        for number in range(segments)
    ]
    ego = {"driving_judgment": "good", "actions": actions}
    said = {"eventful": False, "brief_description": "A long track.", "ego_vehicle": ego}
    return clip | {"annotation": said}


def measure(bench: Bench) -> Iterable[Row]:
    profile, cores = bench.profile, len(os.sched_getaffinity(0))
    files, work = spoilt_corpus(bench), f"Validate {bench.clips:,} clips"
    for warm_up in (partial(validate, profile=profile), partial(on_shacl, profile=profile)):
        warm_up(files[:400])  # starts the workers, which both then share

    ours = time_call(lambda: validate(files, profile=profile), repeats=3)
    theirs = time_call(lambda: on_shacl(files, profile), repeats=3)
    assert tally(ours.result) == theirs.result != Counter()
    yield faster(work, ours, "`shacl`, clip by clip", theirs.seconds, at_least=2)

    validator = pyshacl_validator(profile)
    on_pyshacl(files[-1], validator)
    sample = files[:PYSHACL_SAMPLE]
    slow = [time_call(partial(on_pyshacl, file, validator)) for file in sample]
    fast = [time_call(partial(validate, file, profile=profile), repeats=5) for file in sample]
    assert [tally(one.result) for one in fast] == [one.result for one in slow]
    whole = statistics.mean(one.seconds for one in slow) * bench.clips / cores
    peer = f"pySHACL, extrapolated from {len(sample)} clips to {cores} cores"
    yield faster(work, ours, peer, whole, at_least=100)
    middling = sorted(fast, key=lambda one: one.seconds)[len(fast) // 2]
    their_median = statistics.median_high(one.seconds for one in slow)
    yield faster("Validate one clip, warm", middling, "pySHACL", their_median, at_least=30)

    if bench.tenfold:
        once, tenfold = bench.validate(bench.clips), bench.validate(10 * bench.clips)
        work, fewer = f"`validate`, {10 * bench.clips:,} clips", f"{bench.clips:,} clips"
        yield within(work, tenfold, fewer, once.seconds, at_most=12)
        yield memory(work, tenfold, at_most_mb=1000)

    limits = Limits()
    for segments in (limits.clip_segments // 10, limits.clip_segments):
        path = bench.folder / f"long-{segments}.json"
        path.write_text(json.dumps(long_clip(bench, segments)))
        one, work = bench.command("validate", path), f"`validate`, one clip of {segments} segments"
        yield within(work, one, "the limit for a query", limits.query_timeout_s, at_most=1)
    yield memory(work, one, at_most_mb=1000)
