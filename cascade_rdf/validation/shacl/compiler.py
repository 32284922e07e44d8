"""Turns each constraint into one query that finds all its results at once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from pyoxigraph import NamedNode, QuerySolution, Store

from cascade_rdf.validation.shacl import patterns as p
from cascade_rdf.validation.shacl.data import DataGraph, Hierarchy
from cascade_rdf.validation.shacl.graph import ShapesGraph, Term, UnsupportedError, sh
from cascade_rdf.validation.shacl.patterns import Rows
from cascade_rdf.validation.shacl.shapes import CASTABLE, NUMERIC, Path, Select, Shape, read_shapes

THIS = "?this"

_OPERATORS = {
    "minInclusive": ">=",
    "minExclusive": ">",
    "maxInclusive": "<=",
    "maxExclusive": "<",
    "minLength": ">=",
    "maxLength": "<=",
    "lessThan": "<",
    "lessThanOrEquals": "<=",
}


@dataclass(frozen=True)
class Result:
    """A SHACL validation result."""

    shape: Term
    component: Term
    severity: Term
    focus: Term
    path: Term | None
    value: Term | None
    #: The shape's or constraint's `sh:message`, with any `{?variable}` still in it.
    message: str
    #: The solution of a SPARQL constraint, to fill the message from.
    bindings: dict[str, Term] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class _Check:
    """The rows that break one constraint, and the variables that hold a result's parts."""

    shape: Shape
    parameter: str
    rows: str
    #: The focus node and, before it, the nodes that led to it. A result is due for each way there.
    trail: tuple[str, ...]
    value: str | None = None
    path: str | None = None
    other: str | None = None
    select: Select | None = None

    def results(self, data: DataGraph) -> Iterator[Result]:
        if self.select:
            solutions = data.select(f"SELECT DISTINCT * {self.rows}", self.select.prefixes)
            names = [variable.value for variable in solutions.variables]
            return (self._selected(self.select, names, row) for row in solutions)
        wanted = dict.fromkeys(filter(None, (*self.trail, self.value, self.path, self.other)))
        solutions = data.select(f"SELECT DISTINCT {' '.join(wanted)} {self.rows}")
        return map(self._found, solutions)

    def _found(self, row: QuerySolution) -> Result:
        shape, name = self.shape, self.parameter
        return Result(
            shape.node,
            sh(f"{name[0].upper()}{name[1:]}ConstraintComponent"),
            shape.severity,
            row[self.trail[-1][1:]],
            row[self.path[1:]] if self.path else shape.path and shape.path.node,
            row[self.value[1:]] if self.value else None,
            shape.message,
        )

    def _selected(self, select: Select, names: list[str], row: QuerySolution) -> Result:
        shape = self.shape
        bound = {name: term for name, term in zip(names, row, strict=True) if term is not None}
        path = bound.get("path")
        return Result(
            shape.node,
            sh("SPARQLConstraintComponent"),
            shape.severity,
            bound["this"],
            path if isinstance(path, NamedNode) else shape.path and shape.path.node,
            bound.get("value", None if shape.path else bound["this"]),
            select.message or shape.message,
            bound,
        )


class Validator:
    """Compiled shapes. Raises `UnsupportedError` here, or else validates exactly as SHACL says.

    >>> from pyoxigraph import RdfFormat
    >>> validator = Validator(ShapesGraph.from_turtle('''
    ...     PREFIX sh: <http://www.w3.org/ns/shacl#>
    ...     [] sh:targetClass <urn:Person>; sh:path <urn:name>; sh:minCount 1 .'''))
    >>> store = Store()
    >>> store.load("<urn:ada> a <urn:Person> .", RdfFormat.TURTLE)
    >>> [result.focus.value for result in validator.validate(DataGraph(store, Hierarchy()))]
    ['urn:ada']
    """

    def __init__(self, graph: ShapesGraph) -> None:
        self.shapes = read_shapes(graph)
        empty = DataGraph(Store(), Hierarchy())
        for shape in self.shapes:
            for select in _selects(shape, reachable=True):
                try:
                    empty.select(f"SELECT * {{ {{ {select.query}\n}} }}", select.prefixes)
                except (SyntaxError, RuntimeError, ValueError) as error:
                    raise UnsupportedError(f"sh:select that does not run ({error})") from error

    def validate(self, data: DataGraph, shapes: Iterable[Shape] | None = None) -> Iterator[Result]:
        """The results of all shapes, or of some of `self.shapes`."""
        compiler = _Compiler(data)
        for shape in self.shapes if shapes is None else shapes:
            for check in compiler.targeted(shape):
                yield from check.results(data)


