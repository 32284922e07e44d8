"""Reads shapes from their graph, refusing what the compiler does not fully support."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Store

from cascade_rdf.names import OWL, RDFS, SH, XSD
from cascade_rdf.validation.shacl.graph import FIRST, TYPE, ShapesGraph, Term, UnsupportedError, sh

TARGETS = ("targetClass", "targetSubjectsOf", "targetObjectsOf", "targetNode")

#: The XSD datatypes that the store keeps apart, and whose ill-formed literals it can tell.
NUMERIC = {XSD + name for name in ("integer", "decimal", "double", "float")}
CASTABLE = {XSD + name for name in ("boolean", "date", "dateTime", "time", "duration")}

_NOT_CONSTRAINTS = {
    *TARGETS,
    *("path", "severity", "message", "deactivated", "flags", "ignoredProperties"),
    "qualifiedValueShape",
    *("name", "description", "order", "group", "defaultValue", "declare", "prefixes", "select"),
}
_CLASS_TYPES = {NamedNode(RDFS + "Class"), NamedNode(OWL + "Class")}
_SHAPE_TYPES = {sh("NodeShape"), sh("PropertyShape")}
_IMPORTS = NamedNode(OWL + "imports")

# Matched anywhere in the text, strings included: refusing too much only costs speed.
# A SELECT is refused unless it lists $this, through which alone LATERAL passes the focus node in.
_REFUSED_IN_SPARQL = re.compile(
    r"service|\\u|[?$](?:shapesGraph|currentShape|failure|_)|AS\s*[?$]this\b"
    r"|(?<![a-z:?$/#_-])(?:MINUS|VALUES|GRAPH|FROM|LATERAL"
    r"|SELECT\b(?!\s+(?:DISTINCT\s+)?(?:[?$]\w+\s+)*[?$]this\b))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Path:
    node: Term
    sparql: str
    #: The predicates without any one of which it leads nowhere.
    needs: frozenset[NamedNode]
    #: The predicate that it starts along, if there is just one.
    first: NamedNode | None = None
    #: The alternatives, if it is a choice of paths.
    options: tuple["Path", ...] = ()

    @classmethod
    def along(cls, predicate: NamedNode) -> "Path":
        return cls(predicate, str(predicate), frozenset([predicate]), predicate)


@dataclass(frozen=True)
class Select:
    node: Term
    query: str
    prefixes: dict[str, str]
    message: str


@dataclass(frozen=True)
class Shape:
    node: Term
    path: Path | None
    #: Each parameter's local name, with its value as `PARAMETERS` reads it.
    constraints: tuple[tuple[str, Any], ...]
    targets: tuple[tuple[str, Term], ...]
    severity: Term
    message: str

    @property
    def path_node(self) -> Term | None:
        return self.path.node if self.path else None


def targets(graph: ShapesGraph, node: Term) -> tuple[tuple[str, Term], ...]:
    """The shape's targets, the implicit class target included."""
    found = [(kind, value) for kind in TARGETS for value in graph.values(node, sh(kind))]
    types = set(graph.values(node, TYPE))
    if types & _SHAPE_TYPES and types & _CLASS_TYPES:
        found.append(("targetClass", node))
    return tuple(found)


def read_shapes(graph: ShapesGraph) -> list[Shape]:
    """Every shape that has a target."""
    for quad in graph.quads:
        if quad.predicate in (sh("parameter"), sh("target"), sh("rule"), sh("entailment")):
            raise UnsupportedError("sh:" + quad.predicate.value.removeprefix(SH))
        if (
            quad.predicate.value == RDFS + "subClassOf"
            and quad.object in _CLASS_TYPES | _SHAPE_TYPES
        ):
            raise UnsupportedError("a subclass of a class of classes or shapes")
    return [_Reader(graph, node).shape() for node in graph.about if targets(graph, node)]


