"""Why a clip has its scenario labels: the rule that gave each, and the facts that it matched."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from textwrap import dedent

import pyoxigraph as ox

from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import CASCADE, RDFS, SKOS
from cascade_rdf.reasoning import own_rules
from cascade_rdf.reasoning.closure import Closure
from cascade_rdf.reasoning.derivation import job, shipped_closure
from cascade_rdf.reasoning.knowledge import Knowledge, knowledge, shipped_rules
from cascade_rdf.reasoning.rules import ANY_TYPE, ANYTHING, Rule, Topic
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


def scenario_matches(
    clip: Clip, recipe: Recipe | None = None, among: Iterable[str] | None = None
) -> list[ScenarioMatch]:
    """Each label that a rule gives, by scenario and bearer.

    With a store's recipe, that includes users' rules for their own subclasses of `Scenario`.
    `among` has the IRIs of the shipped scenarios to look for, which spares the rules for the rest.
    """
    recipe = recipe or Recipe()
    known = knowledge(recipe.axioms)
    labels = _labels(shipped_rules(), known)
    if among is not None:
        sought = {f"<{iri}>" for iri in among}
        labels = [(rule, topic) for rule, topic in labels if topic in sought]
    goals = None if recipe.rules else [topic for _, topic in labels]
    closure = shipped_closure(Shard([clip]), recipe, goals)
    matches = _matches(labels, closure, known)
    if recipe.rules:
        matches += own_rules.in_worker(_own_matches, job(clip, closure.derived, recipe))
    return sorted(matches, key=lambda match: (match.scenario, match.focus, match.rule))


def _own_matches(work: own_rules.Job) -> list[ScenarioMatch]:
    known = work.knowledge
    return _matches(_labels(known.own_rules, known), work.closure(), known)


def _labels(rules: list[Rule], known: Knowledge) -> list[tuple[Rule, Topic]]:
    """Each rule that gives a scenario, with that scenario."""
    written = ((rule, topic) for rule in rules for topic in rule.writes)
    return [label for label in written if _SCENARIO in known.axioms.superclasses(label[1])]


def _matches(
    labels: list[tuple[Rule, Topic]], closure: Closure, known: Knowledge
) -> list[ScenarioMatch]:
    return [
        match
        for rule, topic in labels
        for match in _matches_of(rule, topic, closure.graph(rule.reads | rule.writes), known)
    ]


def _matches_of(
    rule: Rule, topic: Topic, graph: ox.Store, known: Knowledge
) -> Iterator[ScenarioMatch]:
    scenario = ox.NamedNode(topic[1:-1])
    bearers = {quad.subject for quad in graph.quads_for_pattern(None, TYPE, scenario)}
    readable = cache(partial(_readable, rule, graph))
    facts: dict[ox.NamedNode, set[ox.Triple]] = defaultdict(set)
    for solution in rule.solutions(graph) if bearers else ():
        bound = set(solution) - {None}
        subjects = (node for node in bound if isinstance(node, ox.NamedNode))
        pairs = product(subjects, [*bound, None])
        matched = {fact for subject, value in pairs for fact in readable(subject).get(value, ())}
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
            _presented(rule),
            tuple(sorted(matched, key=lambda fact: (fact.subject != bearer, str(fact)))),
        )


def _readable(rule: Rule, graph: ox.Store, subject: ox.NamedNode) -> dict[object, list[ox.Triple]]:
    """A node's triples with the rule's predicates, by value; under None if the rule spells it."""
    predicates: list[ox.NamedNode | None] = [None]
    if ANYTHING not in rule.reads:
        predicates = [ox.NamedNode(topic[1:-1]) for topic in rule.reads | {ANY_TYPE}]
    by_value: dict[object, list[ox.Triple]] = defaultdict(list)
    for predicate in predicates:
        for quad in graph.quads_for_pattern(subject, predicate, None):
            value = quad.object
            spelt = value.value if isinstance(value, ox.Literal) else str(value)
            by_value[None if spelt in rule.constants else value].append(quad.triple)
    return by_value


def _presented(rule: Rule) -> str:
    lines = dedent(rule.pattern).strip().split("\n")
    pattern = "".join(f"    {line}\n" for line in lines)
    head = f"{dedent(rule.prologue).lstrip()}CONSTRUCT {{{rule.template}}}"
    return f"{head}\nWHERE {{\n{pattern}}}{rule.modifiers}"
