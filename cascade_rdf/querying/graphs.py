"""Whole graphs and single resources, written out as RDF. These run in the pool, like queries."""

from collections.abc import Iterable

import pyoxigraph as ox

from cascade_rdf.errors import NotFoundError
from cascade_rdf.limits import Limits
from cascade_rdf.names import CASCADE, ONTOLOGY_GRAPH, derived_graph
from cascade_rdf.querying.evaluation import graph_name
from cascade_rdf.querying.formats import Answer, write_triples
from cascade_rdf.querying.index import Index, newest_index

_ONTOLOGY = ox.NamedNode(ONTOLOGY_GRAPH)


def read_graph(directory: str, media_type: str, limits: Limits, iri: str | None) -> Answer:
    """One named graph or, for None, the default graph: the union of all."""
    index = newest_index(directory)
    name = None if iri is None else graph_name(iri)
    if name is not None and not index.quads.contains_named_graph(name):
        raise NotFoundError(f"there is no graph <{iri}>")
    return _answer(index, index.quads.quads_for_pattern(None, None, None, name), media_type, limits)


def read_clip(
    directory: str, media_type: str, limits: Limits, clip: str, record: str | None, derived: bool
) -> Answer:
    """The graph of the clip with this IRI, or what it says of the IRI `record`."""
    index = newest_index(directory)
    subject = None if record is None else graph_name(record)
    graphs = [graph_name(clip), graph_name(derived_graph(clip))][: 1 + derived]
    quads = [
        q for graph in graphs for q in index.quads.quads_for_pattern(subject, None, None, graph)
    ]
    if not quads:
        raise NotFoundError(f"there is no {'record' if record else 'clip'} <{record or clip}>")
    return _answer(index, quads, media_type, limits)


def read_term(directory: str, media_type: str, limits: Limits, name: str) -> Answer:
    """What the ontology says of a `cascade:` term, with the class expressions that this takes."""
    index = newest_index(directory)
    quads: list[ox.Quad] = []
    subjects: list[ox.NamedNode | ox.BlankNode] = [graph_name(CASCADE + name)]
    for subject in subjects:
        quads += (about := list(index.quads.quads_for_pattern(subject, None, None, _ONTOLOGY)))
        subjects += [quad.object for quad in about if isinstance(quad.object, ox.BlankNode)]
    if not quads:
        raise NotFoundError(index.terms.unknown(name))
    return _answer(index, quads, media_type, limits)


def _answer(index: Index, quads: Iterable[ox.Quad], media_type: str, limits: Limits) -> Answer:
    body = write_triples((quad.triple for quad in quads), media_type, limits)
    return Answer(body, media_type, index.version)
