"""Access to the ontology: its terms, their hierarchy and their wire strings.

Terms are known by their local names, such as `"Car"`.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property

import pyoxigraph as ox

from cascade_rdf import resources
from cascade_rdf.names import CASCADE, OWL, PREFIXES, RDF, RDFS, SKOS

_KINDS = {
    f"{OWL}Class": "class",
    f"{OWL}NamedIndividual": "individual",
    f"{OWL}ObjectProperty": "object property",
    f"{OWL}DatatypeProperty": "datatype property",
    f"{OWL}AnnotationProperty": "annotation property",
}


@dataclass(frozen=True)
class Term:
    """A term of the ontology. An individual's parents are its classes."""

    name: str
    kind: str
    label: str
    definition: str
    parents: tuple[str, ...]
    wire_string: str | None
    deprecated: bool
    needs_description: bool

    @property
    def iri(self) -> str:
        return CASCADE + self.name


class Vocabulary:
    """The ontology's own terms.

    >>> vocabulary().wire_strings("Agent")["oxd:Car"]
    'Car'
    >>> vocabulary().ancestors("Car")
    ('Car', 'Vehicle', 'Agent', 'Actor', 'Entity')
    """

    def __init__(self, triples: list[ox.Triple]) -> None:
        self.triples = triples
        self._ancestors: dict[str, tuple[str, ...]] = {}
        self._wire_strings: dict[str, dict[str, str]] = {}

    @cached_property
    def terms(self) -> dict[str, Term]:
        """Every term by name, in the order of the ontology's files."""
        said: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for triple in self.triples:
            subject, value = triple.subject, triple.object
            if isinstance(subject, ox.NamedNode) and isinstance(value, ox.NamedNode | ox.Literal):
                said[subject.value][triple.predicate.value].append(value.value)
        terms = (_term(iri, about) for iri, about in said.items() if iri.startswith(CASCADE))
        return {term.name: term for term in terms}

    def label(self, name: str) -> str:
        return self.terms[name].label

    def ancestors(self, name: str) -> tuple[str, ...]:
        """The term and all that it falls under, nearest first."""
        if name not in self._ancestors:
            found = [name]
            for term in found:
                found += [parent for parent in self.terms[term].parents if parent not in found]
            self._ancestors[name] = tuple(found)
        return self._ancestors[name]

    def is_a(self, name: str, ancestor: str) -> bool:
        return ancestor in self.ancestors(name)

    def children(self, name: str) -> list[str]:
        return [term.name for term in self.terms.values() if name in term.parents]

    def descendants(self, name: str) -> list[str]:
        """The term and all that fall under it."""
        return [other for other in self.terms if self.is_a(other, name)]

    def wire_strings(self, root: str) -> dict[str, str]:
        """For a JSON field whose values fall under `root`, the term that each string means."""
        if root not in self._wire_strings:
            terms = (self.terms[name] for name in self.descendants(root))
            self._wire_strings[root] = {t.wire_string: t.name for t in terms if t.wire_string}
        return self._wire_strings[root]

    def turtle(self) -> str:
        """The whole ontology as one Turtle document."""
        text = ox.serialize(self.triples, format=ox.RdfFormat.TURTLE, prefixes=PREFIXES)
        return (text or b"").decode()


def _term(iri: str, about: dict[str, list[str]]) -> Term:
    types = about[f"{RDF}type"]
    above = [*about[f"{RDFS}subClassOf"], *about[f"{RDFS}subPropertyOf"], *types]
    return Term(
        name=iri.removeprefix(CASCADE),
        kind=next((_KINDS[kind] for kind in types if kind in _KINDS), "undeclared"),
        label=next(iter(about[f"{RDFS}label"]), ""),
        definition=next(iter(about[f"{SKOS}definition"]), ""),
        parents=tuple(up.removeprefix(CASCADE) for up in above if up.startswith(CASCADE)),
        wire_string=next(iter(about[f"{CASCADE}wireString"]), None),
        deprecated=bool(about[f"{OWL}deprecated"]),
        needs_description=bool(about[f"{CASCADE}needsDescription"]),
    )


@cache
def vocabulary() -> Vocabulary:
    """The shipped ontology, read once."""
    return Vocabulary(
        [
            quad.triple
            for module in sorted(resources.ONTOLOGY.glob("*.ttl"))
            for quad in ox.parse(path=module, rename_blank_nodes=True)
        ]
    )
