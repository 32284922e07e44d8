"""The shipped rules as one SHACL-AF document, for other engines."""

from collections.abc import Iterator
from decimal import Decimal

from cascade_rdf import resources
from cascade_rdf.reasoning.knowledge import knowledge, shipped_rules
from cascade_rdf.reasoning.rules import ANY_TYPE, Rule, Topic


def rules_turtle() -> str:
    """All that is derived at load, the ontology's entailments included, so it needs no ontology.

    An engine must take the shapes in `sh:order`, and repeat each until it adds nothing.
    """
    files = [file.read_text("utf-8") for file in sorted(resources.RULES.glob("*.ttl"))]
    heading = "# What the ontology's axioms entail: at the start, and after a rule that needs it.\n"
    return "\n".join([*files, heading, *(_shape(order, rule) for order, rule in _entailment())])


def _entailment() -> list[tuple[Decimal, Rule]]:
    """A standard engine never returns to a shape, so an axiom's rule stands wherever it is due."""
    axioms = knowledge().axioms.rules
    written: dict[Decimal, set[Topic]] = {Decimal(0): {t for rule in axioms for t in rule.reads}}
    for rule in shipped_rules():
        written.setdefault(rule.order[0], set()).update(rule.writes)
    return [step for order, topics in written.items() for step in _following(order, topics, axioms)]


def _following(
    order: Decimal, topics: set[Topic], axioms: list[Rule]
) -> Iterator[tuple[Decimal, Rule]]:
    family = None
    while due := [rule for rule in axioms if rule.reads & topics and rule.family != family]:
        order, family = order + 1, due[0].family
        now = [rule for rule in due if rule.family == family]
        yield from ((order, rule) for rule in now)
        waiting = {topic for rule in due if rule not in now for topic in rule.reads}
        topics = waiting.union(*(rule.writes for rule in now))
        if family and family.startswith("transitive"):
            axioms = [rule for rule in axioms if rule.family != family]


def _shape(order: Decimal, rule: Rule) -> str:
    ((kind, target),) = rule.targets
    if rule.family == "classes":
        typed = f"a sh:TripleRule ; sh:subject sh:this ; sh:predicate {ANY_TYPE}"
        bodies = [f"{typed} ; sh:object {above}" for above in sorted(rule.writes)]
    else:
        bodies = [f'a sh:SPARQLRule ; sh:construct "{rule.construct}"']
    rules = ",\n        ".join(f"[ {body} ; sh:order {order} ]" for body in bodies)
    return f"[] a sh:NodeShape ; sh:order {order} ; sh:{kind} {target} ;\n    sh:rule {rules} .\n"
