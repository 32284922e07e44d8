"""The example questions as one would ask them with no inference: of asserted data and the ontology.

Each derived term gives way to paths and comparisons. The benchmark checks that the rows are equal.
"""

import re
from collections.abc import Callable

from cascade_rdf.analysis.questions import Question
from cascade_rdf.names import RDFS
from cascade_rdf.vocabulary import vocabulary

ENTITY = "cascade:ofEntity?/cascade:headOf?"
BRAKES = "VALUES ?brakes { cascade:Decelerate cascade:Stop cascade:Yield }"
OF_EGO = "cascade:ofEntity ?ego . ?ego a cascade:Ego"


def times(*nodes: str) -> str:
    return " ".join(
        f"{n} cascade:startSeconds {n}From ; cascade:endSeconds {n}To . FILTER({n}From < {n}To)"
        for n in nodes
    )


def overlap(a: str, b: str) -> str:
    return f"{times(a, b)} FILTER({a}From < {b}To && {b}From < {a}To)"


def concurrent(a: str, b: str) -> tuple[str, str]:
    """For `a cascade:concurrentWith b ;`, where `a` is in `?clip`."""
    both = f"{b} cascade:inClip ?clip . {overlap(a, b)} {a}"
    return f"{a} cascade:concurrentWith {b} ;", both


def of_ego() -> tuple[str, str]:
    return ", cascade:EgoAction ; cascade:inClip", f" ; {OF_EGO} ; cascade:inClip"


def any_of_ego() -> tuple[str, str]:
    """For an action of any kind, where the rest of the pattern shows that it is one."""
    return "a cascade:EgoAction ; cascade:inClip", f"{OF_EGO} ; cascade:inClip"


def ego_after(rest: str) -> tuple[str, str]:
    """For `cascade:EgoAction` followed by more of the action's own properties."""
    return (
        f", cascade:EgoAction ; cascade:inClip ?clip ; {rest} .",
        f" ; cascade:ofEntity ?ego ; {rest} . ?ego a cascade:Ego ; cascade:inClip ?clip .",
    )


def duration(node: str) -> list[tuple[str, str]]:
    return [
        (
            "cascade:durationSeconds ?duration",
            "cascade:startSeconds ?from ; cascade:endSeconds ?to",
        ),
        ("SUM(?duration)", "SUM(?to - ?from)"),
        (f"GRAPH ?clip {{ {node}", f"FILTER(?from < ?to) GRAPH ?clip {{ {node}"),
    ]


def distinct() -> tuple[str, str]:
    return "SELECT ?", "SELECT DISTINCT ?"


ALLEN = """IF(?causeTo < ?effectFrom, time:intervalBefore, IF(?effectTo < ?causeFrom,
    time:intervalAfter, IF(?causeTo = ?effectFrom, time:intervalMeets, IF(?effectTo = ?causeFrom,
    time:intervalMetBy, IF(?causeFrom < ?effectFrom, IF(?causeTo < ?effectTo, time:intervalOverlaps,
    IF(?causeTo = ?effectTo, time:intervalFinishedBy, time:intervalContains)),
    IF(?causeFrom = ?effectFrom, IF(?causeTo < ?effectTo, time:intervalStarts,
    IF(?causeTo = ?effectTo, time:intervalEquals, time:intervalStartedBy)),
    IF(?causeTo < ?effectTo, time:intervalDuring,
    IF(?causeTo = ?effectTo, time:intervalFinishes, time:intervalOverlappedBy))))))))"""

