"""Look-alikes are told apart by their links: an integer program picks among tied assignments."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import product

import numpy as np

from cascade_rdf.scoring.assignment import Assignment
from cascade_rdf.scoring.elements import Node
from cascade_rdf.scoring.likeness import pair_links
from cascade_rdf.scoring.scenes import Scene

#: Past these sizes a tie is left to the scenes' canonical order, so that no clip stalls a run.
MOST_OPTIONS = 10_000
MOST_LINK_OPTIONS = 2_000
_MOST_LINK_TRIALS = 1_000_000
_MOST_BRANCHES = 50

Pair = tuple[Node, Node]
Partners = dict[Node | str, list[Node]]
Choices = dict[Pair, list[Assignment[Node]]]  # for two paired owners, the assignments within them


def settle(first: Scene, second: Scene, choices: Choices, least: float) -> dict[Node, Node] | None:
    """The optimal assignments that make the most elements right; None if there are too many."""
    partners: Partners = {node: [] for node in first.nodes}
    for one, other in choices:
        partners[one].append(other)
    trials = (len(partners[at]) * len(partners.get(to, [to])) for _, at, to in first.bundles)
    if sum(trials) > _MOST_LINK_TRIALS:
        return None
    column = {pair: position for position, pair in enumerate(choices)}
    gains = [float(one.is_segment or one.type == other.type) for one, other in choices]
    # Each row says: the sum of these variables is at most, or exactly, that one.
    rows: list[tuple[list[int], int, bool]] = []
    for owners, assignments in choices.items():
        for assignment in assignments:
            uses = defaultdict(list)
            for pair in assignment.options:
                for node in pair:
                    uses[node].append(column[pair])
            required = assignment.required
            rows += [(used, column[owners], node in required) for node, used in uses.items()]
    needs: dict[tuple[Hashable, int, Pair], list[int]] = defaultdict(list)
    for bundles, ends, gain in _link_options(first, second, partners, least):
        if len(gains) - len(column) >= MOST_LINK_OPTIONS:
            return None
        for bundle in bundles:
            for end, pair in enumerate(ends):
                needs[bundle, end, pair].append(len(gains))
        gains.append(gain)
    rows += [(used, column[pair], False) for (_, _, pair), used in needs.items()]
    chosen = _solve(gains, rows, len(column))
    return None if chosen is None else dict(pair for pair in choices if chosen[column[pair]] > 0.5)


def _link_options(
    first: Scene, second: Scene, partners: Partners, least: float
) -> Iterator[tuple[tuple[Hashable, Hashable], list[Pair], int]]:
    """Bundles of links that would agree if their ends were paired, and on how many links."""
    for bundle, links in first.bundles.items():
        kind, source, target = bundle
        for other_source, other_target in product(partners[source], partners.get(target, [target])):
            opposite = kind, other_source, other_target
            others = second.bundles.get(opposite)
            if others and (agreeing := pair_links(links, others, least)):
                ends = [(source, other_source)]
                if isinstance(target, Node) and isinstance(other_target, Node):
                    ends.append((target, other_target))
                yield (bundle, opposite), ends, len(agreeing)


def _solve(
    gains: list[float], rows: list[tuple[list[int], int, bool]], whole: int
) -> np.ndarray | None:
    """Maximise over variables from 0 to 1, of which the first is 1 and `whole` are integers."""
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import coo_array

    cells = [(1, row, used) for row, (summed, _, _) in enumerate(rows) for used in summed]
    cells += [(-1, row, bound) for row, (_, bound, _) in enumerate(rows)]
    values, *places = np.array(cells, dtype=np.int32).T
    matrix = coo_array((values, places), shape=(len(rows), len(gains)))
    positions = np.arange(len(gains))
    solution: np.ndarray | None = milp(
        np.negative(gains),
        constraints=LinearConstraint(matrix, [0 if exact else -1 for *_, exact in rows], 0),
        integrality=positions < whole,
        bounds=Bounds(positions == 0, 1),
        options={"node_limit": _MOST_BRANCHES, "mip_rel_gap": 0},
    ).x
    return solution
