"""A rule, as the query that applies it to all its focus nodes at once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from cascade_rdf.names import DEFAULT_BASE, RDF
from cascade_rdf.querying.arithmetic import PRODUCT, product
from cascade_rdf.querying.tokens import tokenize

if TYPE_CHECKING:
    from cascade_rdf.validation.shacl import Validator

RULES = "https://w3id.org/cascade-rdf/rules#"

#: A topic is the part of a graph that a rule can depend on: the triples with one predicate, or
#: the instances of one class. It is written as that term is in N-Triples.
Topic = str
ANY_TYPE: Topic = f"<{RDF}type>"
ANYTHING: Topic = "*"

_TARGET_PATTERNS = {
    "targetClass": "$this a {} .",
    "targetSubjectsOf": "{{ SELECT DISTINCT $this {{ $this {} [] }} }}",
    "targetObjectsOf": "{{ SELECT DISTINCT $this {{ [] {} $this }} }}",
    "targetNode": "VALUES $this {{ {} }}",
    "target": "{{ SELECT DISTINCT $this {{ {} }} }}",
}


@dataclass(frozen=True, eq=False)
class Rule:
    """`prologue CONSTRUCT { template } WHERE { pattern } modifiers`, for each of `targets`."""

    name: str
    #: SHACL's name for each kind of target, with its value in SPARQL's syntax.
    targets: tuple[tuple[str, str], ...]
    template: str
    pattern: str
    reads: frozenset[Topic]
    #: The topics that the template names.
    writes: frozenset[Topic]
    order: tuple[Decimal, ...] = ()
    prologue: str = ""
    modifiers: str = ""
    prefixes: Mapping[str, str] = field(default_factory=dict)
    #: The rules of a family have nothing to add to one another's output, nor to their own.
    family: str | None = None
    #: False for a pattern that may be joined with its targets, which is faster than binding $this.
    prebound: bool = False
    once_per_target: bool = False
    #: Reports the focus nodes that fail `sh:condition`.
    conditions: "Validator | None" = None

    @property
    def construct(self) -> str:
        """The rule as `sh:construct` holds it."""
        return f"{self._head} WHERE {{{self.pattern}}}{self.modifiers}"

    @cached_property
    def constants(self) -> frozenset[str]:
        """Each IRI in the pattern and the targets, as N-Triples writes it, and each other word."""
        text = " ".join([*(value for _, value in self.targets), self.prologue, self.pattern])
        tokens = tokenize(text, self.prefixes)
        return frozenset(f"<{t.iri}>" if t.iri else t.text.strip("\"'") for t in tokens)

    @property
    def _head(self) -> str:
        return f"{self.prologue}CONSTRUCT {{{self.template}}}"

    def apply(self, graph: ox.Store, focus_nodes: Iterable[str] | None = None) -> str:
        """The N-Triples that it gives, old and new: for these focus nodes, or else its targets."""
        triples = self._ask(self._head, graph, focus_nodes)
        return str(triples.serialize(format=ox.RdfFormat.N_TRIPLES).decode())

    def solutions(self, graph: ox.Store) -> ox.QuerySolutions:
        """Every way in which the pattern matches."""
        solutions: ox.QuerySolutions = self._ask(f"{self.prologue}SELECT *", graph, None)
        return solutions

    def _ask(self, head: str, graph: ox.Store, nodes: Iterable[str] | None) -> Any:
        targets = self.targets if nodes is None else (("targetNode", " ".join(nodes)),)
        options = [_TARGET_PATTERNS[kind].format(value) for kind, value in targets]
        focus = options[0] if len(options) == 1 else f"{{ {' } UNION { '.join(options)} }}"
        if not self.prebound and targets[0][0] in ("targetSubjectsOf", "targetObjectsOf"):
            focus = ""  # such a pattern follows the property itself
        if self.conditions:
            focus = f"{{ {focus} MINUS {{ VALUES $this {{ {self._failing(graph)} }} }} }}"
        # LATERAL binds $this as SHACL says. The engine's `substitutions` misses it in filters.
        where = f"{focus} LATERAL {{{self.pattern}}}" if self.prebound else focus + self.pattern
        if self.modifiers:  # a LIMIT holds for each focus node
            where = f"{focus} LATERAL {{ SELECT * {{ {where} }}{self.modifiers}\n}}"
        return graph.query(
            f"{head} WHERE {{ {where} }}",
            base_iri=DEFAULT_BASE,
            prefixes=dict(self.prefixes),
            custom_functions={PRODUCT: product},
        )

    def _failing(self, graph: ox.Store) -> str:
        from cascade_rdf.validation.shacl import DataGraph, Hierarchy

        assert self.conditions
        results = self.conditions.validate(DataGraph(graph, Hierarchy()))
        return " ".join({str(result.focus) for result in results})
