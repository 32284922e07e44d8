"""Which rules run, and in what order."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import pyoxigraph as ox

from cascade_rdf.reasoning.closure import Closure, Program
from cascade_rdf.reasoning.rules import ANY_TYPE, ANYTHING, Rule, Topic


class Plan:
    """The rules of the axioms, which stay in force throughout, and other rules in their order.

    If `stratified`, a rule does not run again once one of a higher order has started.
    """

    def __init__(
        self, axioms: Sequence[Rule], rules: Sequence[Rule], *, stratified: bool = True
    ) -> None:
        self._axioms, self._rules = axioms, rules
        self._entailment = Program(axioms)
        strata = groupby(rules, lambda rule: rule.order if stratified else ())
        self._strata = [Program([*axioms, *stratum]) for _, stratum in strata]

    def apply_axioms(self, closure: Closure) -> None:
        classes = closure.graph().query("SELECT DISTINCT ?class { [] a ?class }")
        assert isinstance(classes, ox.QuerySolutions)
        due = self._entailment.readers(str(row[0]) for row in classes)
        due.update(at for at, rule in enumerate(self._axioms) if rule.family != "classes")
        closure.run(self._entailment, due)

    def apply_rules(self, closure: Closure) -> None:
        """For a graph that is already closed under the axioms."""
        for stratum in self._strata:
            closure.run(stratum, range(len(self._axioms), len(stratum.rules)))

    def towards(self, goals: Iterable[Topic]) -> "Plan":
        """The part of the shipped plan that derives all there is on these topics."""
        topics, needed = {ANY_TYPE, *goals}, set[Rule]()
        rest = {*self._axioms, *self._rules}
        while more := {rule for rule in rest if not topics.isdisjoint(_written_by(rule))}:
            needed, rest = needed | more, rest - more
            topics.update(*(rule.reads for rule in more))
        return Plan(*([r for r in rules if r in needed] for rules in (self._axioms, self._rules)))


def _written_by(rule: Rule) -> frozenset[Topic]:
    """A shipped rule that computes its predicate names each choice in its pattern."""
    return rule.writes | (rule.constants - rule.reads) if ANYTHING in rule.writes else rule.writes
