import csv
import io
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from cascade_rdf.cli import main
from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.selection import select_candidates
from tests.selection.planted import pool
from tests.support import example_documents

PLANTED = pool(signal=4)
IDS, VECTORS, LABELS = PLANTED.ids, PLANTED.vectors, PLANTED.labels


def npz(folder, vectors=VECTORS, ids=IDS, save=np.savez):
    save(folder / "clips.npz", clip_ids=ids, embeddings=vectors)
    return folder / "clips.npz"


def parquet(folder, **columns):
    pq.write_table(pa.table(columns), folder / "clips.parquet")
    return folder / "clips.parquet"


def select(folder, embeddings, *arguments, labels=LABELS, status=0):
    words = {True: "eventful", False: "nominal"}
    lines = [f"{clip},{words[label]}\n" for clip, label in labels.items()]
    (folder / "labels.csv").write_text("".join(["clip_id,label\n", *lines]))
    call = ["select", "--embeddings", embeddings, "--labels", folder / "labels.csv", *arguments]
    result = CliRunner().invoke(main, list(map(str, call)), catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout))), result.stderr


def ids_from(rows, source):
    return [row["clip_id"] for row in rows if row["source"] == source]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return select_candidates(npz(tmp_path_factory.mktemp("select")), LABELS, 100)


def test_a_planted_signal_is_found(tmp_path):
    rows, messages = select(tmp_path, npz(tmp_path), "--count", 100)
    predicted = ids_from(rows, "predicted")
    assert len(predicted) == 100
    assert sum(PLANTED.eventful[clip] for clip in predicted) >= 97
    assert not LABELS.keys() & predicted
    assert sorted(ids_from(rows, "labelled")) == [clip for clip in LABELS if LABELS[clip]]
    assert [int(row["rank"]) for row in rows] == list(range(1, 201))
    scores = [float(row["score"]) for row in rows]
    assert scores == sorted(scores, reverse=True)
    assert "100 eventful and 200 nominal" in messages
    assert "precision 0.9" in messages
    assert "warning" not in messages


def test_no_signal_is_reported_as_such(tmp_path):
    noise = pool(signal=0, width=400)  # wide enough to fit the training labels perfectly
    quality = select_candidates(npz(tmp_path, noise.vectors), noise.labels, 10).quality
    assert quality.precision == pytest.approx(1 / 3, abs=0.12)
    assert quality.roc_auc == pytest.approx(0.5, abs=0.1)
    _, messages = select(tmp_path, tmp_path / "clips.npz", "--count", 10, labels=noise.labels)
    assert "no better than chance" in messages


def test_the_scale_of_the_embeddings_does_not_matter(tmp_path, expected):
    scaled = select_candidates(npz(tmp_path, VECTORS.astype(float) / 1000 + 2), LABELS, 100)
    assert [c.clip_id for c in scaled.candidates] == [c.clip_id for c in expected.candidates]


def test_only_the_top_five_percent_can_be_chosen(tmp_path):
    rows, messages = select(tmp_path, npz(tmp_path), "--count", 1000)
    assert len(ids_from(rows, "predicted")) == 235  # of 4,700 unlabelled clips
    assert "only 235 of the 1,000" in messages
    rows, _ = select(tmp_path, npz(tmp_path), "--count", 1000, "--top-percent", 50)
    assert len(ids_from(rows, "predicted")) == 1000


def test_clips_in_the_store_are_left_out(tmp_path, expected, example_store):
    best = {c.source: c.clip_id for c in reversed(expected.candidates)}
    annotated = dict(zip(best.values(), example_documents(), strict=False))
    embeddings = npz(tmp_path, ids=[annotated.get(clip, clip) for clip in IDS])
    labels = {annotated.get(clip, clip): label for clip, label in LABELS.items()}
    arguments = "--count", 100, "--store", example_store.directory
    rows, _ = select(tmp_path, embeddings, *arguments, labels=labels)
    assert not {row["clip_id"] for row in rows} & set(annotated.values())
    assert (len(ids_from(rows, "predicted")), len(ids_from(rows, "labelled"))) == (100, 99)


def test_a_labelled_clip_without_an_embedding_is_kept_and_named(tmp_path):
    rows, messages = select(tmp_path, npz(tmp_path), "--count", 1, labels=LABELS | {"=1+1": True})
    assert rows[-1] == {"rank": "102", "clip_id": "'=1+1", "score": "", "source": "labelled"}
    assert "no embedding for 1 of the labelled clips, such as =1+1" in messages


def test_the_output_cannot_replace_the_labels(tmp_path):
    select(tmp_path, npz(tmp_path), "--count", 1, "-o", tmp_path / "labels.csv", status=2)
    assert (tmp_path / "labels.csv").read_text().startswith("clip_id,label")
    select(tmp_path, npz(tmp_path), "--count", 1, "-o", tmp_path / "pool.csv")
    assert len(pd.read_csv(tmp_path / "pool.csv")) == 101


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert "cascade-rdf[select]" in select(tmp_path, npz(tmp_path), "--count", 1, status=2)[1]


def _wide_frame(folder):
    frame = pd.DataFrame(VECTORS, index=pd.Index(IDS, name="Clip ID")).rename(columns=str)
    frame.assign(country="DE").to_parquet(folder / "wide.pq")
    return folder / "wide.pq"


