"""What the benchmarks work on, besides the corpora. Each is written once for a run."""

import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Bench
from cascade_rdf import generate

Json = dict[str, Any]

PEDESTRIAN_STOPS = """SELECT (COUNT(*) AS ?n) {
  ?stop a cascade:Stop ; cascade:causedByEntity ?who . ?who a cascade:Pedestrian }"""
#: The paper's figures for its selection: the width of an embedding, and the clips labelled.
WIDTH, EVENTFUL, NOMINAL = 768, 1000, 2000


def first_file(corpus: Path) -> Path:
    return next(corpus.rglob("*.json"))


def written(path: Path, documents: Iterable[Json]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(document) + "\n" for document in documents)
    return path


def predictions(bench: Bench, clips: int) -> Path:
    path = bench.folder / f"predictions-{clips}.jsonl"
    if not path.exists():
        written(path, _noisy(generate(clips, seed=bench.seed, stage=bench.stage)))
    return path


def _noisy(documents: Iterable[Json]) -> Iterator[Json]:
    """Wrong types, times and causes, and overlooked agents: exact copies would be too easy."""
    chance = random.Random(0)
    for document in documents:
        annotation = document["annotation"]
        annotation["agents"] = [agent for agent in annotation["agents"] if chance.random() < 0.85]
        for actor in [annotation["ego_vehicle"], *annotation["agents"]]:
            for action in actor["actions"]:
                minutes, seconds = action["end_timestamp"].split(":")
                end_s = 60 * int(minutes) + float(seconds) + chance.gauss(0, 1)
                action["end_timestamp"] = f"{max(end_s, 0):.1f}"
                if chance.random() < 0.2:
                    action["type" if "type" in action else "action_type"] = "oxd:Decelerate"
                if chance.random() < 0.2:
                    action["because_of"] = ["Unknown"]
        yield document


def embeddings(bench: Bench, unlabelled: int) -> tuple[Path, Path]:
    """A Parquet file, with the same as .npz beside it, and a file of labels."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    folder = bench.folder / f"embeddings-{unlabelled}"
    vectors_file, labels_file = folder / "clips.parquet", folder / "labels.csv"
    if not folder.exists():
        chance, rows = np.random.default_rng(bench.seed), EVENTFUL + NOMINAL + unlabelled
        vectors = chance.standard_normal((rows, WIDTH), dtype=np.float32)
        eventful = chance.random(rows) < 0.05
        eventful[: EVENTFUL + NOMINAL] = [True] * EVENTFUL + [False] * NOMINAL
        vectors[eventful] += chance.normal(scale=0.1, size=WIDTH).astype(np.float32)
        ids = [f"clip-{row:06}" for row in range(rows)]
        lines = [f"{ids[row]},{int(eventful[row])}\n" for row in range(EVENTFUL + NOMINAL)]
        order = chance.permutation(rows)  # or a reader could stop early, at the last label
        ids, vectors = [ids[row] for row in order], vectors[order]
        folder.mkdir()
        np.savez(vectors_file.with_suffix(".npz"), clip_ids=ids, embeddings=vectors)
        column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), WIDTH)
        pq.write_table(pa.table({"clip_id": ids, "embedding": column}), vectors_file)
        labels_file.write_text("".join(["clip_id,label\n", *lines]))
    return vectors_file, labels_file
