import gzip
import io
import json
import os
from decimal import Decimal

import numpy as np
import pytest

import cascade_rdf
from cascade_rdf import DataError, Limits, UsageError
from cascade_rdf.annotation.documents import Document, Problem
from cascade_rdf.annotation.sources import read_documents
from tests.annotation.documents import document, span

TEXT = json.dumps(document(brief_description="Straße, 東京"), ensure_ascii=False, indent=2)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps(content) if isinstance(content, dict | list) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def outcome(*sources, **options):
    items = list(read_documents(sources, **options))
    clips = [item.clip_id for item in items if isinstance(item, Document)]
    return clips, [str(item) for item in items if isinstance(item, Problem)]


@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".ttl"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encoding_and_line_ends_change_nothing(tmp_path, suffix, encoding):
    clean = write(tmp_path / "clean.json", TEXT)
    cascade_rdf.convert(
        clean, to="turtle" if suffix == ".ttl" else "json", output=tmp_path / f"a{suffix}"
    )
    text = (tmp_path / f"a{suffix}").read_text().replace("\n", "\r\n")
    saved = write(tmp_path / f"saved{suffix}", text.encode(encoding))
    assert cascade_rdf.read(saved).description == "Straße, 東京"
    assert set(cascade_rdf.to_graph(saved)) == set(cascade_rdf.to_graph(clean))


def test_only_the_annotations_of_a_download_are_read(tmp_path):
    root = tmp_path / ".cache" / "cascade"
    write(root / "data/batch_00001/u1__a.json", document("a"))
    write(root / "data/batch_00002/u0__b.json", document("b"))
    write(root / "data/batch_00001/u1__a.extra.json", {"main_file": "", "extensions": {}})
    write(root / "data/batch_00001/u1__a.json.bak", document("backup"))
    write(root / "data/batch_00001/._u1__a.json", b"\0\5")
    write(root / "data/train_queries.json", {"task": "retrieval", "items": []})
    write(root / "tasks/retrieval/predictions.jsonl", {"query_id": "q"})
    write(root / ".cache/huggingface/x.json", document("hidden"))
    write(root / "README.md", "# CASCADE")
    (root / "data/loop").symlink_to(root)
    assert outcome(root) == (["b", "a"], [])
    assert outcome(root, root / "data", root / "data/batch_00001/u1__a.json") == (["b", "a"], [])


