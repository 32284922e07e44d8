"""`select` on the paper's scale, beside the same method written with pandas and scikit-learn."""

import csv
import shutil
import sys
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import RELEASE_CLIPS, Bench, Row, faster, memory, time_process
from benchmarks.inputs import EVENTFUL, NOMINAL, WIDTH, embeddings

#: The paper's figures: the clips searched, and the clips chosen.
POOL, COUNT = 300_000, 1800
#: Rounding may swap clips whose scores all but tie at the cut.
AGREEMENT = 0.995


def measure(bench: Bench) -> Iterator[Row]:
    if bench.stage == 2:  # embeddings have no stage
        return
    rows = max(POOL * bench.clips // RELEASE_CLIPS, 50_000)
    parquet, labels = embeddings(bench, rows - EVENTFUL - NOMINAL)
    for path in (parquet, parquet.with_suffix(".npz")):
        ours = bench.command("select", "--embeddings", path, "--labels", labels, "--count", COUNT)
        peer = time_process([sys.executable, "-m", "benchmarks.selection", path, labels])
        table = csv.DictReader(ours.result.decode().splitlines())
        chosen = {row["clip_id"] for row in table if row["source"] == "predicted"}
        if len(chosen.intersection(peer.result.decode().split())) < AGREEMENT * COUNT:
            raise RuntimeError("select and the reference chose different clips")
        work = f"`select`, {rows:,} x {WIDTH} embeddings in {path.suffix}"
        yield memory(work, ours, 2000)
        yield faster(
            work, ours, f"pandas + scikit-learn in {peer.peak_mb:,.0f} MB", peer.seconds, 2
        )
    shutil.rmtree(parquet.parent)


def _reference(path: str, labels_file: str) -> None:
    """What a researcher would write: all in memory, with the same model and cross-validation."""
    import pandas as pd
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_validate
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if path.endswith(".npz"):
        archive = np.load(path)
        ids, vectors = pd.Index(archive["clip_ids"]), archive["embeddings"]
    else:
        frame = pd.read_parquet(path)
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
