"""A store's content, written out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import pyoxigraph as ox

from cascade_rdf.errors import NotFoundError, UsageError
from cascade_rdf.mapping.clips import in_graph
from cascade_rdf.mapping.conversion import ConversionReport, write_clips
from cascade_rdf.mapping.outputs import RDF_SYNTAXES, Output, write_rdf
from cascade_rdf.names import clip_iri
from cascade_rdf.shards import Progress, no_progress

if TYPE_CHECKING:
    from cascade_rdf.store.store import Store


def export(
    store: "Store",
    to: str,
    output: Output = None,
    *,
    derived: bool = False,
    clips: Iterable[str] | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> ConversionReport:
    """Write the asserted graphs, which load again; for `json`, the documents as they were given.

    With `derived`, write all that is in the index. `clips` leaves out every other clip.
    """
    present = store.clip_ids()
    chosen = present if clips is None else list(dict.fromkeys(clips))
    if absent := sorted(set(chosen) - set(present)):
        raise NotFoundError(
            f"not in the store: {', '.join(absent[:5])}" + ", ..." * (len(absent) > 5)
        )
    if not derived:
        recipe = replace(store.recipe, limits=store.limits.for_stored_clips())
        documents = map(store.document, chosen)
        return write_clips(
            documents, to, output, recipe, originals=True, jobs=jobs, progress=progress
        )
    if to not in RDF_SYNTAXES:
        raise UsageError(f"derived facts are RDF; choose from {', '.join(RDF_SYNTAXES)}")
    with store.quads() as quads:
        graphs = _graphs(quads, store.base, None if clips is None else chosen)
        keep_names = RDF_SYNTAXES[to].supports_datasets
        write_rdf((_dump(quads, graph, keep_names) for graph in graphs), to, output)
    return ConversionReport(clips=len(chosen))


def _graphs(quads: ox.Store, base: str, clip_ids: list[str] | None) -> Iterator[str]:
    """The names of the chosen clips' graphs, and of all that belong to no clip."""
    wanted = {clip_iri(clip_id, base) for clip_id in clip_ids or ()}
    for name in sorted(graph.value for graph in quads.named_graphs()):
        clip = base + name.removeprefix(base).partition("/")[0]
        if clip_ids is None or not name.startswith(base) or clip in wanted:
            yield name


def _dump(quads: ox.Store, graph: str, keep_name: bool) -> bytes:
    triples = quads.dump(format=ox.RdfFormat.N_TRIPLES, from_graph=ox.NamedNode(graph)) or b""
    return in_graph(triples.decode(), graph).encode() if keep_name else triples