#: Replacements in each question's text, once its white space is single spaces.
EDITS: dict[str, list[tuple[str, str]]] = {
    "ego-time-by-action": [
        (
            "?action a cascade:EgoAction ; cascade:inClip ?clip ;",
            "?ego a cascade:Ego ; cascade:inClip ?clip . "
            "?action cascade:ofEntity ?ego ; a cascade:Action ;",
        ),
        *duration("?action"),
    ],
    "stop-while-red": [of_ego(), concurrent("?stop", "?red")],
    "braking-while-pedestrian-visible": [of_ego(), concurrent("?braking", "?pedestrian")],
    "braking-on-slippery-road": [of_ego(), concurrent("?braking", "?condition")],
    "moving-off-on-green": [
        ("time:intervalMeets ?green", "cascade:endSeconds ?redEnd"),
        ("BIND", "FILTER(?redEnd = ?change) BIND"),
    ],
    "braking-before-turning": [
        of_ego(),
        (", cascade:EgoAction .", " ; cascade:ofEntity ?ego ."),
        (
            "?braking time:intervalBefore ?turn ;",
            f"{times('?braking', '?turn')} FILTER(?brakingTo < ?turnFrom) ?braking",
        ),
    ],
    "manoeuvres-without-indicator": [
        (
            "cascade:concurrentWith ?manoeuvre .",
            f". ?manoeuvre cascade:ofEntity ?actor . {overlap('?signal', '?manoeuvre')}",
        )
    ],
    "red-light-but-no-stop": [of_ego()],
    "stop-because-of-red": [ego_after("cascade:startSeconds ?start ; cascade:endSeconds ?end")],
    "why-the-ego-brakes": [
        (
            "?action a cascade:Braking, cascade:EgoAction ;",
            f"{BRAKES} ?action a/rdfs:subClassOf* ?brakes ; {OF_EGO} . ?action",
        ),
        ("?cause a ?kind", "?cause a/rdfs:subClassOf* ?kind"),
    ],
    "reactions-to-the-ego": [
        distinct(),
        ("cascade:becauseOfEntity", "cascade:becauseOf/cascade:ofEntity?"),
    ],
    "reaction-times": [
        ego_after("cascade:becauseOf ?cause ; cascade:startSeconds ?brakingStart"),
        ("cascade:AgentAction ;", "cascade:Action ; cascade:ofEntity ?agent ;"),
        ("?causeStart .", "?causeStart . ?agent a cascade:Agent ."),
    ],
    "stop-behind-stop-at-sign": [of_ego()],
    "stops-traced-to-pedestrian": [
        of_ego(),
        distinct(),
        (
            "?stop cascade:causedByEntity ?pedestrian ;",
            "LATERAL { ?stop cascade:becauseOf+/cascade:ofEntity? ?pedestrian } ?stop",
        ),
    ],
    "indirect-causes": [
        any_of_ego(),
        distinct(),
        (
            "cascade:causedByEntity ?entity ;",
            f"cascade:becauseOf+/{ENTITY} ?entity . ?entity a cascade:Entity . ?action",
        ),
        ("cascade:becauseOfEntity", f"cascade:becauseOf/{ENTITY}"),
    ],
    "root-causes": [
        any_of_ego(),
        ("cascade:rootCause", "cascade:becauseOf+"),
        ("} ORDER", "MINUS { ?root cascade:becauseOf [] } } ORDER"),
    ],
    "timing-of-causes": [
        (
            "?cause ?relation ?effect .",
            f"?cause a cascade:Occurrence . {times('?cause', '?effect')} "
            f"BIND({ALLEN} AS ?relation)",
        )
    ],
    "influenced-by-red": [
        (
            "?influence cascade:lightShowing ?red ;",
            "?red cascade:ofEntity/cascade:headOf ?light . ?influence cascade:influencer ?light . "
            f"{overlap('?influence', '?red')} ?influence",
        )
    ],
    "whom-the-ego-follows": [
        (", cascade:EgoAction ;", " ;"),
        ("cascade:inClip", f"{OF_EGO} ; cascade:inClip"),
        *duration("?target"),
    ],
    "yellow-lights": [
        ("cascade:EgoAction", "cascade:Action"),
        ("cascade:inClip", f"{OF_EGO} ; cascade:inClip"),
        concurrent("?action", "?yellow"),
    ],
    "heads-that-disagree": [("cascade:concurrentWith ?green .", f". {overlap('?red', '?green')}")],
    "positions-while-yielding": [
        ego_after("cascade:concurrentWith ?pose"),
        (
            "cascade:concurrentWith ?pose .",
            f". ?pose cascade:inClip ?clip . {overlap('?yield', '?pose')}",
        ),
    ],
    "in-the-ego-lane": [("?other a ?kind", "?other a/rdfs:subClassOf* ?kind")],
    "giving-way": [
        distinct(),
        (
            "VALUES ?scenario { cascade:YieldToVulnerableRoadUser cascade:YieldToEgo } "
            "?action a ?scenario ;",
            f"""?action a cascade:Yield .
            LATERAL {{ ?action cascade:actionTarget|cascade:becauseOf/{ENTITY} ?other }}
            LATERAL {{ ?other a ?class }} LATERAL {{ ?class rdfs:subClassOf* ?kind }}
            FILTER(?other != ?actor && ?kind IN (cascade:Ego, cascade:Pedestrian, cascade:Bicycle,
                cascade:Motorcycle, cascade:Scooter))
            BIND(IF(?kind = cascade:Ego, cascade:YieldToEgo, cascade:YieldToVulnerableRoadUser)
                AS ?scenario) ?action""",
        ),
    ],
    "jaywalkers-on-slippery-roads": [
        distinct(),
        (
            "?braking a cascade:BrakingForJaywalker, cascade:BrakingOnSlipperyRoad ;",
            f"""{{ SELECT ?braking {{
                ?jaywalk a cascade:Jaywalk . ?braking cascade:becauseOf+ ?jaywalk }} }}
            LATERAL {{ ?braking a/rdfs:subClassOf* ?brakes ; {OF_EGO} ; cascade:inClip ?clip .
                FILTER(?brakes IN (cascade:Decelerate, cascade:Stop, cascade:Yield)) }}
            LATERAL {{ ?condition cascade:inClip ?clip ; a ?surface .
                FILTER(?surface IN (cascade:WetCondition, cascade:SnowyCondition)) }}
            {overlap("?braking", "?condition")} ?braking""",
        ),
    ],
}