def _npy(folder, order):
    np.save(folder / "clips.npy", np.asarray(VECTORS, order=order))
    (folder / "ids.csv").write_text("\r\n".join(["clip_id", *IDS, ""]), encoding="utf-8-sig")
    return folder / "clips.npy"


FORMATS = {
    "list column": lambda at: parquet(at, clip_id=IDS, vector=list(VECTORS), length=VECTORS[:, 0]),
    "fixed-size lists": lambda at: parquet(
        at, clip_id=IDS, embedding=pa.FixedSizeListArray.from_arrays(VECTORS.ravel(), 24)
    ),
    "a column a dimension": _wide_frame,
    "compressed npz": lambda at: npz(at, save=np.savez_compressed),
    "npz by column": lambda at: npz(at, np.asfortranarray(VECTORS)),
    "npz with byte ids": lambda at: npz(at, ids=np.array(IDS, dtype="S")),
    "npy": lambda at: _npy(at, "C"),
    "npy by column": lambda at: _npy(at, "F"),
}


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_every_format_gives_the_same_pool(tmp_path, write, expected):
    path = write(tmp_path)
    ids = tmp_path / "ids.csv" if path.suffix == ".npy" else None
    found = select_candidates(path, LABELS, 100, ids=ids).candidates
    scores = {c.clip_id: c.score for c in expected.candidates}
    assert {c.clip_id: c.score for c in found} == pytest.approx(scores, abs=1e-5)


def _with_gap(clip):
    vectors = VECTORS.copy()
    vectors[IDS.index(clip), 3] = np.nan
    return vectors


def _cut_short(path):
    path.write_bytes(path.read_bytes()[:9000])
    return path


def _text(folder):
    (folder / "clips.csv").write_text("clip_id,x\n")
    return folder / "clips.csv"


FAULTS = {
    "not a Parquet": _text,
    "not a zip": lambda at: _cut_short(npz(at)),
    "magic bytes": lambda at: _cut_short(parquet(at, clip_id=IDS, embedding=list(VECTORS))),
    "2 embeddings for clip-00001": lambda at: npz(at, ids=[IDS[1], *IDS[1:]]),
    "5,000 rows for 4,999": lambda at: npz(at, ids=IDS[:-1]),
    "a row for each clip": lambda at: npz(at, VECTORS.reshape(-1, 2, 12)),
    r"astype\(str\)": lambda at: npz(at, ids=np.array(IDS, dtype=object)),
    "clip-04999 has a missing": lambda at: npz(at, _with_gap("clip-04999")),
    f"{min(LABELS)} has a missing": lambda at: npz(at, _with_gap(min(LABELS))),
    "named clip_id": lambda at: parquet(at, name=IDS, embedding=list(VECTORS)),
    "found a, b": lambda at: parquet(at, clip_id=IDS, a=list(VECTORS), b=list(VECTORS)),
    "flat lists of numbers, not list": lambda at: parquet(
        at, clip_id=IDS, embedding=VECTORS[:, None].tolist(), fps=VECTORS[:, 0], s=VECTORS[:, 1]
    ),
    "found none": lambda at: parquet(at, clip_id=IDS, v=list(map(bytes, VECTORS)), s=VECTORS[:, 0]),
    "differ in length": lambda at: parquet(at, clip_id=IDS, embedding=[*VECTORS[:-1], None]),
    "is blank": lambda at: parquet(at, clip_id=[*IDS[:-1], None], embedding=list(VECTORS)),
    "no labelled clip": lambda at: npz(at, ids=[f"{clip}.mp4" for clip in IDS]),
    "needs 5 eventful": lambda at: npz(at, VECTORS[:60], IDS[:60]),
}


@pytest.mark.parametrize(("cause", "write"), FAULTS.items(), ids=list(FAULTS))
def test_bad_embeddings_are_refused_with_the_cause(tmp_path, cause, write):
    with pytest.raises(DataError, match=cause):
        select_candidates(write(tmp_path), LABELS, 10)


def test_a_bare_matrix_needs_its_ids(tmp_path):
    with pytest.raises(UsageError, match="--ids"):
        select_candidates(_npy(tmp_path, "C"), LABELS, 10)


ID_FILES = {
    "ids.npy": lambda path: np.save(path, IDS),
    "bare.txt": lambda path: np.savetxt(path, IDS, "%s"),
    "indexed.csv": lambda path: pd.DataFrame({"clip_id": IDS, "city": "A, B"}).to_csv(path),
    "titled.csv": lambda path: path.write_text("Our clips\n \nclip_id;a\n" + ";1\n".join(IDS)),
    "quoted.csv": lambda path: path.write_text("".join(f'"{clip}"\n' for clip in IDS)),
}


@pytest.mark.parametrize("name", ID_FILES)
def test_ids_read_the_same_however_they_were_saved(tmp_path, name, expected):
    ID_FILES[name](tmp_path / name)
    found = select_candidates(_npy(tmp_path, "C"), LABELS, 100, ids=tmp_path / name).candidates
    assert [one.clip_id for one in found] == [one.clip_id for one in expected.candidates]
