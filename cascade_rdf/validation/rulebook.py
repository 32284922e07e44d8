"""The shipped profiles, and the rule to which each shape of a shapes graph belongs."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from pyoxigraph import BlankNode, NamedNode

from cascade_rdf import resources
from cascade_rdf.errors import UsageError
from cascade_rdf.names import CASCADE, PREFIXES, PROFILES, local_name
from cascade_rdf.validation.shacl import ShapesGraph, Term, sh
from cascade_rdf.validation.shacl.shapes import targets

RULE = "https://w3id.org/cascade-rdf/shapes#"
PART = "https://w3id.org/cascade-rdf/shapes/parts#"

Severity = Literal["violation", "warning"]

_SENTENCE = NamedNode(PART + "sentence")
_SOURCE = NamedNode(PREFIXES["dcterms"] + "source")


@dataclass(frozen=True)
class Rule:
    name: str
    message: str
    severity: Severity
    #: The names of the classes whose instances it checks, and of the properties whose subjects.
    targets: tuple[str, ...] = ()
    #: Where Appendix A of the CASCADE paper states it.
    section: str = ""

    def severities(self) -> dict[str, Severity]:
        """Its severity in each profile whose shapes state it."""
        return {
            profile: rule.severity
            for profile in PROFILES
            for rule in rules(profile)
            if rule.name == self.name
        }


class Rulebook:
    """A shapes graph as rules. A shape with no IRI belongs to the named shape that holds it."""

    def __init__(self, graph: ShapesGraph) -> None:
        self.graph = graph
        self._holders: dict[Term, Term] = {
            value: node
            for node, about in graph.about.items()
            for values in about.values()
            for value in values
            if isinstance(value, BlankNode)
        }

    def lineage(self, shape: Term) -> list[Term]:
        """The shape and all that hold it, innermost first."""
        found = [shape]
        while (holder := self._holders.get(found[-1])) is not None and holder not in found:
            found.append(holder)
        return found

    def rule_of(self, shape: Term) -> str:
        """The last part of the rule's IRI."""
        outermost = self.lineage(shape)[-1]
        named = isinstance(outermost, NamedNode)
        return local_name(outermost.value) if named else "unnamed-shape"

    def sentence_of(self, shape: Term) -> str:
        """The template for the shape's findings, if it has one."""
        sentences = (self.graph.text(one, _SENTENCE) for one in self.lineage(shape))
        return next(filter(None, sentences), "")


def severity_of(term: Term | None) -> Severity:
    return "warning" if term in (sh("Warning"), sh("Info")) else "violation"


def shapes_turtle(profile: str = PROFILES[0]) -> str:
    """A profile's shapes as one Turtle document. Validate with the ontology beside the data."""
    if profile not in PROFILES:
        raise UsageError(f"there is no profile {profile!r}; choose {' or '.join(PROFILES)}")
    files = [*sorted(resources.SHAPES.glob("common/*.ttl")), resources.SHAPES / f"{profile}.ttl"]
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


@cache
def rulebook(profile: str) -> Rulebook:
    return Rulebook(ShapesGraph.from_turtle(shapes_turtle(profile)))


@cache
def rules(profile: str = "full") -> tuple[Rule, ...]:
    """The rules that a profile's shapes state, by name. `full` has them all.

    >>> [rule.targets for rule in rules() if rule.name == "missing-cause"]
    [('Stop', 'Decelerate', 'Yield')]
    """
    book = rulebook(profile)
    graph = book.graph
    aimed_at: dict[Term, dict[str, None]] = {}
    for shape in graph.about:
        for _, target in targets(graph, shape):
            if target.value.startswith(CASCADE):
                aimed_at.setdefault(book.lineage(shape)[-1], {})[local_name(target.value)] = None
    found = (
        Rule(
            local_name(node.value),
            graph.text(node, sh("message")),
            severity_of(graph.value(node, sh("severity"))),
            tuple(aimed_at.get(node, ())),
            graph.text(node, _SOURCE),
        )
        for node in graph.about
        if node.value.startswith(RULE)
    )
    return tuple(sorted(found, key=lambda rule: rule.name))
