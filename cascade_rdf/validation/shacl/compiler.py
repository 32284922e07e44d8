"""Turns each constraint into one query that finds all its results at once."""

from collections.abc import Iterable, Iterator, Sequence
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
            row[self.path[1:]] if self.path else shape.path_node,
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
            path if isinstance(path, NamedNode) else shape.path_node,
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
        for inner in argument if isinstance(argument, list | tuple) else [argument]:
            if isinstance(inner, Shape):
                direct = reachable and name == "property" and shape.path is None
                yield from _selects(inner, reachable=direct)


@dataclass(frozen=True)
class _Focus:
    """Rows that bind focus nodes, as the last variable of `trail`."""

    rows: str
    trail: tuple[str, ...]
    #: The predicates whose every subject is a focus node. Their values are read in one scan,
    #: which is several times faster than a look-up for each node.
    covered: Sequence[Term] = ()

    @property
    def node(self) -> str:
        return self.trail[-1]


class _Compiler:
    """Writes the queries for one data graph.

    Every constraint narrows a set of rows to those that break it. Nested shapes then need only
    the operators of `patterns`: a row fails `sh:or` if it is left once each option has narrowed it.
    """

    def __init__(self, data: DataGraph) -> None:
        self.data = data
        self.numbers = count()

    def variable(self) -> str:
        return f"?_{next(self.numbers)}"

    def link(self, subject: str, path: Path, value: object) -> Rows:
        if path.options:
            return p.union(self.link(subject, option, value) for option in path.options)
        present = path.needs <= self.data.predicates.keys()
        return f"{{ {subject} {path.sparql} {value} }}" if present else None

    def follow(self, focus: _Focus, path: Path, value: str) -> Rows:
        step = self.link(focus.node, path, value)
        covered = all(one.first in focus.covered for one in path.options or [path])
        return step if covered else p.then(focus.rows, step)

    def instances(self, node: str, classes: Iterable[Term]) -> Rows:
        kind = self.variable()
        stated = dict.fromkeys(one for root in classes for one in self.data.subclasses(root))
        return p.then(p.values(kind, stated), f"{{ {node} a {kind} }}")

    def targeted(self, shape: Shape) -> Iterable[_Check]:
        def of(kind: str) -> list[Any]:
            return [term for name, term in shape.targets if name == kind]

        subjects_of, objects_of = of("targetSubjectsOf"), of("targetObjectsOf")
        targets = p.union(
            [
                self.instances(THIS, of("targetClass")),
                p.values(THIS, of("targetNode")),
                *(self.link(THIS, Path.along(one), self.variable()) for one in subjects_of),
                *(self.link(self.variable(), Path.along(one), THIS) for one in objects_of),
            ]
        )
        rows = p.distinct(THIS, targets)
        return self.checks(shape, _Focus(rows, (THIS,), subjects_of)) if rows else ()

    def checks(self, shape: Shape, focus: _Focus) -> Iterator[_Check]:
        """A check of each constraint that some focus node might break."""
        value = self.variable() if shape.path else focus.node
        pairs = self.follow(focus, shape.path, value) if shape.path else focus.rows
        for name, argument in shape.constraints:
            if name != "property":
                for rows, parts in self.broken(shape.path, name, argument, focus, pairs, value):
                    if rows:
                        yield _Check(shape, name, rows, focus.trail, **parts)
            elif not shape.path:
                yield from self.checks(argument, focus)
            elif pairs:
                yield from self.checks(argument, _Focus(pairs, (*focus.trail, value)))

    def broken(
        self, path: Path | None, name: str, argument: Any, focus: _Focus, pairs: Rows, value: str
    ) -> Iterator[tuple[Rows, dict[str, Any]]]:
        """The rows that break a constraint. `pairs` extends the focus by each value node."""
        rows, node, other = focus.rows, focus.node, self.variable()
        if name.startswith("qualified"):
            argument, counted = argument
            pairs = self.passing(counted, pairs, value)
        match name:
            case "sparql":
                yield p.then(rows, f"{{ {argument.query}\n}}"), {"select": argument}
            case "minCount" if path and argument == 1:
                yield p.minus(rows, self.link(node, path, value)), {}
            case "minCount" | "qualifiedMinCount":
                if argument > 0:
                    yield p.minus(rows, p.with_more_than(argument - 1, node, value, pairs)), {}
            case "maxCount" | "qualifiedMaxCount":
                if path and self.data.predicates.get(path.node, argument + 1) > argument:
                    yield p.join(p.with_more_than(argument, node, value, pairs), rows), {}
            case "hasValue":
                having = self.link(node, path, argument) if path else p.values(node, [argument])
                yield p.minus(rows, having), {}
            case "equals":
                yield p.minus(pairs, self.link(node, argument, value)), {"value": value}
                theirs = self.follow(focus, argument, other)
                if path:
                    yield p.minus(theirs, self.link(node, path, other)), {"value": other}
                else:
                    yield p.unless(theirs, f"sameTerm({node}, {other})"), {"value": other}
            case "disjoint":
                yield p.then(pairs, self.link(node, argument, value)), {"value": value}
            case "lessThan" | "lessThanOrEquals":
                compared = p.then(pairs, self.link(node, argument, other))
                in_order = f"{value} {_OPERATORS[name]} {other}"
                yield p.unless(compared, in_order), {"value": value, "other": other}
            case "closed":
                predicate = self.variable()
                used = p.then(pairs, f"{{ {value} {predicate} {other} }}")
                if not argument.issuperset(self.data.predicates):
                    extra = p.minus(used, p.values(predicate, argument))
                    yield extra, {"value": other, "path": predicate, "other": value}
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
                given = rows
                for shape in argument:
                    narrowed = self.failing(shape, rows, node)
                    # An option that reads the rows several times is worth asking if any are left.
                    costly = rows and narrowed and rows != given and narrowed.count(rows) > 1
                    rows = None if costly and not self.data.matches(str(rows)) else narrowed
                return rows
            case "not":
                return self.passing(argument, rows, node)
        return p.unless(rows, _condition(name, argument, node))

    def failing(self, shape: Shape, rows: Rows, node: str) -> Rows:
        return rows and p.union(check.rows for check in self.checks(shape, _Focus(rows, (node,))))

    def passing(self, shape: Shape, rows: Rows, node: str) -> Rows:
        match shape.path, shape.constraints:
            case None, [("class", root)]:  # a shortcut that comes to nothing if the class is absent
                return p.join(p.distinct(node, self.instances(node, [root])), rows)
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
            return " || ".join(f"is{kind.removesuffix('Node')}({node})" for kind in argument)
        case "minLength" | "maxLength":
            return f"STRLEN(STR({node})) {_OPERATORS[name]} {argument}"
        case "pattern":
            return f"REGEX(STR({node}), {argument[0]}, {argument[1]})"
    return f"{node} {_OPERATORS[name]} {argument}"
