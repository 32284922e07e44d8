"""All that the project says about one term of the ontology."""

from dataclasses import dataclass
from functools import cache

import pyoxigraph as ox

from cascade_rdf.errors import NotFoundError
from cascade_rdf.integration.alignments import Mapping, mappings
from cascade_rdf.names import PREFIXES, prefixed
from cascade_rdf.validation import Rule, rules
from cascade_rdf.vocabulary import Term, vocabulary

#: The members of a union count as domains or ranges too.
_ENDS = """
SELECT ?property ?end ?class {
  VALUES ?end { rdfs:domain rdfs:range }
  ?property ?end ?stated . ?stated (owl:unionOf/rdf:rest*/rdf:first)? ?class FILTER isIRI(?class)
}"""


@dataclass(frozen=True)
class Branch:
    term: Term
    children: tuple["Branch", ...]


@dataclass(frozen=True)
class TermSheet:
    term: Term
    above: list[Term]  # the most general first
    below: list[Term]
    rules: list[Rule]  # those that check it, or a class that it falls under
    mappings: tuple[Mapping, ...]
    domain: list[str]  # of a property: terms' names, or prefixed names of other vocabularies
    range: list[str]
    properties: list[Term]  # of a class: those that its instances may have

    def usage(self, base: str) -> str:
        """The pattern for a class's instances, or for a term's uses in clips under `base`."""
        name = f"cascade:{self.term.name}"
        if self.term.kind == "class":
            return f"?instance a {name}"
        triple = f"?subject {name} ?value"
        if self.term.kind == "individual":
            triple = f"?subject ?property {name}"
        return f"GRAPH ?graph {{ {triple} }}\n  FILTER STRSTARTS(STR(?graph), {ox.Literal(base)})"


@cache
def forest() -> dict[str, tuple[Branch, ...]]:
    """Every term under its parents: classes with their individuals, and then properties."""
    terms = vocabulary().terms

    def branch(name: str) -> Branch:
        return Branch(terms[name], tuple(map(branch, vocabulary().children(name))))

    roots = [branch(name) for name, term in terms.items() if not term.parents]
    roots.sort(key=lambda root: (-len(vocabulary().descendants(root.term.name)), root.term.label))
    return {
        "Classes": tuple(root for root in roots if not root.term.kind.endswith("property")),
        "Properties": tuple(root for root in roots if root.term.kind.endswith("property")),
    }


def term_sheet(name: str) -> TermSheet:
    """
    >>> [term.name for term in term_sheet("Car").above], term_sheet("becauseOf").domain
    (['Entity', 'Actor', 'Agent', 'Vehicle'], ['Action'])
    """
    terms = vocabulary().terms
    if name not in terms:
        raise NotFoundError(f"the ontology has no term {name!r}")
    lineage, ends = vocabulary().ancestors(name), _ends()
    applying = {one for one, end, kind in ends if end == "rdfs:domain" and kind in lineage}
    return TermSheet(
        terms[name],
        [terms[above] for above in reversed(lineage[1:])],
        [terms[child] for child in vocabulary().children(name)],
        [rule for rule in rules() if set(rule.targets) & set(lineage)],
        mappings().get(name, ()),
        [kind for one, end, kind in ends if (one, end) == (name, "rdfs:domain")],
        [kind for one, end, kind in ends if (one, end) == (name, "rdfs:range")],
        [terms[one] for one in sorted(applying & terms.keys())],
    )


@cache
def _ends() -> list[tuple[str, ...]]:
    """Each property with `rdfs:domain` or `rdfs:range`, and a class."""
    graph = ox.Store()
    graph.extend(ox.Quad(*triple) for triple in vocabulary().triples)
    found = graph.query(_ENDS, prefixes=PREFIXES)
    assert isinstance(found, ox.QuerySolutions)
    return sorted({tuple(_short(term.value) for term in solution) for solution in found})


def _short(iri: str) -> str:
    return (prefixed(iri) or iri).removeprefix("cascade:")
