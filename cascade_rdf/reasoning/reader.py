"""Reads SHACL-AF rules from their graph. What is not supported is refused by name."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation

import pyoxigraph as ox

from cascade_rdf.errors import UsageError
from cascade_rdf.names import PREFIXES, SH
from cascade_rdf.querying.arithmetic import mend_products
from cascade_rdf.querying.diagnosis import syntax_error
from cascade_rdf.querying.guards import parse_error, refuse_service
from cascade_rdf.querying.tokens import Token, tokenize
from cascade_rdf.reasoning.rules import ANY_TYPE, ANYTHING, RULES, Rule
from cascade_rdf.reasoning.sparql import as_subquery, check_allowed, split_construct, topics
from cascade_rdf.validation.shacl import ShapesGraph, Term, UnsupportedError, Validator, sh
from cascade_rdf.validation.shacl.graph import FIRST, TYPE
from cascade_rdf.validation.shacl.shapes import TARGETS, declared_prefixes, read_shapes, targets

_ONCE_PER_TARGET = ox.NamedNode(RULES + "oncePerTarget")
_RULE_PARAMETERS = {
    *("construct", "prefixes", "subject", "predicate", "object"),
    *("order", "condition", "deactivated", "name", "description", "message"),
}


def read_rules(graph: ShapesGraph, *, shipped: bool) -> list[Rule]:
    """Every active rule. Call this in a worker for users' rules: checking a query runs it."""
    attached = [(quad.subject, quad.object) for quad in graph.quads if quad.predicate == sh("rule")]
    for loose in graph.about.keys() - {node for _, node in attached}:
        if {sh("SPARQLRule"), sh("TripleRule")}.intersection(graph.values(loose, TYPE)):
            raise UsageError(f"{_name(loose)} would never run: no shape has it as its sh:rule")
    rules = []
    for shape, node in attached:
        assert not isinstance(shape, ox.Triple) and not isinstance(node, ox.Triple)
        if not any(graph.is_true(one, sh("deactivated")) for one in (shape, node)):
            reader = _Reader(graph, shape, node, shipped)
            try:
                rules.append(reader.rule())
            except UnsupportedError as error:
                raise UsageError(f"{reader.name}: {error} is not supported in a rule") from None
            except UsageError as error:
                raise UsageError(f"{reader.name}: {error}") from None
    return sorted(rules, key=lambda rule: (rule.order, rule.name, rule.construct))


def _name(*nodes: Term) -> str:
    return next((node.value for node in nodes if isinstance(node, ox.NamedNode)), "an unnamed rule")


