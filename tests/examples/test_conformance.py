"""The example clips and the synthetic ones obey the schema, with nothing suspicious."""

import re

import pytest

from cascade_rdf.synthesis import generate
from cascade_rdf.validation import validate
from tests.support import EXAMPLE_CLIPS, example_documents

README = (EXAMPLE_CLIPS.parent / "README.md").read_text(encoding="utf-8")
STAGES = dict(re.findall(r"(?m)^\| `([\w-]+)` \| ([12]) \|", README))


def findings(report):
    return [(file.clip_id, finding) for file in report.files for finding in file.findings]


def test_the_readme_lists_every_clip_and_each_is_marked_invented():
    documents = example_documents()
    assert sorted(STAGES) == sorted(documents) == sorted(p.stem for p in EXAMPLE_CLIPS.iterdir())
    for document in documents.values():
        assert document["provenance"]["generated_by"] == "model"
        assert "Invented" in document["provenance"]["note"]


def test_every_example_meets_stage_1():
    report = validate(EXAMPLE_CLIPS, jobs=1)
    assert len(report.files) == len(STAGES)
    assert findings(report) == []


def test_the_stage_2_examples_meet_the_full_profile():
    report = validate(EXAMPLE_CLIPS, profile="full", jobs=1)
    clean = {file.clip_id for file in report.files if not file.findings}
    assert clean == {clip for clip, stage in STAGES.items() if stage == "2"}
    assert len(clean) >= 3


@pytest.mark.parametrize(("stage", "profile"), [(1, "stage1"), (2, "full")])
def test_synthetic_clips_meet_their_stages_profile(stage, profile):
    report = validate(*generate(300, seed=stage, stage=stage), profile=profile, jobs=1)
    assert len(report.files) == 300
    assert findings(report) == []