def test_the_editors_export_takes_its_clip_id_from_its_name_or_the_caller(tmp_path):
    bare = document()["annotation"]
    annotation = cascade_rdf.read(write(tmp_path / "f00_sil_av.json", bare))
    assert annotation.clip_id == "f00"
    assert annotation.all("Action")[0].pointer == "/ego_vehicle/actions/0"
    assert cascade_rdf.read(bare, clip_id="mine").clip_id == "mine"
    with pytest.raises(DataError, match="nothing names its clip"):
        cascade_rdf.read(bare)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (TEXT[:90], "is cut short"),
        ("{'video': 1}", "is not valid JSON at column 2"),
        ('{"video": {"clip_id": "a"}, "x": fal', "is cut short"),
        ('{"video": {"clip_id": "a", "fps": 30.', "is cut short"),
        (TEXT.encode()[: TEXT.encode().index("東".encode()) + 1], "is cut short"),
        (TEXT + " done", "Extra data"),
        (f"```json\n{TEXT}\n```", "it begins '```json'"),
        ({"video": {"clip_id": "a"}, "agents": [{}]}, "agents beside video"),
        ("[1, 2]", "not a JSON object"),
        ('{"name": "a package"}', "neither video nor ego_vehicle"),
        ('{"video": {"clip_id": " "}}', "no video.clip_id"),
        ('{"video": {"clip_id": "a", "clip_id": "b"}}', 'the key "clip_id" twice'),
        ('{"video": {"clip_id": "a\\ud800"}}', "half of a surrogate pair"),
        ("[" * 100_000, "nested too deeply"),
        (TEXT.encode("cp1252", "replace"), "is not UTF-8 or UTF-16"),
        (document(agents={"Agent1": {}}), "/annotation/agents should be a list"),
        (document(agents=["Agent1"]), "/annotation/agents/0 should be an object"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    with pytest.raises(DataError) as error:
        cascade_rdf.read(write(tmp_path / "bad.json", content))
    assert str(error.value).startswith(str(tmp_path / "bad.json")) and cause in str(error.value)


def test_json_lines_fail_one_at_a_time_with_their_numbers(tmp_path):
    a, b = (json.dumps(document(name)).encode() for name in "ab")
    path = write(tmp_path / "out.jsonl", b"\n".join([a, b"", a[:30], b"\xff", b"x" * 3000, b]))
    clips, problems = outcome(path, limits=Limits(clip_mb=0.001))
    assert clips == ["a", "b"]
    assert [problem.split(": ")[0] for problem in problems] == [f"{path}:{n}" for n in (3, 4, 5)]
    assert "--max-clip-mb" in problems[2]


def test_several_clips_in_one_file_however_they_were_saved(tmp_path):
    documents = [document("a"), document("b")]
    lines = "".join(json.dumps(one) + "\n" for one in documents)
    assert outcome(write(tmp_path / "array.json", documents)) == (["a", "b"], [])
    assert outcome(write(tmp_path / "array.jsonl", documents)) == (["a", "b"], [])
    assert outcome(write(tmp_path / "indented.jsonl", TEXT)) == (["c1"], [])
    assert outcome(write(tmp_path / "lines.json", lines)) == (["a", "b"], [])
    assert outcome(write(tmp_path / "x.jsonl.gz", gzip.compress(lines.encode()))) == (
        ["a", "b"],
        [],
    )


def test_a_bad_first_entry_costs_no_other(tmp_path):
    lines = write(tmp_path / "out.jsonl", "[INFO] model ready\n" + json.dumps(document("a")))
    listed = write(tmp_path / "out.json", [{"error": "timed out"}, document("b")])
    clips, problems = outcome(lines, listed)
    assert clips == ["b", "a"]
    assert [problem.split(": ")[0] for problem in problems] == [f"{listed}[0]", f"{lines}:1"]


def test_a_folder_that_cannot_be_opened_costs_no_other(tmp_path, monkeypatch):
    write(tmp_path / "a.json", document("a"))
    (locked := tmp_path / "lost+found").mkdir()
    scandir = os.scandir  # root, who runs CI, may open anything
    monkeypatch.setattr(os, "scandir", lambda at: scandir(at / "x" if at == locked else at))
    clips, [problem] = outcome(tmp_path)
    assert clips == ["a"] and problem.startswith(f"{locked}: cannot be read")


@pytest.mark.parametrize(("syntax", "suffix"), [("turtle", "ttl"), ("jsonld", "jsonld")])
def test_long_text_in_any_script_comes_back_from_rdf(tmp_path, syntax, suffix):
    text = "東京🚗\r\n\u2028é" * 20_000
    path = tmp_path / f"a.{suffix}.gz"
    cascade_rdf.convert(document(brief_description=text), to=syntax, output=path)
    assert cascade_rdf.read(path).description == text
    assert cascade_rdf.read(cascade_rdf.to_graph(path)).description == text


def test_json_text_is_not_taken_for_a_path():
    with pytest.raises(UsageError, match="StringIO: give a path"):
        cascade_rdf.read(io.StringIO(TEXT))
    with pytest.raises(UsageError, match=r"json\.loads"):
        cascade_rdf.read(TEXT)


def test_limits_name_their_setting(tmp_path):
    with pytest.raises(DataError, match=r"16 MB a clip \(--max-clip-mb\)"):
        cascade_rdf.read(write(tmp_path / "big.json", document(brief_description="x" * 16_000_001)))
    with pytest.raises(DataError, match=r"JSON Lines.*--max-clip-mb"):
        cascade_rdf.read(write(tmp_path / "list.json", [document()] * 9), limits=Limits(0.001))
    crowded = document(conditions=[span(0, 1)] * 499)
    assert len(cascade_rdf.read(crowded).segments) == 500
    crowded["annotation"]["conditions"] += [span(0, 1)]
    with pytest.raises(DataError, match=r"501 segments.*--max-segments"):
        cascade_rdf.read(crowded)
    with pytest.raises(DataError, match="5001 links, over the limit of 5000"):
        cascade_rdf.read(document(ego_vehicle={"actions": [{"because_of": ["Unknown"] * 5001}]}))


def test_nothing_to_read_is_never_silent(tmp_path):
    assert outcome(tmp_path) == ([], [f"{tmp_path}: holds no annotation files"])
    write(tmp_path / "val_queries.json", {"task": "retrieval", "items": []})
    assert outcome(tmp_path) == ([], [f"{tmp_path}: holds no annotation files"])
    with pytest.raises(UsageError, match="does not exist"):
        outcome(tmp_path / "absent")


def test_a_models_dict_may_hold_numpy_numbers():
    data = document()
    data["video"]["duration_s"] = np.float32(20.5)
    assert cascade_rdf.read(data).duration_s == 20.5
    data["video"]["duration_s"] = Decimal("2E+1")
    assert cascade_rdf.read(data).duration_s == 20
