"""Counts as precision, recall and F1, with bootstrap intervals over clips."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from cascade_rdf.scoring.tally import CORRECT, PREDICTED, RECALLED, ROWS, TRUE

RESAMPLES = 1000
CONFIDENCE = 0.95
_RESAMPLES_AT_ONCE = 100
MEASURES = ("precision", "recall", "f1")

Interval = tuple[float, float]


@dataclass(frozen=True)
class Figures:
    """Measures are None for a kind that neither side has. Partial credit gives fractions."""

    precision: float | None
    recall: float | None
    f1: float | None
    truth: float
    predicted: float
    recalled: float  # true elements that are right
    correct: float  # predicted elements that are right: the same, except in subsets of elements
    intervals: dict[str, Interval | None]


@dataclass(frozen=True)
class Summary:
    overall: Figures
    kinds: dict[str, Figures]


@dataclass(frozen=True)
class Share:
    """So many right out of so many; None out of none."""

    share: float | None
    right: float
    total: float
    interval: Interval | None


class Pool:
    """The clips' counts summed, as they are and as resampled."""

    def __init__(self, counts: np.ndarray, seed: int) -> None:
        self._sums = counts.sum(axis=0)
        self._resampled = resampled(counts, seed)

    def summary(self, view: str, kinds: Iterable[str]) -> Summary:
        by_kind = {kind: self.figures(view, kind) for kind in kinds}
        return Summary(self.figures(view, *by_kind, if_empty=1.0), by_kind)

    def figures(self, group: str, *names: str, if_empty: float = np.nan) -> Figures:
        rows = [ROWS[group, name] for name in names]
        return figures(self._sums[rows].sum(0), self._resampled[:, rows].sum(1), if_empty)

    def share(self, group: str, *names: str) -> Share:
        rows = [ROWS[group, name] for name in names]
        sums, samples = self._sums[rows].sum(0), self._resampled[:, rows].sum(1)
        samples = samples[samples[:, TRUE] > 0]
        return share(sums[RECALLED], sums[TRUE], samples[:, RECALLED] / samples[:, TRUE])


def share(right: float, total: float, samples: Iterable[float] = ()) -> Share:
    ratio = float(right / total) if total else None
    return Share(ratio, _count(right), _count(total), interval(np.array(samples)))


def figures(sums: np.ndarray, samples: np.ndarray, if_empty: float = np.nan) -> Figures:
    precision, recall, f1 = (
        None if np.isnan(one) else float(one) for one in measures(sums, if_empty)
    )
    intervals = dict(zip(MEASURES, map(interval, measures(samples, np.nan)), strict=True))
    true, predicted, recalled, correct = map(_count, sums[[TRUE, PREDICTED, RECALLED, CORRECT]])
    return Figures(precision, recall, f1, true, predicted, recalled, correct, intervals)


def measures(counts: np.ndarray, if_empty: float) -> np.ndarray:
    """Precision, recall and F1 along the first axis, from counts along the last."""
    true, recalled, predicted, correct = np.moveaxis(counts, -1, 0)
    precision, recall = correct / np.maximum(predicted, 1), recalled / np.maximum(true, 1)
    f1 = 2 * precision * recall / np.where(precision + recall, precision + recall, 1)
    return np.where(true + predicted, [precision, recall, f1], if_empty)


def interval(samples: np.ndarray) -> Interval | None:
    """The percentile interval of the samples in which the measure is defined."""
    samples = samples[~np.isnan(samples)]
    if not samples.size:
        return None
    low, high = np.quantile(samples, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def resampled(counts: np.ndarray, seed: int) -> np.ndarray:
    """Sums over clips drawn with replacement. One seed draws the same clips for any counts."""
    random, clips = np.random.default_rng(seed), len(counts)
    return weighted_sums(
        counts, lambda: np.bincount(random.integers(clips, size=clips), minlength=clips)
    )


def weighted_sums(counts: np.ndarray, weights: Callable[[], np.ndarray]) -> np.ndarray:
    """A sum over clips for each of many draws of their weights."""
    blocks = (
        np.array([weights() for _ in range(_RESAMPLES_AT_ONCE)], dtype=float)
        for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE)
    )
    return np.concatenate([np.tensordot(block, counts, 1) for block in blocks])


def _count(value: float) -> float:
    return int(value) if value == int(value) else float(value)
