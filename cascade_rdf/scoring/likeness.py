"""How strongly two entities, or two timed elements, ask to be paired."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from cascade_rdf.scoring.assignment import SCALE, Assignment
from cascade_rdf.scoring.elements import Link, Node, Type, Window, iou, similarity, span

#: Entities of unrelated types are one thing misnamed only if they agree this well.
SAME_TIME_IOU = 0.5
SAME_PLACE_DISTANCE = 0.25
#: One more pair outweighs any gain in IoU.
_PAIR = 10_000 * SCALE

Tracks = dict[Type, list[Window]]
Timed = TypeVar("Timed", Node, Link)


def assign_entities(these: Sequence[Node], those: Sequence[Node]) -> Assignment[Node]:
    """Pair entities of one category by type, time, keypoints and tracks."""
    if len(these) == len(those) == 1 and these[0].type == those[0].type:
        return Assignment(these, those, [[int(_may_pair(these[0], those[0], None))]])
    distances = _distances(these, those)
    tracks = {entity: _tracks(entity) for entity in (*these, *those)}

    def weight(one: Node, other: Node, distance: float | None) -> int:
        if not _may_pair(one, other, distance):
            return 0
        likeness = similarity(one.type, other.type) + iou(one.window, other.window)
        likeness += 0 if distance is None else 2 / (1 + 10 * distance)
        likeness += _agreement(tracks[one], tracks[other])
        return 1 + round(SCALE * likeness) + (one.detail == other.detail)

    weights = [
        [weight(one, other, distances.get((one, other))) for other in those] for one in these
    ]
    return Assignment(these, those, weights)


def assign_timed(these: Sequence[Timed], those: Sequence[Timed], least: float) -> Assignment[Timed]:
    """Pair as many as can be of the same type and an IoU of at least `least`; then by IoU."""
    weights = [
        [
            _PAIR + round(SCALE * overlap) + (one.detail == other.detail)
            if (overlap := iou(one.window, other.window)) >= least and one.type == other.type
            else 0
            for other in those
        ]
        for one in these
    ]
    return Assignment(these, those, weights)


def pair_links(these: list[Link], those: list[Link], least: float) -> list[tuple[Link, Link]]:
    """Pair links of one kind whose ends are paired."""
    if these[0].is_timed:
        return assign_timed(these, those, least).pairs
    return list(zip(these, those, strict=False))


def assign_mistyped(
    these: Sequence[Timed], those: Sequence[Timed], least: float
) -> Assignment[Timed]:
    """Pair those with an IoU of at least `least`, by the nearness of their types and by IoU."""
    weights = [
        [
            1 + round(SCALE * (similarity(one.type, other.type) + overlap))
            if (overlap := iou(one.window, other.window)) >= least
            else 0
            for other in those
        ]
        for one in these
    ]
    return Assignment(these, those, weights)


def _may_pair(one: Node, other: Node, distance: float | None) -> bool:
    if one.kind == "signal_head":  # its light has been paired already
        return True
    overlap = iou(one.window, other.window) if span(one.window) and span(other.window) else 1
    if similarity(one.type, other.type):
        return overlap > 0
    return overlap >= SAME_TIME_IOU and (distance or 0) <= SAME_PLACE_DISTANCE


def _distances(these: Sequence[Node], those: Sequence[Node]) -> dict[tuple[Node, Node], float]:
    """How far apart in the image two entities are, where both have keypoints."""
    these, those = ([node for node in side if node.keypoints] for side in (these, those))
    if not (these and those):
        return {}
    mean = (_from_paths(these, those) + _from_paths(those, these).T) / 2
    rows = zip(these, mean.tolist(), strict=True)
    return {(one, other): row[at] for one, row in rows for at, other in enumerate(those)}


def _from_paths(these: Sequence[Node], those: Sequence[Node]) -> np.ndarray:
    """The mean distance from each one's keypoints to where each other is at those moments."""
    at, x, y = np.array([point for node in these for point in node.keypoints]).T
    counts = np.array([len(node.keypoints) for node in these])
    paths = (np.array(node.keypoints).T for node in those)
    gaps = [np.hypot(x - np.interp(at, t, xs), y - np.interp(at, t, ys)) for t, xs, ys in paths]
    means: np.ndarray = np.add.reduceat(gaps, counts.cumsum() - counts, axis=1) / counts
    return means.T


def _tracks(entity: Node) -> Tracks:
    tracks = defaultdict(list)
    for child in entity.children:
        for segment in [child] if child.is_segment else child.children:
            tracks[segment.type].append(segment.window)
    return dict(tracks)


def _agreement(these: Tracks, those: Tracks) -> float:
    """The mean, over the segments of both, of the best IoU with one of the same type opposite."""
    total = 0.0
    for type_, windows in these.items():
        if type_ in those:
            overlaps = [[iou(window, other) for other in those[type_]] for window in windows]
            total += sum(map(max, overlaps)) + sum(map(max, zip(*overlaps, strict=True)))
    return total and total / (sum(map(len, these.values())) + sum(map(len, those.values())))
