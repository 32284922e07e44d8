"""A store's content, written out."""

import fcntl
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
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
from cascade_rdf.shards import Progress, Recipe, no_progress
from cascade_rdf.store.catalogue import Catalogue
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
    if derived and to not in RDF_SYNTAXES:
        raise UsageError(f"derived facts are RDF; choose from {', '.join(RDF_SYNTAXES)}")
    with ExitStack() as stack:
        catalogue = stack.enter_context(closing(Catalogue(store.directory, create=False)))
        catalogue.db.execute("BEGIN")  # so it shows one version, whatever is written meanwhile
        chosen = _chosen(catalogue.clip_ids(), clips)
        parts: list[_Part] = [(output, chosen)]
        shared = output
        if clips_per_file is not None:
            if to != "nquads" or not isinstance(output, str | PathLike) or clips_per_file < 1:
                raise UsageError(
                    "--clips-per-file is at least 1, and goes with --to nquads and -o FOLDER"
                )
            draft = stack.enter_context(_replacing_export(Path(output).expanduser()))
            shared = draft / _SHARED_FILE
            parts = [
                (draft / f"clips-{number:05}.nq.gz", chosen[start : start + clips_per_file])
                for number, start in enumerate(range(0, len(chosen), clips_per_file))
            ]
        if derived:
            catalogue.close()  # a checkpoint is one version already
            return _write_index(store, to, parts, shared, progress)
        recipe = replace(store.recipe, limits=store.limits.for_stored_clips())
        return _write_asserted(catalogue, recipe, to, parts, jobs, progress)


def _chosen(present: list[str], clips: Iterable[str] | None) -> list[str]:
    chosen = present if clips is None else list(dict.fromkeys(clips))
    if absent := sorted(set(chosen) - set(present)):
        raise NotFoundError(
            f"not in the store: {', '.join(absent[:5])}" + ", ..." * (len(absent) > 5)
        )
    return chosen


def _write_asserted(
    catalogue: Catalogue,
    recipe: Recipe,
    to: str,
    parts: list[_Part],
    jobs: int | None,
    progress: Progress,
) -> ConversionReport:
    whole = ConversionReport()
    for output, clip_ids in parts:
        documents = filter(None, map(catalogue.document, clip_ids))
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
    with _locked(folder):
        earlier = [path for path in folder.glob("[!.]*") if path.name != "lost+found"]
        if others := sorted(p.name for p in earlier if not _EXPORTED_FILE.fullmatch(p.name)):
            raise UsageError(
                f"{folder} holds {others[0]}, which no export wrote; choose a new folder"
            )
        draft = folder / ".export.part"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            for path in earlier:
                path.unlink()
            for path in sorted(draft.iterdir()):
                path.rename(folder / path.name)
        finally:
            shutil.rmtree(draft)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """A second export would clear away the first one's files, and leave it to end without them."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another export is writing to {folder}") from None
        yield
    finally:
        os.close(descriptor)