#: These need the lengths of paths, which SPARQL cannot find.
BEYOND_PATHS = ("long-chains", "chain-depths")


def without_inference(question: Question) -> list[str]:
    """Each way to ask it, the plain one first. Oxigraph plans some of them very badly.

    They differ in how a class takes in its subclasses: by a path, by a path in a subquery, or by a
    list of them.
    """
    text = " ".join(re.sub(r"(?m)^\s*#.*", "", question.text).split())
    for derived, asserted in EDITS.get(question.name, []):
        if derived not in text:
            raise ValueError(f"{question.name} no longer has {derived!r}")
        text = text.replace(derived, asserted, 1)
    forms = (_by_path, _by_subquery, _by_list)
    return list(dict.fromkeys(f"PREFIX rdfs: <{RDFS}> {_spelt(text, form)}" for form in forms))


def _spelt(text: str, form: Callable[[str, str], str]) -> str:
    """With `form` for each `a cascade:Class`, and the subject again if more is said of it."""

    def replace(match: re.Match[str]) -> str:
        if not vocabulary().children(match[1]):
            return match[0]
        subject = re.findall(r"[.{}()]\s+(\?\w+) (?:a |cascade:)", text[: match.end()])[-1]
        return f" {form(match[1], f'?class{match.start()}')} {subject if match[2] == ';' else ''}"

    return re.sub(r" a cascade:(\w+) (?:([;.])|(?=}))", replace, text)


def _by_path(name: str, variable: str) -> str:
    return f"a/rdfs:subClassOf* cascade:{name} ."


def _by_subquery(name: str, variable: str) -> str:
    return (
        f"a {variable} . {{ SELECT {variable} {{ {variable} rdfs:subClassOf* cascade:{name} }} }}"
    )


def _by_list(name: str, variable: str) -> str:
    names = dict.fromkeys([name, *vocabulary().descendants(name)])
    return f"a {variable} FILTER({variable} IN ({', '.join(f'cascade:{n}' for n in names)}))"
