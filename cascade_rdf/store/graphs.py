"""The named graphs of an index, by the clip that they belong to."""

import pyoxigraph as ox

from cascade_rdf.store.provenance import people_graph


def graphs_by_clip(quads: ox.Store, base: str) -> dict[str | None, list[str]]:
    """Graph names under their clip's IRI; under None, the ontology and all else of no clip."""
    found: dict[str | None, list[str]] = {None: []}
    for name in sorted(graph.value for graph in quads.named_graphs()):
        is_of_clip = name.startswith(base) and name != people_graph(base)
        clip = base + name.removeprefix(base).partition("/")[0] if is_of_clip else None
        found.setdefault(clip, []).append(name)
    return found


def ntriples(quads: ox.Store, graph: str) -> bytes:
    return quads.dump(format=ox.RdfFormat.N_TRIPLES, from_graph=ox.NamedNode(graph)) or b""