class _Reader:
    def __init__(self, graph: ShapesGraph, shape: Term, node: Term, shipped: bool) -> None:
        self.graph, self.shape, self.node, self.shipped = graph, shape, node, shipped
        self.name = _name(node, shape)
        self.prefixes = PREFIXES | declared_prefixes(graph, node)

    def rule(self) -> Rule:
        for predicate in self.graph.about.get(self.node, {}):
            name = predicate.value.removeprefix(SH)
            if name != predicate.value and name not in _RULE_PARAMETERS:
                raise UnsupportedError(f"sh:{name}")
        query = self._construct()
        parts = split_construct(*self._checked(query, self.prefixes))
        rule = Rule(
            self.name,
            tuple(self._targets()),
            **parts._asdict(),
            order=(self._order(self.shape), self._order(self.node)),
            prefixes=self.prefixes,
            prebound=not self.shipped,
            once_per_target=self.shipped and self.graph.is_true(self.node, _ONCE_PER_TARGET),
            conditions=self._conditions(),
        )
        if not rule.targets:
            raise UsageError("its shape has no target; give it one, such as sh:targetClass")
        return replace(rule, reads=rule.reads.union(self._read_by_focus(rule)))

    def _read_by_focus(self, rule: Rule) -> Iterator[str]:
        for kind, value in rule.targets:
            yield from topics(tokenize(f"{{ {value} }}", self.prefixes))
            yield from [ANY_TYPE] * (value == ANY_TYPE and kind != "targetNode")
        if rule.conditions:
            yield ANYTHING

    def _checked(self, query: str, prefixes: dict[str, str]) -> tuple[str, list[Token]]:
        tokens = tokenize(query, prefixes)
        if self.shipped:
            return query, tokens
        check_allowed(tokens)
        refuse_service(query, prefixes=prefixes)
        if error := parse_error(query, prefixes=prefixes):
            raise syntax_error(query, tokens, error)
        query = mend_products(query, tokens)
        return query, tokenize(query, prefixes)

    def _construct(self) -> str:
        queries = self.graph.values(self.node, sh("construct"))
        if len(queries) == 1 and isinstance(queries[0], ox.Literal):
            return queries[0].value
        parts = [self.graph.value(self.node, sh(n)) for n in ("subject", "predicate", "object")]
        if queries or None in parts:
            raise UsageError("a rule needs one sh:construct, or sh:subject, predicate and object")
        terms, patterns = [], []
        for variable, part in zip(("?subject", "?predicate", "?object"), parts, strict=True):
            if isinstance(part, ox.BlankNode):
                patterns.append(f"$this {self._path(part)} {variable} .")
                terms.append(variable)
            else:
                terms.append("$this" if part == sh("this") else str(part))
        return f"CONSTRUCT {{ {' '.join(terms)} }} WHERE {{ {' '.join(patterns)} }}"

    def _path(self, expression: ox.BlankNode) -> str:
        if set(self.graph.about.get(expression, {})) != {sh("path")}:
            raise UnsupportedError("a node expression other than sh:this, a constant or sh:path")
        (shape,) = read_shapes(self._aimed(ox.Quad(expression, sh("targetNode"), sh("this"))))
        assert shape.path
        return shape.path.sparql

    def _targets(self) -> Iterator[tuple[str, str]]:
        for kind, value in targets(self.graph, self.shape):
            if not isinstance(value, ox.NamedNode):
                raise UsageError(f"sh:{kind} must be an IRI")
            yield kind, str(value)
        for target in self.graph.values(self.shape, sh("target")):
            if not (select := self.graph.text(target, sh("select"))):
                raise UnsupportedError("sh:target without sh:select")
            prefixes = self.prefixes | declared_prefixes(self.graph, target)
            yield "target", as_subquery(*self._checked(select, prefixes))

    def _order(self, node: Term) -> Decimal:
        order = self.graph.value(node, sh("order"))
        with suppress(InvalidOperation):
            if (number := Decimal(order.value if order else 0)).is_finite():
                return number
        raise UsageError(f"sh:order must be a number, not {order}")

    def _conditions(self) -> Validator | None:
        graph, whole = self.graph, ox.BlankNode()
        conditions = [
            condition
            for value in graph.values(self.node, sh("condition"))
            for condition in (graph.members(value) if graph.values(value, FIRST) else [value])
        ]
        if not conditions:
            return None
        if graph.values(self.shape, sh("target")):
            raise UnsupportedError("sh:condition together with sh:target")
        if missing := [condition for condition in conditions if condition not in graph.about]:
            raise UsageError(f"its sh:condition {missing[0]} is not a shape in the same file")
        aims = (ox.Quad(whole, sh(kind), value) for kind, value in targets(graph, self.shape))
        parts = (ox.Quad(whole, sh("node"), condition) for condition in conditions)
        return Validator(self._aimed(*aims, *parts))

    def _aimed(self, *quads: ox.Quad) -> ShapesGraph:
        """The graph's plain shapes, with no targets but those in `quads`."""
        dropped = {TYPE, *map(sh, ("rule", "target", *TARGETS))}
        return ShapesGraph([*(q for q in self.graph.quads if q.predicate not in dropped), *quads])
