"""The class hierarchy of a store: the ontology's, with the user's own axioms."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyoxigraph as ox

from cascade_rdf.names import AXIOMS_GRAPH, CASCADE, ONTOLOGY_GRAPH, PREFIXES

_CLASSES = f"""
SELECT ?class ?parent ?label ?definition FROM <{ONTOLOGY_GRAPH}> FROM <{AXIOMS_GRAPH}> {{
  {{ ?class a owl:Class }} UNION {{ ?class rdfs:subClassOf ?parent FILTER isIRI(?parent) }}
  OPTIONAL {{ ?class rdfs:label ?label }}
  OPTIONAL {{ ?class skos:definition ?definition }}
  FILTER isIRI(?class)
}}"""


@dataclass(frozen=True)
class Classes:
    """A class goes by its local name if it is the ontology's, and otherwise by its IRI."""

    labels: dict[str, str]
    definitions: dict[str, str]
    children: dict[str, list[str]]

    @classmethod
    def of(cls, quads: ox.Store) -> "Classes":
        labels, definitions, children = {}, {}, defaultdict(set)
        for iri, parent, label, definition in solutions(quads, _CLASSES, union=False):
            name = name_of(iri)
            labels[name] = label.value if label else name
            definitions[name] = definition.value if definition else ""
            if parent:
                children[name_of(parent)].add(name)
        return cls(labels, definitions, {name: sorted(some) for name, some in children.items()})

    def written(self, name: str) -> str:
        """As SPARQL."""
        return f"<{name}>" if ":" in name else f"cascade:{name}"


def name_of(term: Any) -> str:
    return str(term.value).removeprefix(CASCADE)


def solutions(quads: ox.Store, query: str, union: bool = True) -> Iterator[Any]:
    found = quads.query(query, prefixes=PREFIXES, use_default_graph_as_union=union)
    assert isinstance(found, ox.QuerySolutions)
    return found