class _Reader:
    """Reads one shape. `outer` holds the shapes that it is nested in."""

    def __init__(self, graph: ShapesGraph, node: Term, outer: tuple[Term, ...] = ()) -> None:
        if node in outer:
            raise UnsupportedError("a recursive shape")
        self.graph, self.node, self.outer = graph, node, outer
        path = graph.value(node, sh("path"))
        self.path = None if path is None else self.read_path(path)

    def shape(self) -> Shape:
        graph, node = self.graph, self.node
        constraints = []
        active = not graph.is_true(node, sh("deactivated"))
        for predicate, values in graph.about.get(node, {}).items() if active else ():
            name = predicate.value.removeprefix(SH)
            if name == predicate.value or name in _NOT_CONSTRAINTS:
                continue
            if name not in PARAMETERS:
                raise UnsupportedError(f"sh:{name}")
            if name in _PROPERTY_ONLY and self.path is None:
                raise UnsupportedError(f"sh:{name} on a node shape")
            constraints += [(name, PARAMETERS[name](self, value)) for value in values]
        return Shape(
            node,
            self.path,
            tuple((name, value) for name, value in constraints if value is not None),
            tuple(
                (kind, self.constant(value) if kind == "targetNode" else self.iri(value))
                for kind, value in targets(graph, node)
            ),
            graph.value(node, sh("severity")) or sh("Violation"),
            graph.text(node, sh("message")),
        )

    def read_path(self, node: Term, outer: tuple[Term, ...] = ()) -> Path:
        if isinstance(node, NamedNode):
            return Path.along(node)
        about, outer = self.graph.about.get(node, {}), (*outer, node)
        if node in outer[:-1] or not about:
            raise UnsupportedError("an ill-formed sh:path")
        if FIRST in about:
            steps = [self.read_path(step, outer) for step in self.graph.members(node)]
            needs = frozenset().union(*(step.needs for step in steps))
            return Path(node, f"({'/'.join(step.sparql for step in steps)})", needs, steps[0].first)
        if (options := self.graph.value(node, sh("alternativePath"))) is not None:
            steps = [self.read_path(step, outer) for step in self.graph.members(options)]
            text = f"({'|'.join(step.sparql for step in steps)})"
            return Path(node, text, frozenset(), options=tuple(steps))
        for name, form in (("inversePath", "(^{})"), ("oneOrMorePath", "({}+)")):
            if (inner := self.graph.value(node, sh(name))) is not None:
                step = self.read_path(inner, outer)
                return Path(node, form.format(step.sparql), step.needs)
        raise UnsupportedError(next(iter(about)).value.replace(SH, "sh:"))

    def nested(self, value: Term) -> Shape:
        return _Reader(self.graph, value, (*self.outer, self.node)).shape()

    def several(self, value: Term) -> list[Shape]:
        return [self.nested(member) for member in self.graph.members(value)]

    def constant(self, value: Term) -> Term:
        if isinstance(value, BlankNode):
            raise UnsupportedError("a blank node as a constant")
        return value

    def constants(self, value: Term) -> list[Term]:
        return [self.constant(member) for member in self.graph.members(value)]

    def iri(self, value: Term) -> NamedNode:
        if not isinstance(value, NamedNode):
            raise UnsupportedError(f"{value} where an IRI belongs")
        return value

    def predicate(self, value: Term) -> Path:
        return Path.along(self.iri(value))

    def qualified(self, value: Term) -> tuple[int, Shape] | None:
        counted = self.graph.value(self.node, sh("qualifiedValueShape"))
        return None if counted is None else (self.count(value), self.nested(counted))

    def count(self, value: Term) -> int:
        if not (isinstance(value, Literal) and value.datatype.value == XSD + "integer"):
            raise UnsupportedError(f"{value} where an integer belongs")
        if not value.value.isdecimal():
            raise UnsupportedError(f"{value} where a count belongs")
        return int(value.value)

    def datatype(self, value: Term) -> NamedNode:
        iri = self.iri(value)
        if iri.value.startswith(XSD) and iri.value not in {*NUMERIC, *CASTABLE, XSD + "string"}:
            raise UnsupportedError("sh:datatype " + iri.value.replace(XSD, "xsd:"))
        return iri

    def node_kind(self, value: Term) -> list[str]:
        kinds = self.iri(value).value.removeprefix(SH).split("Or")
        if not {"IRI", "BlankNode", "Literal"}.issuperset(kinds):
            raise UnsupportedError(f"sh:nodeKind {value}")
        return kinds

    def pattern(self, value: Term) -> tuple[Literal, Literal]:
        flags = self.graph.text(self.node, sh("flags"))
        if set(flags) - set("ims"):
            raise UnsupportedError(f"sh:flags {flags}")
        pattern = Literal(value.value), Literal(flags)
        # A pattern that the engine cannot compile would silently match nothing.
        if not Store().query(f'ASK {{ FILTER(isLiteral(REGEX("", {pattern[0]}, {pattern[1]}))) }}'):
            raise UnsupportedError(f"sh:pattern {value}")
        return pattern

    def closed(self, value: Term) -> set[Term] | None:
        """The predicates that a closed shape allows."""
        if value != Literal(True):
            return None
        graph = self.graph
        ignored = graph.value(self.node, sh("ignoredProperties"))
        paths = [graph.value(one, sh("path")) for one in graph.values(self.node, sh("property"))]
        allowed = (*paths, *(graph.members(ignored) if ignored else ()))
        return {one for one in allowed if isinstance(one, NamedNode)}

    def select(self, value: Term) -> Select | None:
        """A query that, run under `LATERAL`, means what pre-binding `$this` does."""
        graph = self.graph
        if graph.is_true(value, sh("deactivated")):
            return None
        query = graph.text(value, sh("select")).strip()
        if not query.upper().startswith("SELECT"):
            raise UnsupportedError("sh:select that does not begin with SELECT")
        if refused := _REFUSED_IN_SPARQL.search(query):
            raise UnsupportedError(f"{refused[0]} in sh:select")
        if self.path is not None:
            query = query.replace("$PATH", self.path.sparql)
        elif "$PATH" in query:
            raise UnsupportedError("$PATH on a node shape")
        prefixes = declared_prefixes(graph, value)
        return Select(value, query, prefixes, graph.text(value, sh("message")))


