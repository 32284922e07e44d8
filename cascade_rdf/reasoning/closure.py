"""Runs rules on a graph until they have nothing to add."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256

import pyoxigraph as ox

from cascade_rdf.errors import UsageError
from cascade_rdf.limits import MB
from cascade_rdf.reasoning.rules import ANY_TYPE, ANYTHING, Rule, Topic

#: How many links away a difference between two blank nodes still tells them apart.
_NESTING = 8


class Program:
    """Rules in order of precedence: none runs while an earlier one has work to do."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self._readers: dict[Topic, list[int]] = defaultdict(list)
        for position, rule in enumerate(rules):
            for topic in rule.reads:
                self._readers[topic].append(position)

    def readers(self, topics: Iterable[Topic]) -> set[int]:
        return {position for topic in topics for position in self._readers.get(topic, ())}


@dataclass(frozen=True)
class Budget:
    """Past these, rules are taken to have no fixed point."""

    rounds: int
    characters: int  # of N-Triples, as a rule can make ever longer values as well as ever more
    place: str  # for the message

    def check(self, rule: Rule, rounds: int, characters: int) -> None:
        if rounds > self.rounds or characters > self.characters:
            extent = (
                f"{rounds} rounds" if rounds > self.rounds else f"{characters // MB} MB of them"
            )
            raise UsageError(
                f"{rule.name} reaches no fixed point on {self.place}: it is still adding triples "
                f"after {extent}. Does it make ever new values?"
            )


class Closure:
    """A graph and what has been derived from it, as lines of N-Triples without their newline.

    A line is put in the graph only once a rule could read it, and most never are.
    """

    def __init__(
        self, graph: ox.Store, known: set[str], budget: Budget | None = None, new_nodes: str = ""
    ) -> None:
        self._graph, self._known, self._budget, self._new_nodes = graph, known, budget, new_nodes
        self._unloaded: dict[Topic, list[str]] = defaultdict(list)
        self._characters = 0
        self.derived: list[str] = []

    def graph(self, topics: Collection[Topic] = (ANYTHING,)) -> ox.Store:
        """The graph, with all that has been derived on these topics."""
        everything = ANYTHING in topics or ANY_TYPE in topics
        due = list(self._unloaded) if everything else self._unloaded.keys() & topics
        if lines := [line for topic in due for line in self._unloaded.pop(topic)]:
            self._graph.load("\n".join(lines), ox.RdfFormat.N_TRIPLES, lenient=True)
        return self._graph

    def run(self, program: Program, due: Iterable[int]) -> None:
        """Run the rules at the positions `due`, and then any that could use what they derive."""
        waiting = set(due)
        rounds: Counter[int] = Counter()
        fresh_targets: dict[int, list[str]] = {}
        while waiting:
            waiting.remove(position := min(waiting))
            rule = program.rules[position]
            triples = rule.apply(self.graph(rule.reads), fresh_targets.pop(position, None))
            if not (added := self._add(triples)):
                continue
            rounds[position] += 1
            if self._budget:
                self._characters += sum(len(line) for lines in added.values() for line in lines)
                if not rule.family:  # an axiom makes no new node or value, so is never to blame
                    self._budget.check(rule, rounds[position], self._characters)
            if rule.once_per_target:
                typed = (line for _, target in rule.targets for line in added.get(target, ()))
                fresh_targets[position] = [line.partition(" ")[0] for line in typed]
            woken = program.readers([*added, ANYTHING])
            waiting |= {
                p for p in woken if not rule.family or program.rules[p].family != rule.family
            }

    def _add(self, triples: str) -> dict[Topic, list[str]]:
        """The lines that are new, by topic. Any new type is also news under `ANY_TYPE`."""
        lines = triples.split("\n")[:-1]
        if self._new_nodes and "_:" in triples:
            lines = _skolemised(lines, self._new_nodes)
        new = set(lines) - self._known
        self._known |= new
        self.derived += new
        added: dict[Topic, list[str]] = defaultdict(list)
        for line in new:
            _, predicate, rest = line.split(" ", 2)
            if predicate == ANY_TYPE:
                added.setdefault(ANY_TYPE, [])
                predicate = rest[:-2]
            added[predicate].append(line)
        for topic, on_topic in added.items():
            self._unloaded[topic] += on_topic
        return added


def _skolemised(lines: list[str], namespace: str) -> list[str]:
    """The lines with each blank node named after what they say of it, and of those around it.

    So a rule that makes blank nodes gives the same triples each time, and has a fixed point.
    """
    triples = [line[:-2].split(" ", 2) for line in lines]
    names = {term: "" for triple in triples for term in triple if term.startswith("_:")}
    for _ in range(_NESTING):
        said: dict[str, set[str]] = defaultdict(set)
        for subject, predicate, value in triples:
            said[subject].add(f"{predicate} {names.get(value, value)}")
            said[value].add(f"^{predicate} {names.get(subject, subject)}")
        digests = {node: sha256("\n".join(sorted(said[node])).encode()) for node in names}
        names = {node: f"<{namespace}{one.hexdigest()[:24]}>" for node, one in digests.items()}
    return [f"{names.get(s, s)} {p} {names.get(o, o)} ." for s, p, o in triples]
