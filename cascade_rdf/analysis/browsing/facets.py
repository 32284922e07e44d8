"""The ways to narrow a list of clips. One SPARQL pattern both counts a facet and explains it."""

from dataclasses import dataclass
from string import Template
from typing import NamedTuple

#: The facets that validation gives. Findings are not in the graph, so these have no pattern.
CONFORMANCE, RULE = "conformance", "rule"
STANDINGS = {"conforms": "conforms", "warning": "has warnings", "violation": "has violations"}
DEPTH, REACTION = "depth", "reaction"

_HAS = "?record a $value ; cascade:inClip ?clip ."
_AGENTS = ("Vehicle", "Pedestrian", "Animal", "OtherAgent", "VulnerableRoadUser")
_ACTIONS = ("Braking", "Action")
#: The classes under which the entity behind a cause is offered.
CAUSING = ("Ego", *_AGENTS, "TrafficLight", "TrafficObject", "Environment")


@dataclass(frozen=True)
class Facet:
    """`pattern` ties `?clip` to `$value`, and has one solution for each of the things `counted`.

    The classes in `roots` are offered, each with its subclasses. A root that only repeats the
    facet's title stands for its children.
    """

    name: str
    title: str
    pattern: str
    roots: tuple[str, ...] = ()
    counted: str = ""

    @property
    def slots(self) -> list[str]:
        return sorted(Template(self.pattern).get_identifiers(), reverse=True)

    def filled(self, *terms: str) -> str:
        return Template(self.pattern).substitute(dict(zip(self.slots, terms, strict=True)))


class Choice(NamedTuple):
    """A facet's name and one of its values: a class's name or IRI, two of them, or a number."""

    facet: str
    value: str


def _linked(*links: str) -> str:
    """Each reference along these links, with the class of what it names."""
    ways = [f"?segment cascade:{link} ?source" for link in links]
    named = f"{ways[0]} ." if len(ways) == 1 else "\nUNION ".join(f"{{ {way} }}" for way in ways)
    return f"{named}\n?segment cascade:inClip ?clip .\n?source a $value ."


#: In the order in which they are offered. Those without roots are reached from charts.
FACETS = {
    facet.name: facet
    for facet in (
        Facet("scenario", "Scenario", _HAS, ("Scenario",), "occurrence"),
        Facet("agent", "Agent", _HAS, _AGENTS, "agent"),
        Facet(
            "ego-action",
            "Ego action",
            "?action a cascade:EgoAction, $value ; cascade:inClip ?clip .",
            _ACTIONS,
            "action",
        ),
        Facet(
            "agent-action",
            "Agent action",
            "?action a cascade:AgentAction, $value ; cascade:inClip ?clip .",
            _ACTIONS,
            "action",
        ),
        Facet(
            "cause",
            "Cause",
            _linked("becauseOf", "becauseOfEntity"),
            (*CAUSING, "LightState", "Condition", "ActorProperty", "Unknown", "OtherCause"),
        ),
        Facet(DEPTH, "Chain depth", "?clip a cascade:Clip ; cascade:chainDepth $value ."),
        Facet("condition", "Condition", _HAS, ("Condition",), "segment"),
        Facet("environment", "Environment", _HAS, ("Environment",), "environment"),
        Facet("object", "Object or light", _HAS, ("TrafficObject", "LightState"), "record"),
        Facet(CONFORMANCE, "Conformance", ""),
        Facet(RULE, "Finding", "", counted="finding"),
        Facet("has", "Has", _HAS, counted="record"),
        Facet(
            "annotated",
            "Annotated as",
            "GRAPH ?clip { ?record cascade:inClip ?clip ; a $value }",
            counted="record",
        ),
        Facet(
            "link",
            "Action, and its direct cause",
            "?action cascade:becauseOf ?cause ; cascade:inClip ?clip ; a $value .\n"
            "?cause a $reason .",
            counted="reference",
        ),
        Facet(
            "annotated-targeted",
            "Action with a target, annotated as",
            "GRAPH ?clip { ?action cascade:actionTarget ?target ; a $value }",
            counted="reference",
        ),
        Facet("influence", "Influence", _linked("influencer"), counted="reference"),
        Facet(
            "source",
            "Cause, influence or target",
            _linked("becauseOf", "influencer", "actionTarget"),
            counted="reference",
        ),
        Facet(
            "targeted",
            "Action with a target",
            "?action cascade:actionTarget ?target ; cascade:inClip ?clip ; a $value .",
            counted="reference",
        ),
        Facet(
            REACTION,
            "Ego action, and its cause or target",
            "{ ?action cascade:becauseOfEntity ?entity }\n"
            "UNION { ?action cascade:actionTarget ?entity }\n"
            "?action a cascade:EgoAction, $value ; cascade:inClip ?clip .\n"
            "?entity a $reason .",
        ),
    )
}