def declared_prefixes(graph: ShapesGraph, query: Term) -> dict[str, str]:
    sources = list(graph.values(query, sh("prefixes")))
    for source in sources:
        sources += [more for more in graph.values(source, _IMPORTS) if more not in sources]
    return {
        graph.text(declared, sh("prefix")): graph.text(declared, sh("namespace"))
        for source in sources
        for declared in graph.values(source, sh("declare"))
    }


_PROPERTY_ONLY = {
    *("minCount", "maxCount", "qualifiedMinCount", "qualifiedMaxCount"),
    *("lessThan", "lessThanOrEquals"),
}

#: Every supported parameter, and how its value is read. `None` stands for no constraint.
PARAMETERS: dict[str, Callable[[_Reader, Term], Any]] = {
    **dict.fromkeys(("equals", "disjoint", "lessThan", "lessThanOrEquals"), _Reader.predicate),
    **dict.fromkeys(("qualifiedMinCount", "qualifiedMaxCount"), _Reader.qualified),
    **dict.fromkeys(("minCount", "maxCount", "minLength", "maxLength"), _Reader.count),
    **dict.fromkeys(("minInclusive", "maxInclusive"), _Reader.constant),
    **dict.fromkeys(("minExclusive", "maxExclusive", "hasValue"), _Reader.constant),
    **dict.fromkeys(("not", "node", "property"), _Reader.nested),
    **dict.fromkeys(("and", "or"), _Reader.several),
    "class": _Reader.iri,
    "closed": _Reader.closed,
    "datatype": _Reader.datatype,
    "in": _Reader.constants,
    "nodeKind": _Reader.node_kind,
    "pattern": _Reader.pattern,
    "sparql": _Reader.select,
}
