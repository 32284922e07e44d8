"""Which element of one scene is which of another. Neither ids, order nor side has a say."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from cascade_rdf.scoring.assignment import Assignment
from cascade_rdf.scoring.elements import Link, Node
from cascade_rdf.scoring.likeness import assign_entities, assign_timed, pair_links
from cascade_rdf.scoring.scenes import Scene
from cascade_rdf.scoring.ties import MOST_OPTIONS, Choices, Pair, settle

Item = TypeVar("Item")
Match = tuple[dict[Node, Node], dict[Link, Link]]


class Matcher:
    """Pairs the elements of `first` with those of `second`, at any threshold of IoU."""

    def __init__(self, first: Scene, second: Scene) -> None:
        self.first, self.second = first, second
        self._same = first.form == second.form
        self._entities: Choices = {}
        self._matches: dict[float, Match] = {}

    def match(self, least: float) -> Match:
        """Entities, whatever their types; and the segments and links that are right."""
        if least not in self._matches:
            self._matches[least] = self._match(least)
        return self._matches[least]

    def _match(self, least: float) -> Match:
        first, second = self.first, self.second
        if self._same:
            nodes = dict(zip(first.nodes, second.nodes, strict=True))
            return nodes, dict(zip(first.links, second.links, strict=True))
        nodes = self._nodes(least)
        links: dict[Link, Link] = {}
        for (kind, source, target), bundle in first.bundles.items():
            other_target = target if isinstance(target, str) else nodes.get(target)
            if source in nodes and other_target:
                opposite = second.bundles.get((kind, nodes[source], other_target))
                links.update(pair_links(bundle, opposite, least) if opposite else ())
        return nodes, links

    def _nodes(self, least: float) -> dict[Node, Node]:
        pairs = [(self.first.clip, self.second.clip)]
        choices: Choices = {}
        for pair in pairs:
            choices[pair] = self._within(pair, least)
            for assignment in choices[pair]:
                pairs += assignment.pairs
        if all(len(one.options) == len(one.pairs) for within in choices.values() for one in within):
            return dict(pairs)
        options = pairs[:1]
        for pair in options:
            if pair not in choices:
                choices[pair] = self._within(pair, least)
            for assignment in choices[pair]:
                options += assignment.options
            if len(options) > MOST_OPTIONS:
                return dict(pairs)
        return settle(self.first, self.second, choices, least) or dict(pairs)

    def _within(self, owners: Pair, least: float) -> list[Assignment[Node]]:
        """The assignments of the entities and segments of two paired nodes."""
        these, those = owners[0].children, owners[1].children
        if not (these and those):
            return []
        if owners not in self._entities:
            groups = alike(these, those, lambda node: None if node.is_segment else node.kind)
            self._entities[owners] = [assign_entities(*group) for group in groups]
        tracks = alike(these, those, lambda node: node.type if node.is_segment else None)
        return self._entities[owners] + [assign_timed(*group, least) for group in tracks]


def alike(
    these: Iterable[Item],
    those: Iterable[Item],
    key: Callable[[Item], Hashable],
    other_key: Callable[[Item], Hashable] | None = None,
) -> Iterator[tuple[list[Item], list[Item]]]:
    """The items of both sides that share a key, for each key but None that both have."""
    groups: dict[Hashable, tuple[list[Item], list[Item]]] = defaultdict(lambda: ([], []))
    for item in these:
        groups[key(item)][0].append(item)
    groups.pop(None, None)
    for item in those:
        if group := groups.get((other_key or key)(item)):
            group[1].append(item)
    return (group for group in groups.values() if group[1])
