"""Users' own rules. They run clip by clip, in a process that the query limits can stop."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, TypeVar

import pyoxigraph as ox

from cascade_rdf.errors import UsageError
from cascade_rdf.limits import Limits
from cascade_rdf.names import CASCADE
from cascade_rdf.querying.errors import LimitError
from cascade_rdf.reasoning.closure import Budget, Closure
from cascade_rdf.reasoning.knowledge import Knowledge, knowledge, lines_of
from cascade_rdf.validation.shacl.graph import TYPE
from cascade_rdf.vocabulary import vocabulary

if TYPE_CHECKING:
    from cascade_rdf.querying.pool import Pool

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    """A recipe's knowledge, and a clip with all that the shipped rules derive from it."""

    axioms: tuple[str, ...]
    rules: tuple[str, ...]
    limits: Limits
    clip_iri: str = ""
    triples: str = ""
    budget: Budget | None = None

    @property
    def knowledge(self) -> Knowledge:
        return knowledge(self.axioms, self.rules)

    def closure(self) -> Closure:
        """The clip with the user's rules applied."""
        graph = ox.Store()
        triples = self.triples + self.knowledge.ontology_for_own_rules
        graph.load(triples, ox.RdfFormat.N_TRIPLES, lenient=True)
        closure = Closure(graph, set(lines_of(graph)), self.budget, f"{self.clip_iri}/node/")
        self.knowledge.own_plan.apply_rules(closure)
        return closure


def in_worker(work: Callable[[Job], T], job: Job) -> T:
    try:
        return _pool(job.limits).run(work, job)
    except LimitError as error:
        place = f" on {job.budget.place}" if job.budget else ""
        raise UsageError(f"the rules given ran away{place}: {error}") from None


@cache
def _pool(limits: Limits) -> "Pool":
    from cascade_rdf.querying.pool import Pool

    return Pool(limits)


def derive(job: Job) -> list[str]:
    return [line for line in job.closure().derived if line not in job.knowledge.ontology_lines]


def check(job: Job) -> None:
    """Raise `UsageError` for a rule that cannot run, or a `cascade:` term that does not exist."""
    known, terms = job.knowledge, vocabulary().terms
    own_terms = {str(quad.subject) for quad in known.own_axioms if quad.predicate == TYPE}
    for place, term in _terms_relied_on(known):
        name = term[1:-1].removeprefix(CASCADE)
        if term.startswith(f"<{CASCADE}") and name and name not in terms and term not in own_terms:
            (nearest,) = get_close_matches(name, terms, n=1, cutoff=0)
            raise UsageError(
                f"{place}: cascade:{name} is not a term of the ontology; "
                f"the nearest is cascade:{nearest}"
            )
    for rule in known.own_rules:
        try:
            rule.apply(ox.Store())
        except SyntaxError:
            raise UsageError(
                f"{rule.name}: it cannot run with $this bound beforehand; $this must not be "
                "assigned by AS or VALUES, nor the query's outermost level be grouped"
            ) from None
        except RuntimeError as error:
            raise UsageError(f"{rule.name}: {error}") from None


def _terms_relied_on(known: Knowledge) -> Iterator[tuple[str, str]]:
    for quad in known.own_axioms:
        yield from (("the ontology given", str(term)) for term in quad.triple)
    for rule in known.own_rules:
        yield from ((rule.name, topic) for topic in sorted(rule.constants | rule.writes))
