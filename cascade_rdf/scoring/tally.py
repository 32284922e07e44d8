"""One clip's counts. Every figure is a ratio of their sums over clips."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cascade_rdf.annotation.model import Annotation
from cascade_rdf.scoring.chains import DIRECTIONS, direction, on_chains, root_causes, whole_chains
from cascade_rdf.scoring.elements import CAUSAL_KINDS, KINDS, TICKS, Element, Link, Node, iou
from cascade_rdf.scoring.frames import Frames
from cascade_rdf.scoring.scenes import Scene
from cascade_rdf.scoring.verdicts import RIGHT, Judge, Verdict
from cascade_rdf.scoring.wording import describe, type_words

THRESHOLDS = (0.3, 0.5, 0.7)
DEPTHS = ("1", "2", "3", "4", "5", "6+")
NO_PARTNER = "(none)"

#: The position of each row of counts, by group and name.
ROWS = {
    key: position
    for position, key in enumerate(
        [
            *((view, kind) for view in ("exact", "partial", "causal") for kind in KINDS),
            *((str(threshold), kind) for threshold in THRESHOLDS for kind in KINDS),
            *(("directions", name) for name in DIRECTIONS),
            *(("chains", depth) for depth in DEPTHS),
            ("frames", "ego"),
            ("frames", "agent"),
            ("root_causes", "all"),
            ("conformance", "all"),
        ]
    )
}
#: The columns: elements in the truth and how many are right; the same for the prediction.
TRUE, RECALLED, PREDICTED, CORRECT = range(4)


@dataclass(frozen=True)
class Criteria:
    """What is scored, and how strictly."""

    profile: str
    kinds: tuple[str, ...]
    iou: float


class Miss(NamedTuple):
    """An element that is not right. Pointers lead to its record in each side's JSON."""

    clip_id: str
    kind: str
    miss: str
    truth: str | None
    prediction: str | None
    truth_pointer: str | None
    prediction_pointer: str | None


class ScoredClip:
    """A prediction judged against its truth."""

    def __init__(self, truth: Annotation, prediction: Annotation, criteria: Criteria) -> None:
        self.criteria = criteria
        self.truth, self.prediction = (
            Scene(side, "causal" if criteria.profile == "stage1" else "spatial")
            for side in (truth, prediction)
        )
        self._judge = Judge(self.truth, self.prediction)
        self._all = self._judge.verdicts(criteria.iou)
        self.verdicts = [verdict for verdict in self._all if verdict.kind in criteria.kinds]

    def misses(self, clip_id: str) -> list[Miss]:
        return [
            Miss(
                clip_id,
                kind,
                outcome,
                describe(true) if true else None,
                describe(predicted) if predicted else None,
                true.record.pointer if true else None,
                predicted.record.pointer if predicted else None,
            )
            for kind, outcome, true, predicted, _ in self.verdicts
            if outcome != RIGHT
        ]

    def confusion(self) -> Counter[tuple[str, str, str]]:
        """Entities and segments by kind, true type and predicted type."""
        return Counter(
            (kind, _type_name(true), _type_name(predicted))
            for kind, _, true, predicted, _ in self.verdicts
            if isinstance(true or predicted, Node)
        )

    def counts(self, conforms: bool) -> np.ndarray:
        rows = [[0.0] * 4 for _ in ROWS]

        def add(group: str, name: str, right: float, count: int = 1, side: int = TRUE) -> None:
            row = rows[ROWS[group, name]]
            row[side] += count
            row[side + 1] += right * count

        causal = on_chains(self.truth) | on_chains(self.prediction)
        for kind, outcome, true, predicted, credit in self.verdicts:
            for side, element in ((TRUE, true), (PREDICTED, predicted)):
                if element:
                    add("exact", kind, outcome == RIGHT, side=side)
                    add("partial", kind, credit, side=side)
                    if element in causal:
                        add("causal", kind, outcome == RIGHT, side=side)
                    if isinstance(element, Link) and kind in CAUSAL_KINDS:
                        add("directions", direction(element), outcome == RIGHT, side=side)
        for threshold in THRESHOLDS:
            hits = Counter(self._judge.right_kinds(threshold))
            for kind in self.criteria.kinds:
                row = rows[ROWS[str(threshold), kind]] = rows[ROWS["exact", kind]].copy()
                row[RECALLED] = row[CORRECT] = hits[kind]
        partner = {v.truth: v.prediction for v in self._all if v.truth and _holds(v)}
        frames = Frames(self.truth.annotation)
        for actor in self.truth.clip.children:
            opposite = partner.get(actor)
            segments = opposite.children if isinstance(opposite, Node) else []
            for (_, agrees), count in frames.shown(actor.children, segments).items():
                add("frames", actor.kind, agrees, count)
        for (depth, whole), count in whole_chains(self.truth, partner).items():
            add("chains", DEPTHS[min(depth, len(DEPTHS)) - 1], whole, count)
        for same in root_causes(self.truth, self.prediction, partner):
            add("root_causes", "all", same)
        add("conformance", "all", conforms)
        return np.array(rows)

    def baselines(self) -> Counter[tuple[str, str]]:
        """For each type of ego action, the `frames` and `actions` that guessing it gets right."""
        actions = [
            segment
            for segment in self.truth.nodes
            if segment.kind == "action" and segment.entity.kind == "ego"
        ]
        duration_s = self.truth.annotation.duration_s
        last = max((action.window[1] or 0 for action in actions), default=0)
        throughout = 0, round(duration_s * TICKS) if duration_s else last
        counts = Counter(
            {
                (type_words(action.type), "actions"): 1
                for action in actions
                if iou(action.window, throughout) >= self.criteria.iou
            }
        )
        for (types, _), frames in Frames(self.truth.annotation).shown(actions, []).items():
            if len(types) == 1:
                counts[type_words(*types), "frames"] += frames
        return counts


def exact_counts(counts: np.ndarray) -> np.ndarray:
    """The rows of exact counts, one for each of KINDS."""
    return counts[..., : len(KINDS), :]


def _holds(verdict: Verdict) -> bool:
    """Whether two elements are paired: they are right, or entities of different types."""
    true = verdict.truth
    is_entity = isinstance(true, Node) and not true.is_segment
    return verdict.outcome == RIGHT or (is_entity and verdict.prediction is not None)


def _type_name(element: Element | None) -> str:
    return type_words(element.type) if element else NO_PARTNER
