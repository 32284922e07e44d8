"""A canonical order for a labelled graph: one that depends on nothing but its structure.

Colour refinement settles nearly every clip. Where look-alikes remain, each is singled out in turn
and the least outcome is kept, skipping those that a known symmetry makes redundant.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

#: Past this many visits to nodes and edges, the first look-alike is taken without trying the rest.
SEARCH_STEPS = 2_000_000

Edge = tuple[int, int, int]  # label, from, to
Colours = dict[int, int]


def canonical_order(labels: Sequence[str], edges: Iterable[tuple[str, int, int]]) -> list[int]:
    """The nodes' positions, ordered so that isomorphic graphs come out equal."""
    if len(set(labels)) == len(labels):
        return sorted(range(len(labels)), key=labels.__getitem__)
    between = defaultdict(list)
    for label, source, target in edges:
        between[source, target].append(label)
    loops = {node: (own, sorted(between.pop((node, node), []))) for node, own in enumerate(labels)}
    colours = _ranks({node: repr(said) for node, said in loops.items()})
    merged = _ranks({ends: tuple(sorted(parallel)) for ends, parallel in between.items()})
    return _Search().order(colours, [(label, a, b) for (a, b), label in merged.items()])


class _Search:
    def __init__(self) -> None:
        self.steps = 0

    def order(self, colours: Colours, edges: list[Edge]) -> list[int]:
        colours = self._refined(colours, edges)
        cells = defaultdict(list)
        for node, colour in colours.items():
            cells[colour].append(node)
        if len(cells) == len(colours):
            return sorted(colours, key=colours.__getitem__)
        edges = _sparse(edges, colours, cells)
        parts = _components(colours, edges)
        if len(parts) == 1:
            _, colour = min((len(cell), colour) for colour, cell in cells.items() if len(cell) > 1)
            return self._least(cells[colour], colours, edges)
        orders = [(self.order(nodes, within), within) for nodes, within in parts]
        orders.sort(key=lambda part: _certificate(part[0], colours, part[1]))
        return [node for order, _ in orders for node in order]

    def _least(self, cell: list[int], colours: Colours, edges: list[Edge]) -> list[int]:
        orbits = _disjoint_sets(colours)
        tried: list[int] = []
        found: dict[Any, list[int]] = {}
        for node in cell:
            if tried and self.steps > SEARCH_STEPS:
                break
            if not orbits.subset(node).isdisjoint(tried):
                continue
            tried.append(node)
            order = self.order({**colours, node: -1}, edges)
            twin = found.setdefault(_certificate(order, colours, edges), order)
            for one, other in zip(order, twin, strict=True):
                orbits.merge(one, other)
        return found[min(found)]

    def _refined(self, colours: Colours, edges: list[Edge]) -> Colours:
        """Split colours by their neighbours' until none splits."""
        count = len(set(colours.values()))
        while count < len(colours):
            self.steps += len(colours) + len(edges)
            around: dict[int, list[tuple[int, int]]] = {node: [] for node in colours}
            for label, source, target in edges:
                around[source].append((label, colours[target]))
                around[target].append((~label, colours[source]))
            colours = _ranks({node: (colours[node], *sorted(around[node])) for node in colours})
            count, before = len(set(colours.values())), count
            if count == before:
                break
        return colours


def _disjoint_sets(nodes: Iterable[int]) -> Any:
    from scipy.cluster.hierarchy import DisjointSet

    return DisjointSet(nodes)


def _ranks(values: Mapping[Any, Any]) -> dict[Any, int]:
    rank = {value: position for position, value in enumerate(sorted(set(values.values())))}
    return {key: rank[value] for key, value in values.items()}


def _sparse(edges: list[Edge], colours: Colours, cells: dict[int, list[int]]) -> list[Edge]:
    """Where two colours are mostly linked, the absent links say the same in fewer edges."""
    blocks = defaultdict(set)
    for label, source, target in edges:
        blocks[label, colours[source], colours[target]].add((source, target))
    kept = []
    for (label, first, second), pairs in blocks.items():
        if 2 * len(pairs) > len(cells[first]) * (len(cells[second]) - (first == second)):
            pairs = set(product(cells[first], cells[second])) - pairs
        kept += [(label, source, target) for source, target in pairs if source != target]
    return kept


def _components(colours: Colours, edges: list[Edge]) -> list[tuple[Colours, list[Edge]]]:
    joined = _disjoint_sets(colours)
    for _, source, target in edges:
        joined.merge(source, target)
    parts: dict[int, tuple[Colours, list[Edge]]] = defaultdict(lambda: ({}, []))
    for node, colour in colours.items():
        parts[joined[node]][0][node] = colour
    for edge in edges:
        parts[joined[edge[1]]][1].append(edge)
    return list(parts.values())


def _certificate(order: list[int], colours: Colours, edges: list[Edge]) -> tuple[Any, ...]:
    place = {node: position for position, node in enumerate(order)}
    placed = sorted((label, place[source], place[target]) for label, source, target in edges)
    return tuple(colours[node] for node in order), tuple(placed)
