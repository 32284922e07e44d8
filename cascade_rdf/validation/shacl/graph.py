"""A shapes graph, indexed for reading."""

from collections.abc import Iterable
from functools import cache
from typing import cast

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Triple, parse

from cascade_rdf.names import RDF, SH

Term = NamedNode | BlankNode | Literal

TYPE = NamedNode(RDF + "type")
FIRST, REST, NIL = (NamedNode(RDF + name) for name in ("first", "rest", "nil"))


class UnsupportedError(Exception):
    """The shapes use a construct that the compiler does not fully support. The message names it."""


@cache
def sh(name: str) -> NamedNode:
    return NamedNode(SH + name)


class ShapesGraph:
    def __init__(self, quads: Iterable[Quad | Triple]) -> None:
        self.quads = list(dict.fromkeys(quads))
        self.about: dict[Term, dict[NamedNode, list[Term]]] = {}
        for quad in self.quads:
            properties = self.about.setdefault(cast(Term, quad.subject), {})
            properties.setdefault(quad.predicate, []).append(cast(Term, quad.object))

    @classmethod
    def from_turtle(cls, text: str, base: str | None = None) -> "ShapesGraph":
        return cls(parse(text, RdfFormat.TURTLE, base_iri=base))

    def values(self, node: Term, predicate: NamedNode) -> list[Term]:
        return self.about.get(node, {}).get(predicate, [])

    def value(self, node: Term, predicate: NamedNode) -> Term | None:
        values = self.values(node, predicate)
        if len(values) > 1:
            raise UnsupportedError(f"several values of {predicate}")
        return values[0] if values else None

    def text(self, node: Term, predicate: NamedNode) -> str:
        """The English or untagged text, or else any; empty if there is none."""
        texts = [value for value in self.values(node, predicate) if isinstance(value, Literal)]
        texts.sort(key=lambda text: (not (text.language or "en").startswith("en"), text.value))
        return texts[0].value if texts else ""

    def is_true(self, node: Term, predicate: NamedNode) -> bool:
        return Literal(True) in self.values(node, predicate)

    def members(self, head: Term) -> list[Term]:
        """The members of an RDF list."""
        members: list[Term] = []
        while head != NIL:
            first, rest = self.value(head, FIRST), self.value(head, REST)
            if first is None or rest is None or len(members) > len(self.about):
                raise UnsupportedError("an ill-formed list")
            members.append(first)
            head = rest
        return members
