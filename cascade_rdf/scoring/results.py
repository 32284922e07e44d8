"""The scoring of one shard of clips, and the gathering of shards."""

import zlib
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cascade_rdf.annotation.documents import Document, Problem
from cascade_rdf.annotation.model import Annotation, Record
from cascade_rdf.limits import Limits
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.scoring.figures import measures
from cascade_rdf.scoring.tally import Criteria, Miss, ScoredClip, exact_counts
from cascade_rdf.shards import Recipe, Shard, batches
from cascade_rdf.validation import findings_by_clip, rules

WORST_CLIPS = 5

#: A true document, and the clip's prediction with its content compressed.
Case = tuple[Document | Problem, Document | None]


class BadClip(NamedTuple):
    rank: tuple[float, int, str]  # lowest F1 first, then most misses
    truth: Document
    prediction: Document


@dataclass
class Results:
    """What scoring some clips gave. `counts` runs parallel to `clip_ids`."""

    clip_ids: list[str] = field(default_factory=list)
    counts: list[np.ndarray] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)
    confusion: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    baselines: Counter[tuple[str, str]] = field(default_factory=Counter)
    worst: list[BadClip] = field(default_factory=list)
    unreadable_predictions: list[Problem] = field(default_factory=list)
    unreadable_truth: list[Problem] = field(default_factory=list)
    repeated: list[Problem] = field(default_factory=list)
    without_truth: list[str] = field(default_factory=list)
    unknown_keys: Counter[str] = field(default_factory=Counter)

    def absorb(self, other: "Results") -> None:
        for name, values in vars(other).items():
            gathered = getattr(self, name)
            (gathered.update if isinstance(gathered, Counter) else gathered.extend)(values)
        self.worst = sorted(self.worst, key=lambda clip: clip.rank)[:WORST_CLIPS]


def packed(document: Document) -> Document:
    """Predictions wait in memory for their truth, at about a fifth of their size."""
    return replace(document, content=zlib.compress(document.content, 1))


def score_shard(cases: list[Case], criteria: Criteria, limits: Limits) -> Results:
    # Only violations decide conformance.
    warnings = tuple(rule.name for rule in rules(criteria.profile) if rule.severity != "violation")
    results, recipe = Results(), Recipe(profile=criteria.profile, ignore=warnings, limits=limits)
    truth = Shard.read((true for true, _ in cases), recipe)
    results.unreadable_truth = truth.problems
    waiting = {clip.document.clip_id: clip for clip in truth.clips}
    predictions = (
        replace(document, content=zlib.decompress(document.content))
        for _, document in cases
        if document and document.clip_id in waiting
    )
    for batch in batches(predictions):
        shard = Shard.read(batch, recipe)
        results.unreadable_predictions += shard.problems
        for clip, findings in zip(shard.clips, findings_by_clip(shard, recipe), strict=True):
            conforms = all(finding.severity != "violation" for finding in findings)
            true = waiting.pop(clip.document.clip_id)
            results.absorb(_score_clip(true, clip, conforms, criteria))
    for true in waiting.values():
        results.absorb(_score_clip(true, None, False, criteria))
    return results


def _score_clip(truth: Clip, predicted: Clip | None, conforms: bool, criteria: Criteria) -> Results:
    clip_id = truth.document.clip_id
    prediction = predicted.annotation if predicted else Annotation(Record("Clip"))
    scored = ScoredClip(truth.annotation, prediction, criteria)
    counts = scored.counts(conforms)
    results = Results(
        [clip_id],
        [counts],
        missing=[] if predicted else [clip_id],
        misses=scored.misses(clip_id),
        confusion=scored.confusion(),
        baselines=scored.baselines(),
        unknown_keys=Counter(prediction.unknown_keys),
    )
    if predicted and results.misses:
        f1 = float(measures(exact_counts(counts).sum(0), 1.0)[2])
        rank = f1, -len(results.misses), clip_id
        results.worst = [BadClip(rank, truth.document, predicted.document)]
    return results
