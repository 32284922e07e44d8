"""`validate`, as a command and a function: reports, waivers, bad input and many clips."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import rdflib
from click.testing import CliRunner

from cascade_rdf import Store, UsageError, convert, to_graph, validate
from cascade_rdf.annotation.sources import Upload
from cascade_rdf.cli import main
from tests.support import run
from tests.validation.mistakes import VIOLATIONS, WARNINGS
from tests.validation.scene import (
    CAR,
    CLIP,
    CREEP,
    DRIVE,
    EGO,
    SCENE,
    STOP,
    as_turtle,
    edited,
    span,
)

GAP = {STOP: {"start_timestamp": "0:6.8"}}
NO_KEYPOINT = {CAR: {"keypoints": []}}
SH = rdflib.SH


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, edits in {"bad": GAP | NO_KEYPOINT, "good": {}, "odd": NO_KEYPOINT}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(edited(edits, name)))
    return tmp_path


def command(*arguments, status):
    result = CliRunner().invoke(main, ["validate", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_text_reads_like_a_compilers(folder):
    assert run("validate", "bad.json", "good.json", "odd.json", status=1).stdout.splitlines() == [
        "bad.json:/annotation/agents/0: warning: Agent1 has no keypoint [missing-keypoint]",
        "bad.json:/annotation/ego_vehicle/actions/1: violation: "
        "EgoAction2 starts at 6.8 s, but EgoAction1 ends at 6.2 s [gap]",
        "odd.json:/annotation/agents/0: warning: Agent1 has no keypoint [missing-keypoint]",
        "",
        "findings   clips  severity   rule",
        "       1       1  violation  gap",
        "       2       2  warning    missing-keypoint",
        "",
        "2 of 3 clips conform to stage1: 1 violation, 2 warnings.",
    ]


def test_summary_prints_only_the_counts(folder):
    text = command(".", "--summary", status=1).stdout
    assert text.startswith("findings") and "EgoAction2" not in text
    command(".", "--summary", "--format", "json", status=2)


def test_only_a_violation_fails(folder):
    command("odd.json", status=0)
    command("odd.json", "--profile", "full", status=1)


def test_json(folder):
    report = json.loads(command("bad.json", "good.json", "--format", "json", status=1).stdout)
    assert report["files"][0]["findings"].pop(0)["severity"] == "warning"
    gap = {
        "rule": "gap",
        "severity": "violation",
        "pointer": STOP,
        "focus": "https://w3id.org/cascade-rdf/data/bad/EgoAction2",
        "message": "EgoAction2 starts at 6.8 s, but EgoAction1 ends at 6.2 s",
    }
    assert report == {
        "conforms": False,
        "files": [
            {"path": "bad.json", "clip_id": "bad", "conforms": False, "findings": [gap]},
            {"path": "good.json", "clip_id": "good", "conforms": True, "findings": []},
        ],
    }


def test_turtle_is_a_w3c_validation_report(folder):
    (folder / "empty.json").touch()
    turtle = command(".", "--format", "turtle", status=1).stdout
    graph = rdflib.Graph().parse(data=turtle)
    [report] = graph.subjects(rdflib.RDF.type, SH.ValidationReport)
    assert graph.value(report, SH.conforms).value is False
    results = list(graph.objects(report, SH.result))
    assert len(results) == 4
    assert command(".", "--format", "turtle", status=1).stdout == turtle  # it can be diffed
    for result in results:
        for needed in (SH.focusNode, SH.resultSeverity, SH.sourceConstraintComponent):
            assert graph.value(result, needed) is not None
    paths = [graph.value(path, SH.inversePath) for path in graph.objects(None, SH.resultPath)]
    assert [path.fragment for path in paths] == ["keypointOf"] * 2
    clean = rdflib.Graph().parse(data=validate(SCENE).turtle())
    assert [value.value for value in clean.objects(None, SH.conforms)] == [True]


def test_table_has_a_row_for_each_finding(folder):
    table = validate(folder).table()
    assert table.groupby("rule").size().to_dict() == {"gap": 1, "missing-keypoint": 2}
    assert list(validate(SCENE).table().columns) == list(table.columns)


def test_a_waiver_is_named_in_every_format(folder):
    for form in ("text", "json", "turtle"):
        shown = command("bad.json", "--ignore", "gap", "--format", form, status=0).stdout
        assert "gnored" in shown and "gap" in shown and "6.8" not in shown


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"ignore": "gaps"}, 'Did you mean "gap"'),
        ({"ignore": ["unreadable-document"]}, "cannot be waived"),
        ({"profile": "stage2"}, "stage1 or full"),
        ({"shapes": "nowhere.ttl"}, "nowhere.ttl"),
    ],
)
def test_a_wrong_call_is_refused(choices, words):
    with pytest.raises(UsageError, match=words):
        validate(SCENE, **choices)


@pytest.mark.parametrize(
    "source",
    [
        Upload("empty.json", b""),
        Upload("empty.ttl", b""),
        Upload("cut.json", json.dumps(SCENE).encode()[:300]),
        Upload("other.json", b"{}"),
        Upload("no-clip.ttl", b"<urn:a> <urn:b> <urn:c> ."),
        {"video": {"clip_id": "bare"}},
        [],
        as_turtle("<Agent1> rdfs:subClassOf :Action ."),
        as_turtle(":Car rdfs:subClassOf :Action . <EgoAction2> :becauseOf <Agent1> ."),
        as_turtle("<../scene> a :Clpi .", [("", "a")]),
        as_turtle("", [("Ego", "a")]),
    ],
    ids=range(11),
)
def test_nothing_passes_by_being_unseen(source):
    report = validate(source)
    assert not report and not json.loads(report.json())["conforms"]


def test_an_unreadable_file_stops_nothing(folder):
    (folder / "broken.json").write_text("{")
    report = validate(".")
    assert [(file.path, file.clip_id) for file in report.files[:3]] == [
        ("bad.json", "bad"),
        ("broken.json", None),
        ("good.json", "good"),
    ]
    assert "1 input could not be read" in report.summary()


def test_a_misspelt_json_key_is_pointed_out(folder):
    (folder / "key.json").write_text(json.dumps(edited({DRIVE: {"ilegal_flag": True}})))
    assert "ilegal_flag" in command("key.json", status=0).stderr


def test_pointers_lead_into_the_editors_export():
    export = edited(GAP | {"/annotation": {"eventful": None}})["annotation"]
    report = validate(Upload("x.json", json.dumps(export).encode(), clip_id="x"))
    assert [finding.pointer for finding in report.findings] == ["", "/ego_vehicle/actions/1"]


def test_text_from_a_file_stays_text():
    hostile = "\x1b[2J{?value}\n" + "x" * 500
    report = validate(edited({STOP: {"because_of": [hostile]}}))
    [line] = report.text().split("\n\n")[0].splitlines()
    assert r"\x1b[2J{?value}\n" in line and len(line) < 300
    assert len(rdflib.Graph().parse(data=report.turtle())) > 5


@pytest.fixture(scope="module")
def spoilt():
    cases = (*VIOLATIONS, *WARNINGS)
    return [edited(case[1], f"clip-{number}") for number, case in enumerate(cases)]


def test_findings_do_not_depend_on_the_shard(spoilt):
    alone = [validate(document).files[0].findings for document in spoilt]
    assert [file.findings for file in validate(spoilt, jobs=1).files] == alone
    with ThreadPoolExecutor(2) as threads:
        backwards = validate(spoilt[::-1], executor=threads)
    assert [file.findings for file in pickle.loads(pickle.dumps(backwards)).files] == alone[::-1]


def test_one_clip_cannot_lend_another_a_record():
    borrowing = as_turtle(f"<EgoAction2> :becauseOf <{CLIP}2/Object1> .")
    assert [file.conforms for file in validate(borrowing, edited(clip_id="scene2")).files] == [
        False,
        True,
    ]


def test_rdf_gives_the_findings_of_its_json_with_no_pointers(spoilt, tmp_path):
    def said(report):
        return sorted((one.focus, one.rule, one.severity) for one in report.findings)

    convert(spoilt, to="turtle", output=tmp_path / "all.ttl", jobs=1)
    from_rdf = validate(tmp_path / "all.ttl", jobs=1)
    assert said(from_rdf) == said(validate(spoilt, jobs=1))
    assert {finding.pointer for finding in from_rdf.findings} == {None}
    assert said(validate(to_graph(edited(GAP)))) == said(validate(edited(GAP)))


def test_a_long_track_gives_one_finding_for_each_mistake():
    actions = [{"id": f"A{n}", "type": "fst:Creep", **span(n, n + 1)} for n in range(200)]
    actions[70] |= span(70.5, 71)
    actions[140] |= span(140, 190)
    report = validate(edited({"/video": {"duration_s": 200}, EGO: {"actions": actions}}))
    assert [(one.rule, one.pointer) for one in report.findings] == [
        ("gap", f"{EGO}/actions/70"),
        ("overlap", f"{EGO}/actions/140"),
    ]


def test_load_keeps_the_same_findings_and_remembers_a_waiver(tmp_path):
    document = edited(GAP | {CREEP: {"type": "fst:Yield"}})
    with Store(tmp_path / "store", create=True) as store:
        store.load(document)
        assert store.findings("scene") == validate(document).findings
        store.load(ignore=["gap"])
        assert [finding.rule for finding in store.findings("scene")] == ["missing-cause"]
