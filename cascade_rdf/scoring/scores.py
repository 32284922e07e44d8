"""The scores of one prediction over a corpus."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np

from cascade_rdf.limits import Limits
from cascade_rdf.scoring import pages, tables
from cascade_rdf.scoring.chains import DIRECTIONS
from cascade_rdf.scoring.elements import KINDS
from cascade_rdf.scoring.figures import (
    CONFIDENCE,
    MEASURES,
    RESAMPLES,
    Figures,
    Pool,
    Share,
    figures,
    measures,
    share,
)
from cascade_rdf.scoring.results import Results
from cascade_rdf.scoring.tally import (
    CORRECT,
    DEPTHS,
    PREDICTED,
    RECALLED,
    ROWS,
    THRESHOLDS,
    TRUE,
    Criteria,
    Miss,
    exact_counts,
)
from cascade_rdf.scoring.verdicts import MISSES

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Baseline:
    """What predicting one ego action throughout every clip, and nothing else, would score."""

    ego_action: str | None
    overall: Figures
    action: Figures
    ego_frames: Share


class Scores:
    """Each figure is an attribute, named like its key in `to_dict()`; see docs/scoring.md."""

    def __init__(self, results: Results, criteria: Criteria, seed: int, limits: Limits) -> None:
        self.criteria, self.seed, self.limits = criteria, seed, limits
        order = sorted(range(len(results.clip_ids)), key=results.clip_ids.__getitem__)
        self.clip_ids = [results.clip_ids[position] for position in order]
        #: For each of `clip_ids`, the rows and columns that `tally` lays out.
        self.counts = np.array([results.counts[position] for position in order])

        pool, kinds = Pool(self.counts, seed), criteria.kinds
        exact = pool.summary("exact", kinds)
        self.overall, self.kinds = exact.overall, exact.kinds
        self.partial = pool.summary("partial", kinds)
        self.causal = pool.summary("causal", kinds)
        self.thresholds = {least: pool.summary(str(least), kinds) for least in THRESHOLDS}
        self.directions = {name: pool.figures("directions", name) for name in DIRECTIONS}
        self.frames = {
            "all": pool.share("frames", "ego", "agent"),
            "ego": pool.share("frames", "ego"),
            "agents": pool.share("frames", "agent"),
        }
        self.chains = {"all": pool.share("chains", *DEPTHS)}
        self.chains |= {depth: pool.share("chains", depth) for depth in DEPTHS}
        self.root_causes = pool.share("root_causes", "all")
        self.conformance = pool.share("conformance", "all")
        self.baseline = self._baseline(results.baselines)

        self.misses = sorted(results.misses, key=_miss_order)
        counted = Counter(miss.miss for miss in self.misses)
        self.miss_counts = {name: counted[name] for name in MISSES}
        self.confusion: dict[str, dict[str, dict[str, int]]] = {kind: {} for kind in kinds}
        for (kind, true, predicted), count in sorted(results.confusion.items()):
            self.confusion[kind].setdefault(true, {})[predicted] = count
        self.confusion = {kind: matrix for kind, matrix in self.confusion.items() if matrix}
        self.worst = results.worst

        self.missing = sorted(results.missing)
        self.without_truth = results.without_truth
        self.unreadable_predictions = results.unreadable_predictions
        self.unreadable_truth = results.unreadable_truth
        self.repeated = results.repeated
        self.unknown_keys = sorted(results.unknown_keys)

    def __repr__(self) -> str:
        return f"<Scores of {len(self.clip_ids)} clips: F1 {self.overall.f1:.3f}>"

    def _repr_html_(self) -> str:
        return pages.notebook(tables.of_scores(self))

    def clip_table(self) -> "pd.DataFrame":
        """A row for each true clip: its overall figures, and the F1 of each kind that it has."""
        import pandas as pd

        table = pd.DataFrame(self._clip_columns()).set_index("clip_id")
        return table.astype({f"{kind}_f1": float for kind in self.kinds})

    def miss_table(self) -> "pd.DataFrame":
        """A row for each miss."""
        import pandas as pd

        return pd.DataFrame(self.misses, columns=list(Miss._fields))

    def to_dict(self) -> dict[str, Any]:
        """All the figures, clips and misses, as plain data."""
        summary = {
            "clips": len(self.clip_ids),
            "settings": {"profile": self.criteria.profile, "iou": self.criteria.iou}
            | {"seed": self.seed, "resamples": RESAMPLES, "confidence": CONFIDENCE}
            | {"version": version("cascade-rdf")},
            **{name: getattr(self, name) for name in _REPORTED},
        }
        columns = self._clip_columns()
        clips = zip(*columns.values(), strict=True)
        return {
            **json.loads(json.dumps(summary, default=asdict)),
            "per_clip": [dict(zip(columns, clip, strict=True)) for clip in clips],
            "misses": [miss._asdict() for miss in self.misses],
        }

    def json(self) -> str:
        return json.dumps(self.to_dict()) + "\n"

    def table(self) -> str:
        """The figures and the first misses, for a terminal."""
        return tables.as_text(tables.of_scores(self))

    def html(self) -> str:
        """A report that needs no other file."""
        return pages.of_scores(self)

    def _clip_columns(self) -> dict[str, list[Any]]:
        by_kind, missing = exact_counts(self.counts), set(self.missing)
        overall = by_kind.sum(axis=1)
        f1 = measures(by_kind, np.nan)[2]
        f1 = np.where(np.isnan(f1), np.array(None), f1)
        return {
            "clip_id": self.clip_ids,
            **dict(zip(MEASURES, measures(overall, 1.0).tolist(), strict=True)),
            "truth": overall[:, TRUE].astype(int).tolist(),
            "predicted": overall[:, PREDICTED].astype(int).tolist(),
            "correct": overall[:, CORRECT].astype(int).tolist(),
            "missing": [clip_id in missing for clip_id in self.clip_ids],
            "conforms": (self.counts[:, ROWS["conformance", "all"], RECALLED] > 0).tolist(),
            **{f"{kind}_f1": f1[:, KINDS.index(kind)].tolist() for kind in self.criteria.kinds},
        }

    def _baseline(self, gains: Counter[tuple[str, str]]) -> Baseline:
        names = sorted({name for name, _ in gains})
        commonest = max(names, key=lambda name: gains[name, "frames"], default="")
        guesses = len(self.clip_ids) if commonest and "action" in self.kinds else 0
        right = gains[commonest, "actions"] if guesses else 0
        actions = self.kinds["action"].truth if guesses else 0
        overall, action = (
            figures(np.array([true, right, guesses, right]), np.empty((0, 4)))
            for true in (self.overall.truth, actions)
        )
        frames = share(gains[commonest, "frames"], self.frames["ego"].total)
        return Baseline(commonest or None, overall, action, frames)


_REPORTED = (
    *("overall", "kinds", "partial", "causal", "thresholds", "directions"),
    *("frames", "chains", "root_causes", "conformance", "baseline", "miss_counts", "confusion"),
    *("missing", "without_truth", "unreadable_predictions", "unreadable_truth", "repeated"),
    "unknown_keys",
)


def _miss_order(miss: Miss) -> tuple[str, int, str]:
    return miss.clip_id, KINDS.index(miss.kind), miss.miss
