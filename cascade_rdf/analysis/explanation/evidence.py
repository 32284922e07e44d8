"""Why a record has a scenario label: the rule that gave it, and the facts that it matched."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyoxigraph as ox

from cascade_rdf.analysis.explanation.sentences import Fact, Narrator, sentence
from cascade_rdf.analysis.explanation.trace import in_order
from cascade_rdf.drawing.markup import printable
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import CASCADE, RDFS, derived_graph, local_name, prefixed
from cascade_rdf.shards import Recipe

_WRITTEN_BARE = ("decimal", "integer", "boolean")


@dataclass(frozen=True)
class Evidence:
    scenario: str  # its class's IRI
    label: str
    definition: str
    focus: Fact  # the record that has the label
    records: tuple[Fact, ...]  # the others that the rule matched
    rule: str  # its IRI
    query: str  # its SPARQL
    triples: tuple[str, ...]  # what the query matched, with IRIs relative to the clip's

    @property
    def name(self) -> str:
        """The class's local name, such as `CutIn`."""
        return local_name(self.scenario)

    def summary(self) -> str:
        return f"{printable(self.label)}: {self.focus}"

    def lines(self) -> Iterator[str]:
        if self.definition:
            yield printable(self.definition)
        yield "Records:"
        yield from (f"  {sentence(fact.text)}" for fact in (self.focus, *self.records))
        yield "Matched:"
        yield from (f"  {printable(triple)}" for triple in self.triples)
        yield f"Rule {printable(self.rule)}:"
        for line in self.query.strip().splitlines():
            yield " " * (2 + len(line) - len(line.lstrip())) + printable(line)


def stored_labels(quads: ox.Store, clip: Clip) -> list[tuple[str, str]]:
    """The IRIs of each scenario and its bearer, as loading derived them. No rule runs again."""
    solutions = quads.query(
        f"SELECT DISTINCT ?scenario ?record {{ ?scenario <{RDFS}subClassOf>+ <{CASCADE}Scenario> ."
        f" GRAPH <{derived_graph(clip.iri)}> {{ ?record a ?scenario }} }}",
        use_default_graph_as_union=True,
    )
    assert isinstance(solutions, ox.QuerySolutions)
    return [(found["scenario"].value, found["record"].value) for found in solutions]


def evidence(
    clip: Clip, recipe: Recipe, narrator: Narrator, among: set[str] | None
) -> tuple[Evidence, ...]:
    """For each scenario label in the clip, in order of time. See `scenario_matches`."""
    from cascade_rdf.reasoning import scenario_matches

    found = []
    for match in scenario_matches(clip, recipe, among):
        focus = clip.by_iri.get(match.focus, clip.annotation.clip)
        ends = (term for fact in match.facts for term in (fact.subject, fact.object))
        iris = {term.value for term in ends if isinstance(term, ox.NamedNode)}
        others = [clip.by_iri[iri] for iri in iris - {match.focus, clip.iri} if iri in clip.by_iri]
        triples = (" ".join(_short(term, clip.iri) for term in fact) + " ." for fact in match.facts)
        found.append(
            Evidence(
                match.scenario,
                match.label,
                match.definition,
                narrator.fact(focus),
                tuple(map(narrator.fact, in_order(others))),
                match.rule,
                match.query,
                tuple(triples),
            )
        )
    return tuple(sorted(found, key=lambda one: (one.focus.start_s or 0, one.focus.key, one.name)))


def _short(term: object, clip: str) -> str:
    if isinstance(term, ox.Literal) and local_name(term.datatype.value) in _WRITTEN_BARE:
        return term.value
    if not isinstance(term, ox.NamedNode):
        return str(term)
    if name := prefixed(term.value):
        return "a" if name == "rdf:type" else name
    return f"<{term.value.removeprefix(f'{clip}/')}>"