def _selects(shape: Shape, *, reachable: bool) -> Iterator[Select]:
    """The shape's SPARQL constraints. Only those that apply to a target itself can be compiled."""
    for name, argument in shape.constraints:
        if isinstance(argument, Select):
            if not reachable:
                raise UnsupportedError("sh:sparql in a nested shape")
            yield argument
        for inner in argument if isinstance(argument, list) else [argument]:
            if isinstance(inner, Shape):
                direct = reachable and name == "property" and shape.path is None
                yield from _selects(inner, reachable=direct)


class _Compiler:
    """Writes the queries for one data graph.

    Every constraint narrows a set of rows to those that break it. Nested shapes then need no more
    than the operators of `patterns`: a row fails `sh:or` if it is left after each option narrowed it.
    """

    def __init__(self, data: DataGraph) -> None:
        self.data = data
        self.numbers = count()

    def variable(self) -> str:
        return f"?_{next(self.numbers)}"

    def link(self, subject: str, path: Path | Term, value: object) -> Rows:
        needs, text = (path.needs, path.sparql) if isinstance(path, Path) else ({path}, path)
        present = all(predicate in self.data.predicates for predicate in needs)
        return f"{{ {subject} {text} {value} }}" if present else None

    def instances(self, node: str, classes: Iterable[Term]) -> Rows:
        kind = self.variable()
        stated = dict.fromkeys(one for root in classes for one in self.data.subclasses(root))
        return p.then(p.values(kind, stated), f"{{ {node} a {kind} }}")

    def targeted(self, shape: Shape) -> Iterator[_Check]:
        def of(kind: str) -> list[Term]:
            return [term for name, term in shape.targets if name == kind]

        subjects_of = of("targetSubjectsOf")
        focus = p.union(
            [
                self.instances(THIS, of("targetClass")),
                p.values(THIS, of("targetNode")),
                *(self.link(THIS, one, self.variable()) for one in subjects_of),
                *(self.link(self.variable(), one, THIS) for one in of("targetObjectsOf")),
            ]
        )
        return self.checks(shape, p.distinct(THIS, focus), (THIS,), subjects_of)

    def checks(
        self, shape: Shape, rows: Rows, trail: tuple[str, ...], covers: Iterable[Term] = ()
    ) -> Iterator[_Check]:
        """A check of each constraint that some focus node in the rows might break.

        `covers` lists predicates whose every subject is a focus node. Their values are read in one
        scan, which is several times faster than a look-up for each node.
        """
        if rows is None:
            return
        focus = value = trail[-1]
        pairs: Rows = rows
        if shape.path:
            value = self.variable()
            step = self.link(focus, shape.path, value)
            pairs = step if shape.path.node in covers else p.then(rows, step)
        for name, argument in shape.constraints:
            if name == "property" and shape.path:
                yield from self.checks(argument, pairs, (*trail, value))
            elif name == "property":
                yield from self.checks(argument, rows, trail, covers)
            else:
                for broken, parts in self.broken(shape, name, argument, rows, pairs, focus, value):
                    if broken:
                        yield _Check(shape, name, broken, trail, **parts)

    def broken(
        self, shape: Shape, name: str, argument: Any, rows: str, pairs: Rows, focus: str, value: str
    ) -> Iterator[tuple[Rows, dict[str, Any]]]:
        """The rows that break a constraint. `pairs` are the rows, extended by each value node."""
        path, other = shape.path, self.variable()
        match name:
            case "sparql":
                yield p.then(rows, f"{{ {argument.query}\n}}"), {"select": argument}
            case "minCount" if path and argument == 1:
                yield p.minus(rows, self.link(focus, path, value)), {}
            case "minCount":
                enough = p.with_more_than(argument - 1, focus, value, pairs)
                yield p.minus(rows, enough) if argument else None, {}
            case "maxCount":
                if not path or self.data.predicates.get(path.node, argument + 1) > argument:  # type: ignore[arg-type]
                    yield p.join(p.with_more_than(argument, focus, value, pairs), rows), {}
            case "hasValue" if path:
                yield p.minus(rows, self.link(focus, path, argument)), {}
            case "hasValue":
                yield p.minus(rows, p.values(focus, [argument])), {}
            case "equals":
                yield p.minus(pairs, self.link(focus, argument, value)), {"value": value}
                theirs = p.then(rows, self.link(focus, argument, other))
                if path:
                    yield p.minus(theirs, self.link(focus, path, other)), {"value": other}
                else:
                    yield p.unless(theirs, f"sameTerm({focus}, {other})"), {"value": other}
            case "disjoint":
                yield p.then(pairs, self.link(focus, argument, value)), {"value": value}
            case "lessThan" | "lessThanOrEquals":
                compared = p.then(pairs, self.link(focus, argument, other))
                in_order = f"{value} {_OPERATORS[name]} {other}"
                yield p.unless(compared, in_order), {"value": value, "other": other}
            case "closed":
                predicate = self.variable()
                extra = p.values(
                    predicate, (one for one in self.data.predicates if one not in argument)
                )
                used = p.join(p.then(pairs, f"{{ {value} {predicate} {other} }}"), extra)
                yield used, {"value": other, "path": predicate, "other": value}
            case _:
                yield self.bad_values(name, argument, pairs, value), {"value": value}

    def bad_values(self, name: str, argument: Any, rows: Rows, node: str) -> Rows:
        """The rows whose value node breaks a constraint that concerns that node alone."""
        match name:
            case "class":
                return p.minus(rows, self.instances(node, [argument]))
            case "in":
                return p.minus(rows, p.values(node, argument))
            case "node":
                return self.failing(argument, rows, node)
            case "and":
                return p.union(self.failing(shape, rows, node) for shape in argument)
            case "or":
                for shape in argument:
                    rows = self.failing(shape, rows, node)
                return rows
            case "not":
                return self.passing(argument, rows, node)
        return p.unless(rows, _condition(name, argument, node))

    def failing(self, shape: Shape, rows: Rows, node: str) -> Rows:
        return p.union(check.rows for check in self.checks(shape, rows, (node,)))

    def passing(self, shape: Shape, rows: Rows, node: str) -> Rows:
        match shape.path, shape.constraints:  # two shortcuts, for the commonest negations
            case None, [("class", root)]:
                return p.join(self.instances(node, [root]), rows)
            case Path() as path, [("minCount", 1)]:
                return p.join(self.link(node, path, self.variable()), rows)
        return p.minus(rows, p.distinct(node, self.failing(shape, rows, node)))


def _condition(name: str, argument: Any, node: str) -> str:
    """The expression that holds for a good value."""
    match name:
        case "datatype":
            typed = f"sameTerm(DATATYPE({node}), {argument})"
            if argument.value in NUMERIC:
                return f"{typed} && isNumeric({node})"
            if argument.value in CASTABLE:
                return f"{typed} && isLiteral({argument}(STR({node})))"
            return typed
        case "nodeKind":
            return " || ".join(f"is{re.sub('Node$', '', kind)}({node})" for kind in argument)
        case "minLength" | "maxLength":
            return f"STRLEN(STR({node})) {_OPERATORS[name]} {argument}"
        case "pattern":
            return f"REGEX(STR({node}), {argument[0]}, {argument[1]})"
    return f"{node} {_OPERATORS[name]} {argument}"
