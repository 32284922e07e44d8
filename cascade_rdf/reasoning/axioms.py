"""The rules that an ontology's axioms amount to, for the data.

Domains, ranges and functionality are left out: they would make a faulty clip look sound.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import TypeVar

import pyoxigraph as ox

from cascade_rdf.names import OWL, RDF, RDFS
from cascade_rdf.reasoning.rules import Rule, Topic
from cascade_rdf.validation.shacl import ShapesGraph

Node = TypeVar("Node", bound=Hashable)
#: A property, and whether it is taken from object to subject.
Directed = tuple[Topic, bool]


class Axioms:
    """Subclass, sub-property, equivalence, inverse, symmetry and transitivity.

    A class is also taken to include each member of its union, and to lie in each member of its
    intersection.
    """

    def __init__(self, graph: ShapesGraph) -> None:
        self._classes: dict[Topic, set[Topic]] = defaultdict(set)
        self._properties: dict[Directed, set[Directed]] = defaultdict(set)
        self.transitive: set[Topic] = set()
        for quad in graph.quads:
            if (predicate := quad.predicate.value).startswith((OWL, RDFS + "sub", RDF + "type")):
                self._read(graph, str(quad.subject), predicate, quad.object)

    def _read(self, graph: ShapesGraph, term: Topic, predicate: str, value: object) -> None:
        if not isinstance(value, ox.NamedNode | ox.BlankNode):
            return
        other = str(value)
        if predicate in (RDFS + "subClassOf", OWL + "equivalentClass"):
            self._classes[term].add(other)
        if predicate == OWL + "equivalentClass":
            self._classes[other].add(term)
        if predicate == OWL + "intersectionOf":
            self._classes[term].update(map(str, graph.members(value)))
        if predicate == OWL + "unionOf":
            for member in graph.members(value):
                self._classes[str(member)].add(term)
        if predicate == RDFS + "subPropertyOf":
            self._imply(term, other, flipped=False)
        if predicate in (OWL + "equivalentProperty", OWL + "inverseOf"):
            self._imply(term, other, flipped=predicate == OWL + "inverseOf")
            self._imply(other, term, flipped=predicate == OWL + "inverseOf")
        if predicate == RDF + "type" and value.value == OWL + "SymmetricProperty":
            self._imply(term, term, flipped=True)
        if predicate == RDF + "type" and value.value == OWL + "TransitiveProperty":
            self.transitive.update(filter(_is_named, [term]))

    def _imply(self, premise: Topic, conclusion: Topic, *, flipped: bool) -> None:
        self._properties[premise, False].add((conclusion, flipped))
        self._properties[premise, True].add((conclusion, not flipped))

    def superclasses(self, name: Topic) -> list[Topic]:
        return sorted(filter(_is_named, _reached(name, self._classes)))

    def implied(self, name: Topic) -> list[Directed]:
        """What else holds between two nodes that this property links."""
        return sorted(to for to in _reached((name, False), self._properties) if _is_named(to[0]))

    @cached_property
    def rules(self) -> list[Rule]:
        return [*self._property_rules(), *self._transitive_rules(), *self._class_rules()]

    def _class_rules(self) -> Iterator[Rule]:
        for name in sorted(filter(_is_named, self._classes)):
            if above := self.superclasses(name):
                yield _rule("classes", name, f"$this a {', '.join(above)}", "", above)

    def _property_rules(self) -> Iterator[Rule]:
        for name in sorted({name for name, _ in self._properties if _is_named(name)}):
            if implied := self.implied(name):
                template = " . ".join(
                    f"?value {other} $this" if flipped else f"$this {other} ?value"
                    for other, flipped in implied
                )
                writes = (other for other, _ in implied)
                yield _rule("properties", name, template, f"$this {name} ?value", writes)

    def _transitive_rules(self) -> Iterator[Rule]:
        for name in sorted(self.transitive):
            template, pattern = f"$this {name} ?value", f"$this {name}+ ?value"
            yield _rule(f"transitive {name}", name, template, pattern, [name])


def _rule(family: str, topic: Topic, template: str, pattern: str, writes: Iterable[Topic]) -> Rule:
    return Rule(
        f"the axioms on {topic}",
        (("targetClass" if family == "classes" else "targetSubjectsOf", topic),),
        f" {template} ",
        f" {pattern} ",
        frozenset([topic]),
        frozenset(writes),
        family=family,
    )


def _is_named(term: str) -> bool:
    return term.startswith("<")


def _reached(start: Node, steps: dict[Node, set[Node]]) -> set[Node]:
    """All that lies one step or more from `start`, itself aside."""
    found, frontier = {start}, [start]
    while frontier:
        onward = steps.get(frontier.pop(), set()) - found
        found |= onward
        frontier += onward
    return found - {start}
