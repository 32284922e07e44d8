"""A verdict on every element of two scenes: right, or the class of its miss."""

from collections.abc import Callable, Hashable, Iterable
from math import prod
from typing import NamedTuple, TypeVar

from cascade_rdf.scoring.elements import Element, Link, Node, similarity
from cascade_rdf.scoring.likeness import Timed, assign_mistyped, assign_timed, pair_links
from cascade_rdf.scoring.matching import Matcher, alike
from cascade_rdf.scoring.scenes import Scene

RIGHT = "right"
MISSED = "missed"
INVENTED = "invented"
WRONG_TYPE = "wrong type"
WRONG_TIME = "wrong time"
WRONG_CAUSE = "wrong cause"
REVERSED = "reversed"
MISSES = (MISSED, INVENTED, WRONG_TYPE, WRONG_TIME, WRONG_CAUSE, REVERSED)

#: Past this many, timed links with different ends are related only if their windows are equal.
_MOST_LINK_PAIRS = 250_000

End = Node | str
Judged = TypeVar("Judged", bound=Element)


class Verdict(NamedTuple):
    kind: str
    outcome: str
    truth: Element | None
    prediction: Element | None
    credit: float = 0.0  # 1 if right, and for a wrong type how near it is


class Judge:
    """Judges a prediction against the truth. Swapping the two only swaps the verdicts' sides."""

    def __init__(self, truth: Scene, prediction: Scene) -> None:
        # The lesser scene always goes first, so that ties fall the same way from either side.
        self._swapped = prediction.form < truth.form
        self._matcher = Matcher(*((prediction, truth) if self._swapped else (truth, prediction)))

    def right_kinds(self, least: float) -> list[str]:
        """The kind of each element that is right at this threshold of IoU."""
        nodes, links = self._matcher.match(least)
        right = [one.kind for one, other in nodes.items() if one.type == other.type]
        return right + [link.kind for link in links]

    def verdicts(self, least: float) -> list[Verdict]:
        """One verdict for each pair, and one for each element that has no partner."""
        first, second = self._matcher.first, self._matcher.second
        review = _Review(first, second, least)
        review.judge(*self._matcher.match(least))
        verdicts = review.verdicts
        if self._swapped:
            verdicts = [
                Verdict(v.kind, v.outcome, v.prediction, v.truth, v.credit) for v in verdicts
            ]
            first, second = second, first
        missed = review.left(first.elements)
        invented = review.left(second.elements)
        return [
            *verdicts,
            *(Verdict(element.kind, MISSED, element, None) for element in missed),
            *(Verdict(element.kind, INVENTED, None, element) for element in invented),
        ]


class _Review:
    """Pairs what the matching left over, the nearest misses first."""

    def __init__(self, first: Scene, second: Scene, least: float) -> None:
        self.first, self.second, self.least = first, second, least
        self.verdicts: list[Verdict] = []
        self.judged: dict[Element, Verdict] = {}
        self.partner: dict[End, Node] = {}

    def judge(self, nodes: dict[Node, Node], links: dict[Link, Link]) -> None:
        for one, other in nodes.items():
            outcome = RIGHT if one.type == other.type else WRONG_TYPE
            self._add(outcome, one, other, similarity(one.type, other.type))
        for link, other_link in links.items():
            self._add(RIGHT, link, other_link, 1.0)
        self._segments()
        self._links()

    def left(self, elements: Iterable[Judged]) -> list[Judged]:
        return [element for element in elements if element not in self.judged]

    def _add(self, outcome: str, one: Element, other: Element, credit: float = 0.0) -> None:
        self.judged[one] = self.judged[other] = Verdict(one.kind, outcome, one, other, credit)
        self.verdicts.append(self.judged[one])
        if isinstance(one, Node) and isinstance(other, Node):
            self.partner[one] = other

    def _segments(self) -> None:
        tracks = alike(
            (node for node in self.left(self.first.nodes) if node.is_segment),
            self.left(self.second.nodes),
            lambda node: (node.kind, self.partner.get(node.entity)),
            lambda node: (node.kind, node.entity),
        )
        for these, those in tracks:
            self._near_misses(these, those)

    def _near_misses(self, these: list[Timed], those: list[Timed]) -> None:
        for one, other in assign_mistyped(these, those, self.least).pairs:
            self._add(WRONG_TYPE, one, other, similarity(one.type, other.type))
        for one, other in assign_timed(self.left(these), self.left(those), 0).pairs:
            self._add(WRONG_TIME, one, other)

    def _links(self) -> None:
        for these, those in self._sharing(_ends, _ends):
            if these[0].is_timed:
                self._near_misses(these, those)
            else:
                for one, other in pair_links(these, those, self.least):
                    self._add_with_wrong_ends(one, other)
        for these, those in self._sharing(_parties, lambda link: _parties(link)[::-1]):
            for one, other in self._at_one_time(these, those):
                self._add(REVERSED, one, other)
        for these, those in self._sharing(_source, _source):
            for one, other in self._at_one_time(these, those):
                self._add(WRONG_CAUSE, one, other)

    def _sharing(
        self, ends: Callable[[Link], tuple[End, ...]], other_ends: Callable[[Link], tuple[End, ...]]
    ) -> Iterable[tuple[list[Link], list[Link]]]:
        """The links left over on both sides, grouped by kind and by paired ends."""

        def key(link: Link) -> Hashable:
            return link.kind, *(self.partner.get(end, end) for end in ends(link))

        these, those = self.left(self.first.links), self.left(self.second.links)
        return alike(these, those, key, lambda link: (link.kind, *other_ends(link)))

    def _at_one_time(self, these: list[Link], those: list[Link]) -> Iterable[tuple[Link, Link]]:
        if these[0].is_timed and len(these) * len(those) <= _MOST_LINK_PAIRS:
            return assign_mistyped(these, those, self.least).pairs
        return [
            pair for group in alike(these, those, _window) for pair in zip(*group, strict=False)
        ]

    def _add_with_wrong_ends(self, one: Link, other: Link) -> None:
        """A link between the right segments, of which one has the wrong type or time."""
        ends = [self.judged[end] for end in _ends(one) if isinstance(end, Node) and end.is_segment]
        outcome = WRONG_TYPE if any(end.outcome == WRONG_TYPE for end in ends) else WRONG_TIME
        self._add(outcome, one, other, prod(end.credit for end in ends))


def _ends(link: Link) -> tuple[End, ...]:
    return link.source, link.target


def _parties(link: Link) -> tuple[End, ...]:
    """The ends that trade places when a link is reversed: a target answers an actor."""
    return (link.source.entity, link.target) if link.kind == "action_target" else _ends(link)


def _source(link: Link) -> tuple[End, ...]:
    return (link.source,)


def _window(link: Link) -> Hashable:
    return link.window
