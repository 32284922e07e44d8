"""Other engines, unmodified, to compare derived triples with."""

import owlrl
import pyoxigraph as ox
import pyshacl
import rdflib
from rdflib import OWL, RDF, RDFS

from cascade_rdf.names import DEFAULT_BASE
from cascade_rdf.vocabulary import vocabulary

_HIERARCHY = {RDFS.subClassOf, RDFS.subPropertyOf, OWL.inverseOf}
_CHARACTERISTICS = {OWL.TransitiveProperty, OWL.SymmetricProperty}


def by_value(triples):
    """N-Triples as a set in which `1.0` is `1`."""
    store = ox.Store()
    store.load(triples, ox.RdfFormat.N_TRIPLES)
    return set(store)


def graph_of(text, syntax="nt"):
    return rdflib.Graph().parse(data=text, format=syntax)


def about_clips(graph):
    """As N-Triples, less what says only that a node exists."""
    kept = rdflib.Graph()
    for s, p, o, *_ in graph:  # pySHACL answers with a dataset
        if s.startswith(DEFAULT_BASE) and p != OWL.sameAs and o != OWL.Thing:
            kept.add((s, p, o))
    return kept.serialize(format="nt")


def hierarchy():
    """The ontology's subclass, sub-property, inverse, transitive and symmetric axioms."""
    return [
        (s, p, o)
        for s, p, o in graph_of(vocabulary().turtle(), "turtle")
        if (p in _HIERARCHY and isinstance(o, rdflib.URIRef))
        or (p == RDF.type and o in _CHARACTERISTICS)
    ]


def owl_closure(triples, axioms):
    graph = graph_of(triples)
    graph += axioms
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return about_clips(graph)


class StockShacl:
    def __init__(self, rules):
        self.rules, self.axioms = graph_of(rules, "turtle"), hierarchy()

    def closure(self, triples):
        """pySHACL with an Oxigraph store for the data, which is its fastest way."""
        store = ox.Store()
        store.load(triples, ox.RdfFormat.N_TRIPLES)
        pyshacl.shacl_rules(store, shacl_graph=self.rules, iterate_rules=True, inplace=True)
        return "".join(f"{quad.triple} .\n" for quad in store)

    def closure_on_rdflib(self, triples):
        graph = graph_of(triples)
        return about_clips(pyshacl.shacl_rules(graph, shacl_graph=self.rules, iterate_rules=True))

    def after_owlrl(self, triples):
        return self.closure(owl_closure(triples, self.axioms))
