import numpy as np
from click.testing import CliRunner

from cascade_rdf.cli import main
from tests.review.lab import clip, expect, id_of


def test_select_leaves_out_clips_that_are_being_annotated(lab, store, tmp_path):
    documents = pending, returned, published, removed, untouched = [clip() for _ in range(5)]
    lab.pending(pending)
    expect(200, lab.review(lab.pending(returned), "fail", comment="Again."))
    lab.publish(published)
    lab.publish(removed)
    store.remove(id_of(removed))
    ids = [*map(id_of, documents), *(f"known-{n}" for n in range(10))]
    np.savez(tmp_path / "e.npz", clip_ids=ids, embeddings=np.eye(15))
    labels = "".join(f"known-{n},{n % 2}\n" for n in range(10))
    (tmp_path / "l.csv").write_text(f"clip_id,label\n{labels}")
    call = ["select", "--embeddings", tmp_path / "e.npz", "--labels", tmp_path / "l.csv"]
    call += ["--count", 5, "--top-percent", 100, "--store", lab.directory]
    lines = CliRunner().invoke(main, list(map(str, call))).stdout.splitlines()
    chosen = {line.split(",")[1] for line in lines if line.endswith("predicted")}
    assert chosen == {id_of(removed), id_of(untouched)}
