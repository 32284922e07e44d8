"""A store's content, written out."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph as ox

from cascade_rdf.conversion.clips import ConversionReport, write_clips
from cascade_rdf.conversion.outputs import RDF_SYNTAXES, Output, write_rdf
from cascade_rdf.errors import NotFoundError, UsageError
from cascade_rdf.mapping.clips import in_graph
from cascade_rdf.names import clip_iri
from cascade_rdf.shards import Progress, no_progress
from cascade_rdf.store.graphs import graphs_by_clip, ntriples

if TYPE_CHECKING:
    from cascade_rdf.store.store import Store

_SHARED_FILE = "shared.nq.gz"
_EXPORTED_FILE = re.compile(r"(clips-\d{5,}|shared)\.nq\.gz")
#: Where some clips go, and their ids.
_Part = tuple[Output, list[str]]


def export(
    store: "Store",
    to: str,
    output: Output = None,
    *,
    derived: bool = False,
    clips: Iterable[str] | None = None,
    clips_per_file: int | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> ConversionReport:
    """Write the asserted graphs, which load again; for `json`, the documents as they were given.

    With `derived`, write all that is in the index. `clips` leaves out every other clip. With
    `clips_per_file`, `output` is a folder, and gets gzipped N-Quads in place of an earlier export.
    """
    present = store.clip_ids()
    chosen = present if clips is None else list(dict.fromkeys(clips))
    if absent := sorted(set(chosen) - set(present)):
        raise NotFoundError(
            f"not in the store: {', '.join(absent[:5])}" + ", ..." * (len(absent) > 5)
        )
    if derived and to not in RDF_SYNTAXES:
        raise UsageError(f"derived facts are RDF; choose from {', '.join(RDF_SYNTAXES)}")

    def write(parts: list[_Part], shared: Output) -> ConversionReport:
        if derived:
            return _write_index(store, to, parts, shared, progress)
        return _write_asserted(store, to, parts, jobs, progress)

    if clips_per_file is None:
        return write([(output, chosen)], output)
    if to != "nquads" or not isinstance(output, str | PathLike) or clips_per_file < 1:
        raise UsageError("--clips-per-file is at least 1, and goes with --to nquads and -o FOLDER")
    with _replacing_export(Path(output)) as draft:
        parts: list[_Part] = [
            (draft / f"clips-{number:05}.nq.gz", chosen[start : start + clips_per_file])
            for number, start in enumerate(range(0, len(chosen), clips_per_file))
        ]
        return write(parts, draft / _SHARED_FILE)


def _write_asserted(
    store: "Store", to: str, parts: list[_Part], jobs: int | None, progress: Progress
) -> ConversionReport:
    recipe = replace(store.recipe, limits=store.limits.for_stored_clips())
    whole = ConversionReport()
    for output, clip_ids in parts:
        documents = map(store.document, clip_ids)
        report = write_clips(
            documents, to, output, recipe, originals=True, jobs=jobs, progress=progress
        )
        whole.clips += report.clips
        whole.problems += report.problems
        whole.unknown_keys |= report.unknown_keys
    return whole


def _write_index(
    store: "Store", to: str, parts: list[_Part], shared: Output, progress: Progress
) -> ConversionReport:
    """The graphs of no clip go to `shared`: all together, as a blank node cannot span files."""
    report, base = ConversionReport(), store.base

    def dumps(quads: ox.Store, clips: list[str | None]) -> Iterator[bytes]:
        for clip in clips:
            for graph in graphs.get(clip, ()):
                triples = ntriples(quads, graph)
                is_named = RDF_SYNTAXES[to].supports_datasets
                yield in_graph(triples.decode(), graph).encode() if is_named else triples
            if clip and clip in graphs:
                report.clips += 1
                progress(1)

    files: dict[Output, list[str | None]] = {shared: [None]}
    for output, clip_ids in parts:
        files.setdefault(output, []).extend(clip_iri(clip_id, base) for clip_id in clip_ids)
    with store.quads() as quads:
        graphs = graphs_by_clip(quads, base)
        for output, clips in files.items():
            write_rdf(dumps(quads, clips), to, output)
    return report


@contextmanager
def _replacing_export(folder: Path) -> Iterator[Path]:
    """A folder to write in. Once that is done, its files take the place of those in `folder`."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; --clips-per-file needs a folder")
    earlier = [path for path in folder.glob("[!.]*") if path.name != "lost+found"]
    if others := sorted(path.name for path in earlier if not _EXPORTED_FILE.fullmatch(path.name)):
        raise UsageError(f"{folder} holds {others[0]}, which no export wrote; choose a new folder")
    draft = folder / ".export.part"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        for path in earlier:
            path.unlink()
        for path in sorted(draft.iterdir()):
            path.rename(folder / path.name)
    finally:
        shutil.rmtree(draft)
