"""The paper's candidate pool: the best-scoring unlabelled clips, with the labelled positives."""

import csv
import io
import math
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.querying.display import for_spreadsheets
from cascade_rdf.selection.classifier import Quality, train
from cascade_rdf.selection.embeddings import Embeddings
from cascade_rdf.selection.labels import read_labels

TOP_PERCENT = 5.0


class Candidate(NamedTuple):
    rank: int
    clip_id: str
    #: From 0 (nominal) to 1 (eventful); None for a labelled clip that has no embedding.
    score: float | None
    source: Literal["labelled", "predicted"]


@dataclass(frozen=True)
class Selection:
    """The candidates, best first: `pandas.DataFrame(selection.candidates)` is their table."""

    candidates: list[Candidate]
    quality: Quality
    #: How many eventful and nominal clips trained the classifier, and how many others it scored.
    eventful: int
    nominal: int
    unlabelled: int
    #: Labelled clips that have no embedding, and so took no part in training.
    missing: list[str]

    def csv(self) -> bytes:
        """The candidates as CSV that is safe to open in a spreadsheet."""
        table = io.StringIO()
        rows = csv.writer(table)
        rows.writerow(Candidate._fields)
        for rank, clip, score, source in self.candidates:
            rows.writerow((rank, clip, "" if score is None else f"{score:.6f}", source))
        return for_spreadsheets(table.getvalue().encode())


def select_candidates(
    embeddings: str | PathLike[str],
    labels: str | PathLike[str] | Mapping[str, bool],
    count: int,
    *,
    ids: str | PathLike[str] | None = None,
    top_percent: float = TOP_PERCENT,
    exclude: Collection[str] = (),
) -> Selection:
    """Up to `count` unlabelled clips from the best `top_percent`, and those labelled eventful.

    `labels` is a CSV file, or says for each clip id whether it is eventful. `ids` names the rows
    of a .npy file. Clips in `exclude` still train the classifier, but are never candidates.
    """
    if not (find_spec("sklearn") and find_spec("pyarrow")):
        raise UsageError("select needs scikit-learn and pyarrow: install 'cascade-rdf[select]'")
    if count < 0 or not 0 < top_percent <= 100:
        raise UsageError("the count cannot be negative, and the top share is in (0, 100] percent")
    eventful = labels if isinstance(labels, Mapping) else read_labels(Path(labels))
    if not set(eventful.values()) <= {True, False}:
        raise UsageError("each label is True for an eventful clip or False for a nominal one")
    vectors = Embeddings(Path(embeddings), None if ids is None else Path(ids))
    clips = vectors.clip_ids
    labelled = [row for row, clip in enumerate(clips) if clip in eventful]
    if not labelled:
        raise DataError(
            f"no labelled clip has an embedding: the labels' ids start {list(eventful)[:2]}, "
            f"the embeddings' {clips[:2]}"
        )
    answers = np.array([eventful[clips[row]] for row in labelled], dtype=bool)
    with ThreadPoolExecutor(1) as reader:  # reading the file takes about as long as this import
        known = reader.submit(vectors.rows, labelled)
        import_module("sklearn.linear_model")
    # The products are small: NumPy's and SciPy's thread pools would only fight over the cores.
    with import_module("threadpoolctl").threadpool_limits(1):
        weights, offset, quality = train(known.result(), answers)
        log_odds = vectors.project(weights) + offset

    ranking = np.argsort(-log_odds, kind="stable").tolist()
    unlabelled = [clips[row] for row in ranking if clips[row] not in eventful]
    top = unlabelled[: math.ceil(len(unlabelled) * top_percent / 100)]
    excluded = set(exclude)
    predicted = [clip for clip in top if clip not in excluded][:count]
    chosen = {clip for clip in eventful if eventful[clip]}.union(predicted) - excluded
    missing = sorted(set(eventful).difference(clips))

    scores = np.exp(-np.logaddexp(0, -log_odds))
    pool: list[tuple[str, float | None]]
    pool = [(clips[row], float(scores[row])) for row in ranking if clips[row] in chosen]
    pool += [(clip, None) for clip in missing if clip in chosen]
    candidates = [
        Candidate(rank, clip, score, "labelled" if clip in eventful else "predicted")
        for rank, (clip, score) in enumerate(pool, 1)
    ]
    positives = int(answers.sum())
    return Selection(
        candidates, quality, positives, len(labelled) - positives, len(unlabelled), missing
    )
