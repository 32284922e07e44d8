"""Synthetic embeddings in which eventful clips lie further along one hidden direction."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Pool:
    ids: list[str]
    vectors: np.ndarray
    eventful: dict[str, bool]
    labels: dict[str, bool]


def pool(signal, clips=5000, width=24, positives=100, negatives=200):
    random = np.random.default_rng(0)
    truth = random.random(clips) < 0.08
    direction = random.normal(size=width)
    vectors = random.normal(size=(clips, width))
    vectors += signal * np.outer(truth, direction / np.linalg.norm(direction))
    ids = [f"clip-{row:05}" for row in range(clips)]
    labelled = sorted(
        [
            *random.choice(np.flatnonzero(truth), positives, replace=False),
            *random.choice(np.flatnonzero(~truth), negatives, replace=False),
        ]
    )
    eventful = dict(zip(ids, truth.tolist(), strict=True))
    labels = {ids[row]: eventful[ids[row]] for row in labelled}
    return Pool(ids, vectors.astype(np.float32), eventful, labels)
