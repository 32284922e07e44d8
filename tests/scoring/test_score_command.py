import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest
from click.testing import CliRunner

from cascade_rdf import generate
from cascade_rdf.cli import main
from cascade_rdf.scoring import score
from tests.scoring.clips import STOP, action, clip, damaged, scored
from tests.support import EXAMPLE_CLIPS, example_documents, run


def invoke(*arguments, truth=EXAMPLE_CLIPS, status=0):
    given = ["score", "--truth", truth, *arguments]
    result = CliRunner().invoke(main, list(map(str, given)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def written(path, documents):
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return path


@pytest.fixture
def noisy(tmp_path):
    return written(tmp_path / "noisy.jsonl", (damaged(d, 3) for d in example_documents().values()))


def test_the_truth_scores_one():
    sides = "--truth", EXAMPLE_CLIPS, "--prediction", EXAMPLE_CLIPS
    report = json.loads(run("score", *sides, "--format", "json").stdout)
    assert [report["overall"][name] for name in ("precision", "recall", "f1")] == [1, 1, 1]
    assert {figures["f1"] for figures in report["kinds"].values()} == {1}
    assert (report["clips"], report["conformance"]["share"], report["misses"]) == (14, 1, [])
    assert report["settings"]["version"] == version("cascade-rdf")


def test_the_report_never_overwrites_an_input(noisy):
    before = noisy.read_bytes()
    as_prediction = invoke("--prediction", noisy.parent, "-o", noisy, status=2)
    as_truth = invoke("--prediction", EXAMPLE_CLIPS, "-o", noisy, truth=noisy, status=2)
    assert "part of the input" in as_prediction.output
    assert "part of the input" in as_truth.output
    assert noisy.read_bytes() == before


def test_bad_predictions_count_as_empty_and_are_listed(tmp_path):
    folder = shutil.copytree(EXAMPLE_CLIPS, tmp_path / "predictions")
    (folder / "highway-cut-in.json").unlink()
    (folder / "two-head-light.json").write_text('{"video": {"clip_id": "two-hea')
    shapeless = {"video": {"clip_id": "van-at-stop-sign"}, "annotation": {"agents": "a van"}}
    written(folder / "van-at-stop-sign.json", [shapeless])
    endless = clip(*[action(None, STOP, 0, 1)] * 501, clip_id="quiet-country-road")
    written(folder / "quiet-country-road.json", [endless])
    written(folder / "zz.jsonl", [clip(clip_id="stranger"), clip(clip_id="jaywalker-in-snow")])
    result = invoke("--prediction", folder, "--format", "json")
    report = json.loads(result.stdout)
    empty = ["highway-cut-in", "quiet-country-road", "two-head-light", "van-at-stop-sign"]
    assert report["missing"] == [one["clip_id"] for one in report["per_clip"] if not one["f1"]]
    assert (report["missing"], report["without_truth"]) == (empty, ["stranger"])
    assert (len(report["unreadable_predictions"]), len(report["repeated"])) == (3, 1)
    assert report["overall"]["precision"] == 1 > report["overall"]["recall"]
    assert report["conformance"]["share"] == 10 / 14
    assert "cut short" in result.stderr and "--max-segments" in result.stderr
    assert "highway-cut-in" in invoke("--prediction", folder).stdout


@pytest.mark.parametrize("output_format", ["table", "json", "html"])
def test_no_prediction_at_all_scores_zero(tmp_path, output_format):
    output = invoke("--prediction", tmp_path, "--format", output_format).stdout
    assert ('"f1": 0.0' if output_format == "json" else "0.000") in output


def test_a_prediction_that_breaks_the_rules_is_still_scored():
    truth = example_documents()["van-at-stop-sign"]
    prediction = example_documents()["van-at-stop-sign"]
    del prediction["annotation"]["ego_vehicle"]["actions"][3]
    scores = scored(truth, prediction)
    assert (scores.conformance.share, scores.overall.precision, len(scores.misses)) == (0, 1, 1)


def test_unreadable_truth_is_the_datas_fault(tmp_path):
    (tmp_path / "broken.json").write_text("{")
    result = invoke("--prediction", EXAMPLE_CLIPS, truth=tmp_path, status=1)
    assert "no readable clip" in result.stderr
    result = invoke("--prediction", EXAMPLE_CLIPS, "--truth", tmp_path, status=1)
    assert "broken.json" in result.stderr and "14 clips" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--kinds", "actions"], "not a kind"),
        (["--kinds", "pose"], "--profile full"),
        (["--iou", "0"], "above 0"),
        (["--iou", "nan"], "above 0"),
        (["--seed", "-1"], "seed"),
        (["--prediction", "no-such-folder"], "does not exist"),
        (["--prediction", EXAMPLE_CLIPS] * 2, "or two"),
    ],
)
def test_wrong_calls(arguments, said):
    assert said in invoke("--prediction", EXAMPLE_CLIPS, *arguments, status=2).stderr


def test_two_predictions_are_compared(noisy):
    both = "--prediction", noisy, "--prediction", EXAMPLE_CLIPS
    report = json.loads(invoke(*both, "--format", "json").stdout)
    first, second = (one["overall"]["f1"] for one in report["predictions"])
    contrast = report["comparison"]["overall"]
    assert contrast["difference"] == pytest.approx(second - first)
    assert contrast["interval"][0] > 0 and contrast["p_value"] < 0.01
    assert "Paired comparison" in invoke(*both).stdout
    assert "Paired comparison" in invoke(*both, "--format", "html").stdout


def test_the_html_report_stands_alone_and_keeps_text_as_text(tmp_path):
    hostile = "<script>alert(1)</script>"
    truth = clip(action("a", STOP, 0, 9), clip_id=hostile, brief_description=hostile)
    prediction = clip(action(hostile, hostile + "\x1b[2J", 0, 9), clip_id=hostile)
    sides = {"truth": written(tmp_path / "truth.json", [truth])}
    given = "--prediction", written(tmp_path / "prediction.json", [prediction])
    invoke(*given, "--format", "html", "-o", tmp_path / "report.html", **sides)
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page
    assert "src=" not in page and "<link" not in page
    assert page.count("cascade-drawing timeline") == 2 and "Confusion of action types" in page
    assert page.index("<figcaption>Truth") < page.index("<figcaption>Prediction")
    assert "\x1b" not in scored(truth, prediction).table()


def test_any_executor_gives_the_same_result():
    class Pickling(ThreadPoolExecutor):
        def submit(self, *task):
            work, shard = pickle.loads(pickle.dumps(task))
            return super().submit(lambda: pickle.loads(pickle.dumps(work(shard))))

    truth = list(generate(110, seed=2))
    predictions = [damaged(document, 1) for document in truth]
    with Pickling(2) as executor:
        spread = score(truth, predictions, executor=executor)
    assert spread.to_dict() == scored(truth, predictions).to_dict()


def test_the_table_shows_thousands_and_text_that_looks_like_a_value():
    names = ["False", "1,237", "007", "1e3", *(f"many-{number}" for number in range(996))]
    truth = [clip(action("a", STOP, 0, 5), clip_id=name) for name in names]
    scores = scored(truth, [clip(clip_id=name) for name in names[:-1]])
    lines = [line.split() for line in scores.table().splitlines()]
    assert ["missed", "1,000"] in lines
    assert set(names[:4]) <= {line[0] for line in lines if line[1:2] == ["action"]}
