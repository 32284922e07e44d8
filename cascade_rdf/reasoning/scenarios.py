"""Why a clip has its scenario labels: the rule that gave each, and the facts that it matched."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent

import pyoxigraph as ox

from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import CASCADE, RDFS, SKOS
from cascade_rdf.reasoning import own_rules
from cascade_rdf.reasoning.derivation import derive_shipped, job
from cascade_rdf.reasoning.knowledge import Knowledge, shipped_rules
from cascade_rdf.reasoning.rules import ANY_TYPE, ANYTHING, Rule
from cascade_rdf.shards import Recipe, Shard
from cascade_rdf.validation.shacl.graph import TYPE

_SCENARIO = f"<{CASCADE}Scenario>"


@dataclass(frozen=True)
class ScenarioMatch:
    """One label. `scenario`, `focus` and `rule` are the IRIs of its class, bearer and rule."""

    scenario: str
    label: str
    definition: str
    focus: str
    rule: str
    query: str
    #: The triples, asserted or derived, that the rule's patterns matched.
    facts: tuple[ox.Triple, ...]


def scenario_matches(clip: Clip, recipe: Recipe | None = None) -> list[ScenarioMatch]:
    """Each label that a rule gives, by scenario and bearer.

    With a store's recipe, that includes users' rules for their own subclasses of `Scenario`.
    """
    recipe = recipe or Recipe()
    work = job(clip, derive_shipped(Shard([clip]), recipe)[0], recipe)
    return own_rules.in_worker(_matches, work) if recipe.rules else _matches(work)


def _matches(work: own_rules.Job) -> list[ScenarioMatch]:
    known, graph = work.knowledge, ox.Store()
    if work.rules:
        graph = work.closure().graph()
    else:
        graph.load(work.triples, ox.RdfFormat.N_TRIPLES, lenient=True)
    matches = [
        match
        for rule in (*shipped_rules(), *known.own_rules)
        for topic in rule.writes
        if _SCENARIO in known.axioms.superclasses(topic)
        for match in _matches_of(rule, ox.NamedNode(topic[1:-1]), graph, known)
    ]
    return sorted(matches, key=lambda match: (match.scenario, match.focus, match.rule))


def _matches_of(
    rule: Rule, scenario: ox.NamedNode, graph: ox.Store, known: Knowledge
) -> Iterator[ScenarioMatch]:
    bearers = {quad.subject for quad in graph.quads_for_pattern(None, TYPE, scenario)}
    facts: dict[ox.NamedNode, set[ox.Triple]] = defaultdict(set)
    for solution in rule.solutions(graph) if bearers else ():
        bound = set(solution) - {None}
        matched = set(_facts(rule, bound, graph))
        # The template most often labels $this, but may label any node of the match.
        for bearer in {solution["this"]} & bearers or bound & bearers:
            facts[bearer] |= matched
    for bearer, matched in facts.items():
        yield ScenarioMatch(
            scenario.value,
            known.ontology.text(scenario, ox.NamedNode(RDFS + "label")) or scenario.value,
            known.ontology.text(scenario, ox.NamedNode(SKOS + "definition")),
            bearer.value,
            rule.name,
            dedent(rule.construct).replace("} WHERE {", "}\nWHERE {", 1).strip(),
            tuple(sorted(matched, key=lambda fact: (fact.subject != bearer, str(fact)))),
        )


def _facts(rule: Rule, bound: set[object], graph: ox.Store) -> Iterator[ox.Triple]:
    """The triples among a solution's nodes that are made of the rule's own terms."""
    for node in bound:
        if isinstance(node, ox.NamedNode):
            for quad in graph.quads_for_pattern(node, None, None):
                predicate, value = str(quad.predicate), quad.object
                spelt = value.value if isinstance(value, ox.Literal) else str(value)
                is_read = predicate == ANY_TYPE or rule.reads & {predicate, ANYTHING}
                if is_read and (value in bound or spelt in rule.constants):
                    yield quad.triple
