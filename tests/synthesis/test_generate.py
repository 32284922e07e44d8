import json
import re

import pytest
from click.testing import CliRunner

from cascade_rdf.cli import main
from cascade_rdf.errors import UsageError
from cascade_rdf.synthesis import generate, write_corpus
from cascade_rdf.synthesis.corpus import BATCH_CLIPS
from tests.support import run
from tests.synthesis.census import PAPER, PAPER_CLIPS, census

CORPORA = 2


@pytest.fixture(scope="module")
def counts():
    return census(generate(CORPORA * PAPER_CLIPS))


def test_totals_are_near_the_papers(counts):
    ratios = {name: counts[name] / CORPORA / total for name, total in PAPER.items()}
    allowed = {name: 0.15 if total >= 1000 else 0.3 for name, total in PAPER.items()}
    assert {name: ratio for name, ratio in ratios.items() if abs(ratio - 1) > allowed[name]} == {}


def test_chains_thin_out_up_to_five_hops(counts):
    depths = [counts[f"depth {hops}"] for hops in range(1, 7)]
    assert depths[0] > depths[1] > depths[2] > max(depths[3:])
    assert depths[4] > 0 == depths[5]


def test_stage_1_has_only_stubs_for_a_spatial_layer():
    clips = [document["annotation"] for document in generate(300)]
    agents = [agent for clip in clips for agent in clip["agents"]]
    assert not any(clip["ego_vehicle"]["containment"] for clip in clips)
    assert not any(agent["ego_relative_pose"] for agent in agents)
    assert {stub["env_id"] for agent in agents for stub in agent["containment"]} == {""}


def test_stage_2_adds_to_the_same_clips():
    for first, second in zip(generate(50, 3), generate(50, 3, stage=2), strict=True):
        assert first["video"] == second["video"]
        before, after = (clip["annotation"]["ego_vehicle"] for clip in (first, second))
        assert before["actions"] == after["actions"]
        assert after["containment"]


def test_a_clip_depends_only_on_seed_and_position():
    assert list(generate(20, seed=7))[:5] == list(generate(5, seed=7))
    ids = [clip["video"]["clip_id"] for seed in (-1, 0, 1) for clip in generate(100, seed)]
    assert len(set(ids)) == 300


def test_every_process_writes_the_same_bytes(tmp_path, monkeypatch):
    def written(hash_seed):
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        run("generate", "--clips", 60, "--seed", 4, "--stage", 2, "-o", tmp_path / hash_seed)
        return {path.name: path.read_bytes() for path in (tmp_path / hash_seed).rglob("*.json")}

    files = written("1")
    assert len(files) == 60
    assert files == written("2")


def test_files_are_in_the_hubs_layout_and_marked_synthetic(tmp_path):
    paths = write_corpus(tmp_path, BATCH_CLIPS + 1)
    assert sorted(paths) == sorted(tmp_path.rglob("*.json"))
    assert {path.parent.name for path in paths} == {"batch_00001", "batch_00002"}
    for path in paths:
        document = json.loads(path.read_bytes())
        layout = rf"data/batch_\d{{5}}/[0-9a-f-]{{36}}__{document['video']['clip_id']}\.json"
        assert re.fullmatch(layout, path.relative_to(tmp_path).as_posix())
        assert document["provenance"]["generated_by"] == "synthetic"


def test_existing_data_is_left_alone(tmp_path):
    theirs = tmp_path / "data" / "batch_00007" / "real.json"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("{}")
    result = CliRunner().invoke(main, ["generate", "--clips", "3", "-o", str(tmp_path)])
    assert result.exit_code == 2
    assert "is not empty" in result.stderr
    assert list(tmp_path.rglob("*.json")) == [theirs]


@pytest.mark.parametrize("arguments", [{"clips": -1}, {"clips": 1, "stage": 3}])
def test_a_wrong_call_fails_at_once(arguments):
    with pytest.raises(UsageError):
        generate(**arguments)
