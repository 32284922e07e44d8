"""Checks that an RDF document uses the ontology's terms, and uses them where they belong.

These rules are not shapes. SHACL sees the data and the ontology as one graph, so it cannot ask
what the document itself says, and it passes over whatever no shape targets.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from pyoxigraph import BlankNode, NamedNode, parse

from cascade_rdf import resources
from cascade_rdf.names import CASCADE, OWL, RDF, RDFS, TIME
from cascade_rdf.validation.rulebook import Rule
from cascade_rdf.validation.shacl import Hierarchy, ShapesGraph, Term
from cascade_rdf.validation.shacl.graph import TYPE
from cascade_rdf.validation.spelling import suggestion
from cascade_rdf.vocabulary import vocabulary

UNREADABLE = Rule(
    "unreadable-document",
    "A document can be read, is within the limits, and describes clips: no axiom, no blank node "
    "and nothing outside a clip.",
    "violation",
)
TERM_RULES = (
    Rule("derived-term", "A document does not state what inference derives.", "violation"),
    Rule("misplaced-property", "A property is used on the classes of its domain.", "violation"),
    Rule("unknown-class", "Every node has a class of the ontology, and no other.", "violation"),
    Rule("unknown-property", "Every property is one of the ontology's.", "violation"),
)

_FREE = {RDF + "type", RDFS + "label", RDFS + "comment", CASCADE + "inPlaceOf"}
_DERIVED_MODULES = ("derived.ttl", "scenarios.ttl")


class Misuse(NamedTuple):
    rule: str
    node: str
    #: Follows the node's name.
    complaint: str
    #: Whether the node is so garbled that the shapes' findings on it would only be echoes.
    garbles: bool


@cache
def ontology() -> ShapesGraph:
    return ShapesGraph(vocabulary().triples)


@cache
def hierarchy() -> Hierarchy:
    return Hierarchy(
        (child, parent)
        for child in ontology().about
        for parent in ontology().values(child, NamedNode(RDFS + "subClassOf"))
    )


def misuses(triples: str, extensions: Collection[str]) -> Iterator[Misuse]:
    """What is wrong with the terms in a clip's N-Triples. `extensions` are a lab's own terms."""
    classes: dict[str, set[str]] = defaultdict(set)
    properties: dict[str, set[str]] = defaultdict(set)
    for line in triples.split(" .\n")[:-1]:
        node, predicate, value = line.split(" ", 2)
        properties[node].add(predicate[1:-1])
        if predicate[1:-1] == TYPE.value:
            classes[node].add(value.strip("<>"))
    for node, used in properties.items():
        yield from _misuses_on(node[1:-1], classes[node], used - _FREE, extensions)


def _misuses_on(
    node: str, classes: set[str], properties: set[str], extensions: Collection[str]
) -> Iterator[Misuse]:
    known, derived, domains = _classes(), derived_terms(), _domains()
    # Being an OWL-Time interval does not say what kind of segment something is.
    stated = {one for one in classes if not one.startswith(TIME)}
    if not classes or (not stated and any(one.startswith(CASCADE) for one in properties)):
        yield Misuse("unknown-class", node, "has no class", True)
    for term in sorted((classes | properties) & derived):
        complaint = f"states {short(term)}, which is derived"
        yield Misuse("derived-term", node, complaint, term in classes)
    for rule, used, declared in (("class", classes, known), ("property", properties, domains)):
        for term in sorted(used.difference(declared, derived)):
            if term not in extensions:
                hint = suggestion(short(term), {short(one): short(one) for one in declared})
                complaint = f"has the {rule} {short(term)}, which a clip cannot use{hint}"
                yield Misuse(f"unknown-{rule}", node, complaint, bool(hint) or rule == "class")
    if stated & known:
        for term in sorted(properties):
            if (domain := domains.get(term)) and domain.isdisjoint(classes):
                complaint = f"has {short(term)}, which is no property of its class"
                yield Misuse("misplaced-property", node, complaint, False)


def short(iri: str) -> str:
    return iri.replace(CASCADE, "cascade:").replace(TIME, "time:")


def _declared(*kinds: str) -> list[Term]:
    wanted = {NamedNode(OWL + kind) for kind in kinds}
    named = (node for node in ontology().about if isinstance(node, NamedNode))
    stated = (node for node in named if node.value not in derived_terms())
    return [node for node in stated if wanted.intersection(ontology().values(node, TYPE))]


@cache
def derived_terms() -> frozenset[str]:
    modules = (parse(path=resources.ONTOLOGY / name) for name in _DERIVED_MODULES)
    declared = (str(quad.subject) for quads in modules for quad in quads if quad.predicate == TYPE)
    allen = (node.value for node in ontology().about if node.value.startswith(TIME + "interval"))
    return frozenset({*(term.strip("<>") for term in declared), *allen})


@cache
def _classes() -> frozenset[str]:
    """The classes that a node of a clip may have. The members of a vocabulary are fixed."""
    closed = hierarchy().descendants(NamedNode(CASCADE + "Value"))
    return frozenset(node.value for node in _declared("Class") if node not in closed)


@cache
def _domains() -> dict[str, set[str]]:
    """Each property, with the classes that may have it. With none, any may."""
    graph = ontology()

    def members(domain: Term) -> list[Term]:
        if isinstance(domain, BlankNode):
            return graph.members(graph.values(domain, NamedNode(OWL + "unionOf"))[0])
        return [domain]

    return {
        node.value: {
            one.value
            for domain in graph.values(node, NamedNode(RDFS + "domain"))
            for root in members(domain)
            for one in hierarchy().descendants(root)
        }
        for node in _declared("ObjectProperty", "DatatypeProperty")
    }
