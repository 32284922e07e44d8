"""The reasoning trace: because-of links, followed from the ego's actions and towards others'."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from cascade_rdf.analysis.explanation.sentences import Fact, Narrator, listed, sentence
from cascade_rdf.annotation.model import Annotation, Record
from cascade_rdf.drawing.labels import CAUSAL_LINKS

#: Past so many steps, a tree no longer retells what an earlier tree has told.
RETOLD_STEPS = 5000
_DEEPEST_INDENT = 12
_LEADS = {"because_of": "so", "influenced_by": "and", "action_target": "and"}

#: From a record, the links to follow and the records that they lead to.
Edges = Mapping[Record, list[tuple[str, Record]]]


@dataclass(frozen=True)
class Step:
    """A record that one link joins to the record whose key is `parent`."""

    fact: Fact
    parent: str
    link: str  # `because_of`; among effects, also `influenced_by` and `action_target`
    hops: int
    repeated: bool  # what lies beyond it is told elsewhere, as in a cycle


@dataclass(frozen=True)
class Tree:
    """A record and all that lies behind it or follows from it.

    `steps` are in reading order, each after its parent: a flat list holds a chain of any length.
    """

    root: Fact
    steps: tuple[Step, ...]

    @property
    def direct(self) -> tuple[Fact, ...]:
        return tuple(step.fact for step in self.steps if step.hops == 1)

    def lines(self, forward: bool = False) -> Iterator[str]:
        yield sentence(self.root.text + " is in the scene" * (self.root.category == "Ego"))
        for step in self.steps:
            lead = _LEADS[step.link] if forward else because(step.fact)
            far = f"[hop {step.hops}] " * (step.hops > _DEEPEST_INDENT)
            again = " [continued elsewhere]" * step.repeated
            yield f"{'  ' * min(step.hops, _DEEPEST_INDENT)}{far}{lead} {step.fact}{again}"


@dataclass(frozen=True)
class Attribution:
    """An ego action and its direct causes: the first hop of the trace."""

    action: Fact
    causes: tuple[Fact, ...]

    def __str__(self) -> str:
        reasons = listed([f"{because(cause)} {cause}" for cause in self.causes])
        return sentence(f"{self.action} {reasons}")


@dataclass(frozen=True)
class Trace:
    actions: tuple[Tree, ...]  # each action of the ego in order of time, with its causes
    effects: tuple[Tree, ...]  # the ego, or a segment of it, with what it brings about in others
    influences: tuple[Fact, ...]  # on any actor

    @classmethod
    def of(cls, annotation: Annotation, narrator: Narrator) -> "Trace":
        causes, effects = defaultdict(list), defaultdict(list)
        segments, ego = in_order(annotation.segments), annotation.ego
        for segment in segments:
            for link, name in CAUSAL_LINKS.items():
                for cause in in_order(segment.links.get(link, [])):
                    if link == "becauseOf":
                        causes[segment].append((name, cause))
                    if segment.owner is not ego or ego not in (cause, cause.owner):
                        effects[cause].append((name, segment))
        own = [ego, *(segment for segment in segments if segment.owner is ego)] if ego else []
        return cls(
            _trees([record for record in own if record.category == "Action"], causes, narrator),
            _trees([record for record in own if record in effects], effects, narrator),
            tuple(narrator.fact(s) for s in segments if s.links.get("influencer")),
        )

    @property
    def attributions(self) -> tuple[Attribution, ...]:
        return tuple(Attribution(tree.root, tree.direct) for tree in self.actions if tree.steps)


def because(cause: Fact) -> str:
    """`because` before a clause, and `because of` before a name."""
    return "because of" if cause.text == cause.phrase else "because"


def in_order(records: Iterable[Record]) -> list[Record]:
    """By time, with the untimed last; never by the document's order, which says nothing."""
    never = Decimal("Infinity")
    return sorted(records, key=lambda r: (never if r.start is None else r.start, r.end or 0, r.key))


def _trees(roots: list[Record], edges: Edges, narrator: Narrator) -> tuple[Tree, ...]:
    trees, size = [], 0
    told: set[Record] = set()
    for root in roots:
        steps = tuple(_steps(root, edges, told if size > RETOLD_STEPS else set(), narrator, told))
        trees.append(Tree(narrator.fact(root), steps))
        size += len(steps)
    return tuple(trees)


def _steps(
    root: Record, edges: Edges, closed: set[Record], narrator: Narrator, told: set[Record]
) -> Iterator[Step]:
    """Each record is opened once, where it is nearest to the root, unless it is `closed`."""
    opened_under: dict[Record, tuple[Record, str] | None] = {root: None}
    queue = [root]
    for record in queue:
        for link, reached in edges.get(record, []):
            if reached not in opened_under and reached not in closed:
                opened_under[reached] = record, link
                queue.append(reached)
    told.update(queue)
    pending = [(root, link, record, 1) for link, record in reversed(edges.get(root, []))]
    while pending:
        parent, link, record, hops = pending.pop()
        beyond = edges.get(record, [])
        opens = opened_under.get(record) == (parent, link)
        yield Step(narrator.fact(record), parent.key, link, hops, bool(beyond) and not opens)
        if opens:
            pending += [(record, name, other, hops + 1) for name, other in reversed(beyond)]
