"""Stock pySHACL behind the compiler's kind of results, for the shapes that the compiler refuses."""

import re
import threading
from collections.abc import Iterable
from typing import Any

import pyshacl
import rdflib
from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple
from rdflib.plugins.sparql.algebra import translateQuery, traverse
from rdflib.plugins.sparql.parser import parseQuery

from cascade_rdf.names import OWL, RDF, RDFS, XSD
from cascade_rdf.validation.shacl.compiler import Result
from cascade_rdf.validation.shacl.graph import ShapesGraph, Term, sh
from cascade_rdf.validation.shacl.shapes import declared_prefixes

# rdflib's SPARQL parser is not thread-safe, and a validation adds to the graphs that it is given.
_ONE_AT_A_TIME = threading.Lock()


class ShapesError(Exception):
    """The shapes are ill-formed, or would reach outside the data."""


class ReferenceValidator:
    """Validates data together with some background triples, such as an ontology."""

    def __init__(self, graph: ShapesGraph, background: Iterable[Triple] = ()) -> None:
        with _ONE_AT_A_TIME:
            _check_queries(graph)
        self._shapes, self._data = _graph(graph.quads), _graph(background)
        self._infers = any(quad.predicate == sh("rule") for quad in graph.quads)

    def validate(self, data: Iterable[Quad | Triple]) -> list[Result]:
        with _ONE_AT_A_TIME:
            added = _graph(data) - self._data
            self._data += added
            try:
                _, report, _ = pyshacl.validate(
                    self._data, shacl_graph=self._shapes, advanced=True, inplace=not self._infers
                )
            except (RuntimeError, re.error) as error:  # pySHACL's own are RuntimeErrors
                raise ShapesError(" ".join(str(error).split())) from error
            finally:
                self._data -= added
        if not isinstance(report, rdflib.Graph):
            raise ShapesError(str(report))
        return [_result(report, node) for node in report.objects(None, rdflib.SH.result)]


def _check_queries(graph: ShapesGraph) -> None:
    """Parse each query as pySHACL will, and refuse those that would fetch anything."""

    def refuse_fetching(part: Any) -> None:
        if getattr(part, "name", None) in ("ServiceGraphPattern", "DatasetClause"):
            raise ShapesError("SERVICE and FROM are not allowed in shapes")

    for node in graph.about:
        for kind in ("select", "ask", "construct"):
            for query in graph.values(node, sh(kind)):
                prefixes = {"rdf": RDF, "rdfs": RDFS, "owl": OWL} | declared_prefixes(graph, node)
                header = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in prefixes.items())
                try:
                    tree = parseQuery(header + query.value)
                    traverse(tree, refuse_fetching)
                    translateQuery(tree)
                except ShapesError:
                    raise
                except Exception as error:  # rdflib raises plain exceptions
                    raise ShapesError(f"a query in sh:{kind} is malformed: {error}") from error


def _graph(triples: Iterable[Quad | Triple]) -> rdflib.Graph:
    graph = rdflib.Graph()
    for one in triples:
        graph.add((_to_rdflib(one.subject), _to_rdflib(one.predicate), _to_rdflib(one.object)))
    return graph


def _to_rdflib(term: Any) -> rdflib.term.Identifier:
    if isinstance(term, Literal):
        plain = term.language or term.datatype.value == XSD + "string"
        return rdflib.Literal(term.value, term.language, None if plain else term.datatype.value)
    return (rdflib.BNode if isinstance(term, BlankNode) else rdflib.URIRef)(term.value)


def _from_rdflib(term: Any) -> Term:
    if isinstance(term, rdflib.Literal):
        datatype = NamedNode(term.datatype) if term.datatype else None
        return Literal(str(term), datatype=datatype, language=term.language)
    return (BlankNode if isinstance(term, rdflib.BNode) else NamedNode)(str(term))


def _result(report: rdflib.Graph, node: rdflib.term.Node) -> Result:
    def part(name: str) -> Any:
        value = report.value(node, rdflib.SH[name])
        return None if value is None else _from_rdflib(value)

    parts = ("sourceShape", "sourceConstraintComponent", "resultSeverity", "focusNode")
    shape, component, severity, focus = map(part, parts)
    message = min(map(str, report.objects(node, rdflib.SH.resultMessage)), default="")
    return Result(shape, component, severity, focus, part("resultPath"), part("value"), message)
