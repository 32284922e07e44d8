"""`select` on the paper's scale, beside the same method written with pandas and scikit-learn."""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import RELEASE_CLIPS, Bench, Row, faster, memory, time_process

#: The paper's figures: the clips searched, the labels, and the clips chosen.
POOL, WIDTH, EVENTFUL, NOMINAL, COUNT = 300_000, 768, 1000, 2000, 1800
#: Rounding may swap clips whose scores all but tie at the cut.
AGREEMENT = 0.995


def measure(bench: Bench) -> Iterator[Row]:
    rows = max(POOL * bench.clips // RELEASE_CLIPS, 50_000)
    folder = bench.folder / "selection"
    _write_inputs(folder, rows, bench.seed)
    labels = folder / "labels.csv"
    for name in ("clips.parquet", "clips.npz"):
        path = folder / name
        ours = bench.command("select", "--embeddings", path, "--labels", labels, "--count", COUNT)
        peer = time_process([sys.executable, "-m", "benchmarks.selection", path, labels])
        table = csv.DictReader(ours.result.decode().splitlines())
        chosen = {row["clip_id"] for row in table if row["source"] == "predicted"}
        if len(chosen.intersection(peer.result.decode().split())) < AGREEMENT * COUNT:
            raise RuntimeError("select and the reference chose different clips")
        work = f"select, {rows:,} x {WIDTH} embeddings in {path.suffix}"
        yield memory(work, ours, 2000)
        yield faster(
            work, ours, f"pandas + scikit-learn in {peer.peak_mb:,.0f} MB", peer.seconds, 2
        )
        path.unlink()


def _write_inputs(folder: Path, rows: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    vectors = random.standard_normal((rows, WIDTH), dtype=np.float32)
    eventful = random.random(rows) < 0.05
    vectors[eventful] += random.normal(scale=0.1, size=WIDTH).astype(np.float32)
    ids = [f"clip-{row:06}" for row in range(rows)]
    folder.mkdir()
    np.savez(folder / "clips.npz", clip_ids=ids, embeddings=vectors)
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), WIDTH)
    pq.write_table(pa.table({"clip_id": ids, "embedding": column}), folder / "clips.parquet")
    labelled = [
        *random.choice(np.flatnonzero(eventful), EVENTFUL, replace=False),
        *random.choice(np.flatnonzero(~eventful), NOMINAL, replace=False),
    ]
    lines = [f"{ids[row]},{int(eventful[row])}\n" for row in labelled]
    (folder / "labels.csv").write_text("".join(["clip_id,label\n", *lines]))


def _reference(embeddings: str, labels_file: str) -> None:
    """What a researcher would write: all in memory, with the same model and cross-validation."""
    import pandas as pd
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_validate
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if embeddings.endswith(".npz"):
        archive = np.load(embeddings)
        ids, vectors = pd.Index(archive["clip_ids"]), archive["embeddings"]
    else:
        frame = pd.read_parquet(embeddings)
        ids, vectors = pd.Index(frame["clip_id"]), np.stack(frame["embedding"])
    labels = pd.read_csv(labels_file, index_col="clip_id")["label"]
    known = vectors[ids.get_indexer(labels.index)].astype(np.float64)
    regression = LogisticRegression(C=10 / WIDTH, class_weight="balanced", max_iter=1000)
    model = make_pipeline(StandardScaler(), regression)
    scoring = ("precision", "recall", "roc_auc")
    print(cross_validate(model, known, labels, scoring=scoring), file=sys.stderr)
    scores = pd.Series(model.fit(known, labels).decision_function(vectors), ids)
    print(*scores.drop(labels.index).nlargest(COUNT).index, sep="\n")


if __name__ == "__main__":
    _reference(*sys.argv[1:])
