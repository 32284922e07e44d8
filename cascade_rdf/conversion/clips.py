"""Documents converted to each output format, a shard at a time."""

import json
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path

from cascade_rdf.annotation.documents import (
    Document,
    Problem,
    clip_id_from_name,
    first_for_each_clip,
)
from cascade_rdf.annotation.writer import to_json
from cascade_rdf.conversion.outputs import RDF_SYNTAXES, Output, Rendered, write_json, write_rdf
from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.mapping.clips import Clip, in_graph
from cascade_rdf.names import path_segment
from cascade_rdf.shards import Progress, Recipe, Shard, batches, map_shards, no_progress

FORMATS = (*RDF_SYNTAXES, "json", "openlabel")


@dataclass
class ConversionReport:
    clips: int = 0
    problems: list[Problem] = field(default_factory=list)
    notices: list[Problem] = field(default_factory=list)
    unknown_keys: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        return f"{self.clips} written, {len(self.problems)} not written."


def write_clips(
    items: Iterable[Document | Problem],
    to: str,
    output: Output,
    recipe: Recipe,
    *,
    originals: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> ConversionReport:
    """Write the asserted content of each clip; with `originals`, JSON stays as it was given."""
    if to not in FORMATS:
        raise UsageError(f"cannot write {to!r}; choose from {', '.join(FORMATS)}")
    report = ConversionReport()

    def clips() -> Iterator[Rendered]:
        work = partial(_render_shard, to=to, recipe=recipe, originals=originals)
        flawed: list[tuple[str, str]] = []
        shards = batches(first_for_each_clip(items, report.notices))
        for rendered, problems in map_shards(work, shards, jobs, executor):
            report.problems += problems
            report.clips += len(rendered)
            report.unknown_keys.update(*(clip.left_out for clip in rendered))
            flawed += [(clip.source, clip.unreadable[0]) for clip in rendered if clip.unreadable]
            progress(len(rendered) + len(problems))
            yield from rendered
        if flawed:
            report.notices.append(_notice_of_bad_values(*flawed[0], others=len(flawed) - 1))

    rendered = clips()
    first = list(islice(rendered, 2))
    if not first and report.problems:
        return report  # an earlier output is worth more than an empty one
    if to in RDF_SYNTAXES:
        write_rdf((clip.content for clip in chain(first, rendered)), to, output)
    else:
        write_json(chain(first, rendered), output, several=len(first) > 1)
    return report


def _notice_of_bad_values(name: str, example: str, others: int) -> Problem:
    more = f" (as do {others} more clips)" if others > 1 else " (as does 1 more clip)" * others
    cause = f"holds a bad value, {example[:40]!r}{more}; `validate` lists them all"
    return Problem(name, cause)


def _render_shard(
    batch: list[Document | Problem], to: str, recipe: Recipe, originals: bool
) -> tuple[list[Rendered], list[Problem]]:
    shard, rendered = Shard.read(batch, recipe), []
    for clip in shard.clips:
        document = clip.document
        try:
            if originals and to == "json" and document.syntax == "json":
                rendered.append(_original(document))
                continue
            name = path_segment(document.clip_id) + (".openlabel" * (to == "openlabel")) + ".json"
            # RDF that stays RDF loses nothing, so there is nothing to report.
            stays_rdf = to in RDF_SYNTAXES and document.syntax != "json"
            left_out = set() if stays_rdf else clip.annotation.unknown_keys
            content, unreadable = _render(clip, to).encode(), clip.annotation.unreadable()
            rendered.append(Rendered(content, name, document.name, left_out, unreadable))
        except DataError as error:
            shard.problems.append(Problem(document.name, str(error)))
    return rendered, shard.problems


def _render(clip: Clip, to: str) -> str:
    if to in RDF_SYNTAXES:
        lines = sorted(clip.triples.split("\n")[:-1], key=lambda line: line.split(">", 1))
        triples = "\n".join(lines) + "\n"  # each record together, and before what lies under it
        return in_graph(triples, clip.iri) if to in ("nquads", "trig") else triples
    if to == "json":
        return json.dumps(to_json(clip.annotation), ensure_ascii=False, indent=2) + "\n"
    from cascade_rdf.integration.openlabel import to_openlabel

    return (
        json.dumps(to_openlabel(clip.annotation), ensure_ascii=False, separators=(",", ":")) + "\n"
    )


def _original(document: Document) -> Rendered:
    """Under its own file name, if that names the clip."""
    name = Path(document.name).name
    if not name.endswith(".json") or clip_id_from_name(name) != document.clip_id:
        name = path_segment(document.clip_id) + ".json"
    return Rendered(document.content, name, "", set(), [], document.clip_id)
