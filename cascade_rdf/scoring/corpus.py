"""Pairs the clips of two corpora by id, and scores them a shard at a time."""

from collections.abc import Iterable
from concurrent.futures import Executor
from functools import partial

from cascade_rdf.annotation.documents import Document, Problem, first_for_each_clip
from cascade_rdf.annotation.sources import Source, read_documents
from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.limits import DEFAULT_LIMITS, Limits
from cascade_rdf.scoring.elements import KINDS, SPATIAL_KINDS
from cascade_rdf.scoring.results import Case, Results, packed, score_shard
from cascade_rdf.scoring.scores import Scores
from cascade_rdf.scoring.tally import Criteria
from cascade_rdf.shards import Progress, Recipe, batches, map_shards, no_progress
from cascade_rdf.validation import check_recipe


def score(
    truth: Source,
    prediction: Source,
    *,
    profile: str = "stage1",
    kinds: str | Iterable[str] | None = None,
    iou: float = 0.5,
    seed: int = 0,
    limits: Limits = DEFAULT_LIMITS,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> Scores:
    """Score every clip of the truth. A missing or unreadable prediction counts as empty.

    Each side is anything that `Store.load` takes. The result depends on neither `jobs` nor order.
    """
    check_recipe(Recipe(profile=profile))
    if not 0 < iou <= 1:
        raise UsageError(f"the IoU threshold must be above 0 and at most 1, not {iou}")
    if seed < 0:
        raise UsageError(f"the seed must be 0 or more, not {seed}")
    criteria = Criteria(profile, _chosen_kinds(kinds, profile), iou)
    results = Results()
    predictions = {}
    for item in first_for_each_clip(read_documents([prediction], limits), results.repeated):
        if isinstance(item, Problem):
            results.unreadable_predictions.append(item)
        else:
            predictions[item.clip_id] = packed(item)

    def cases(batch: list[Document | Problem]) -> list[Case]:
        return [
            (item, predictions.pop(item.clip_id, None) if isinstance(item, Document) else None)
            for item in batch
        ]

    truths = first_for_each_clip(read_documents([truth], limits), results.repeated)
    shards = map(cases, batches(truths))
    work = partial(score_shard, criteria=criteria, limits=limits)
    for part in map_shards(work, shards, jobs, executor):
        results.absorb(part)
        progress(len(part.clip_ids))
    if not results.clip_ids:
        causes = "".join(f": {problem}" for problem in results.unreadable_truth[:1])
        raise DataError(f"the truth holds no readable clip{causes}")
    results.without_truth = sorted(predictions)
    return Scores(results, criteria, seed, limits)


def _chosen_kinds(kinds: str | Iterable[str] | None, profile: str) -> tuple[str, ...]:
    offered = [kind for kind in KINDS if profile != "stage1" or kind not in SPATIAL_KINDS]
    if kinds is None:
        return tuple(offered)
    asked = (kinds if isinstance(kinds, str) else ",".join(kinds)).replace(",", " ").split()
    for kind in asked or [""]:
        if kind not in KINDS:
            raise UsageError(f"{kind!r} is not a kind of element; they are {', '.join(KINDS)}")
        if kind not in offered:
            raise UsageError(f"the stage1 profile leaves {kind} unscored; add --profile full")
    return tuple(kind for kind in offered if kind in asked)
