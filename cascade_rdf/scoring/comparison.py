"""Two predictions of the same truth, compared clip by clip."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from cascade_rdf.drawing.markup import printable
from cascade_rdf.errors import UsageError
from cascade_rdf.scoring import pages, tables
from cascade_rdf.scoring.elements import KINDS
from cascade_rdf.scoring.figures import Interval, interval, measures, resampled, weighted_sums
from cascade_rdf.scoring.scores import Scores
from cascade_rdf.scoring.tally import TRUE, exact_counts

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Contrast:
    """The F1 of each prediction, and the second's less the first's."""

    first: float
    second: float
    difference: float
    interval: Interval | None  # by paired bootstrap
    p_value: float  # two-sided, by paired permutation
    clips_better: int  # clips on which the second has the higher F1
    clips_worse: int
    clips_equal: int


@dataclass(frozen=True, repr=False)
class Comparison:
    first: Scores
    second: Scores
    names: tuple[str, str]
    overall: Contrast
    kinds: dict[str, Contrast]  # those that the truth or either prediction has

    def __repr__(self) -> str:
        return f"<Comparison: F1 {self.overall.difference:+.3f}, p = {self.overall.p_value:.3f}>"

    def _repr_html_(self) -> str:
        return pages.notebook([tables.of_comparison(self)])

    def to_dict(self) -> dict[str, Any]:
        kinds = {kind: asdict(contrast) for kind, contrast in self.kinds.items()}
        return {
            "comparison": {"overall": asdict(self.overall), "kinds": kinds},
            "predictions": [{"name": name, **scores.to_dict()} for name, scores in self.named()],
        }

    def json(self) -> str:
        return json.dumps(self.to_dict()) + "\n"

    def table(self) -> str:
        each = (f"== {printable(name)} ==\n\n{scores.table()}\n" for name, scores in self.named())
        return "".join(each) + tables.as_text([tables.of_comparison(self)])

    def html(self) -> str:
        return pages.of_comparison(self)

    def named(self) -> list[tuple[str, Scores]]:
        return list(zip(self.names, (self.first, self.second), strict=True))


def compare(
    first: Scores, second: Scores, names: tuple[str, str] = ("first", "second")
) -> Comparison:
    """Whether the second of two predictions is better, when both were scored on one truth."""
    by_kind = [exact_counts(scores.counts) for scores in (first, second)]
    if first.clip_ids != second.clip_ids or first.criteria != second.criteria:
        raise UsageError("only scores of the same clips, profile, kinds and IoU can be compared")
    if not np.array_equal(by_kind[0][..., TRUE], by_kind[1][..., TRUE]):
        raise UsageError("these scores were made against different truths")
    both = np.stack(by_kind, axis=1)  # clips, predictions, kinds, columns
    kinds = {
        kind: _contrast(counts, first.seed)
        for position, kind in enumerate(KINDS)
        if (counts := both[:, :, position]).any()
    }
    return Comparison(first, second, names, _contrast(both.sum(axis=2), first.seed), kinds)


def _contrast(counts: np.ndarray, seed: int) -> Contrast:
    def gain(sums: np.ndarray) -> np.ndarray:
        f1 = measures(sums, 1.0)[2]
        difference: np.ndarray = f1[..., 1] - f1[..., 0]
        return difference

    sums, random = counts.sum(axis=0), np.random.default_rng(seed)
    # Were the two equally good, trading their results on any clips would change nothing.
    traded = weighted_sums(counts[:, ::-1] - counts, lambda: random.integers(2, size=len(counts)))
    as_large = abs(gain(sums + traded)) >= abs(gain(sums)) - _ROUNDING
    first, second = measures(sums, 1.0)[2].tolist()
    by_clip = gain(counts)
    better, worse = int((by_clip > _ROUNDING).sum()), int((by_clip < -_ROUNDING).sum())
    return Contrast(
        first,
        second,
        second - first,
        interval(gain(resampled(counts, seed))),
        (1 + int(as_large.sum())) / (1 + len(as_large)),
        better,
        worse,
        len(counts) - better - worse,
    )
