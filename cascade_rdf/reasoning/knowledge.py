"""The axioms and rules in force: those that are shipped, and a user's own. Each is read once."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache

import pyoxigraph as ox

from cascade_rdf import resources
from cascade_rdf.annotation.rdf_files import parse_rdf
from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.names import CASCADE, RDFS
from cascade_rdf.reasoning.axioms import Axioms
from cascade_rdf.reasoning.closure import Closure
from cascade_rdf.reasoning.plans import Plan
from cascade_rdf.reasoning.reader import read_rules
from cascade_rdf.reasoning.rules import ANY_TYPE, ANYTHING, Rule, Topic
from cascade_rdf.validation.shacl import ShapesGraph, UnsupportedError, sh
from cascade_rdf.vocabulary import vocabulary


@cache
def shipped_rules_graph() -> ShapesGraph:
    files = sorted(resources.RULES.glob("*.ttl"))
    return ShapesGraph(q for file in files for q in ox.parse(path=file, rename_blank_nodes=True))


@cache
def shipped_rules() -> list[Rule]:
    return read_rules(shipped_rules_graph(), shipped=True)


class Knowledge:
    def __init__(self, axioms: tuple[str, ...], rules: tuple[str, ...]) -> None:
        self.own_axioms = [quad for text in axioms for quad in _parse(text, "the ontology given")]
        self._own_rules = rules
        self.quads = [*(ox.Quad(*triple) for triple in vocabulary().triples), *self.own_axioms]
        self.ontology = ShapesGraph(self.quads)
        try:
            self.axioms = Axioms(self.ontology)
        except UnsupportedError as error:
            raise UsageError(f"the ontology given has {error}") from None

    @cached_property
    def own_rules(self) -> list[Rule]:
        """Only for a worker to ask: see `read_rules`."""
        rules = []
        for text in self._own_rules:
            graph = ShapesGraph(_parse(text, "a file of rules"))
            if not any(quad.predicate == sh("rule") for quad in graph.quads):
                raise UsageError("a file of rules has no sh:rule; axioms go in with --ontology")
            rules += read_rules(graph, shipped=False)
        return sorted(rules, key=lambda rule: rule.order)

    @cached_property
    def shipped_plan(self) -> Plan:
        return Plan(self.axioms.rules, shipped_rules())

    @cached_property
    def own_plan(self) -> Plan:
        return Plan(self.axioms.rules, self.own_rules, stratified=False)

    @cached_property
    def ontology_lines(self) -> frozenset[str]:
        """The ontology, with what its axioms entail for its own individuals."""
        graph = ox.Store()
        graph.extend(self.quads)
        closure = Closure(graph, set(lines_of(graph)))
        self.shipped_plan.apply_axioms(closure)
        return frozenset(lines_of(closure.graph()))

    @cached_property
    def ontology_for_own_rules(self) -> str:
        """As much of the ontology as they could match, for it is larger than most clips."""
        reads = frozenset().union(*(rule.reads for rule in self.own_rules))
        return "".join(f"{line}\n" for line in _on_topics(self.ontology_lines, reads))

    @cached_property
    def joining_properties(self) -> frozenset[Topic]:
        """The properties along which a node that two clips share could join them."""
        links = {f"<{name}>" for name in _links(self.ontology)} | self.axioms.transitive
        ruled = {topic for rule in self.axioms.rules for topic in rule.reads}
        return frozenset(links).union(
            name
            for name in ruled
            if any(flipped or other in links for other, flipped in self.axioms.implied(name))
        )


@lru_cache(maxsize=8)
def knowledge(axioms: tuple[str, ...] = (), rules: tuple[str, ...] = ()) -> Knowledge:
    return Knowledge(axioms, rules)


def lines_of(graph: ox.Store) -> list[str]:
    """Its triples, with literals spelt as the engine spells them."""
    dumped = graph.dump(format=ox.RdfFormat.N_TRIPLES, from_graph=ox.DefaultGraph()) or b""
    return dumped.decode().split("\n")[:-1]


def _parse(turtle: str, what: str) -> list[ox.Quad]:
    try:
        return list(parse_rdf(turtle.encode(), ox.RdfFormat.TURTLE))
    except DataError as error:
        raise UsageError(f"{what} {error}") from None


def _on_topics(lines: Iterable[str], topics: frozenset[Topic]) -> Iterator[str]:
    for line in lines:
        _, predicate, rest = line.split(" ", 2)
        if topics & {ANYTHING, predicate, rest[:-2] if predicate == ANY_TYPE else predicate}:
            yield line


def _links(ontology: ShapesGraph) -> Iterator[str]:
    """The object properties that lead to a node of the clip, and not to a fixed value."""
    terms = vocabulary().terms
    for term in terms.values():
        ranges = ontology.values(ox.NamedNode(term.iri), ox.NamedNode(RDFS + "range"))
        names = (one.value.removeprefix(CASCADE) for one in ranges)
        is_valued = any(name in terms and vocabulary().is_a(name, "Value") for name in names)
        if term.kind == "object property" and not is_valued:
            yield term.iri
