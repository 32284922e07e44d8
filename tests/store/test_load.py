import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from cascade_rdf import Limits, Store, UsageError
from cascade_rdf.errors import NotFoundError
from tests.annotation.documents import document, span
from tests.support import EXAMPLE_CLIPS, run, shared

ACTIONS = """SELECT ?id ?type { ?action a ?type ; cascade:inClip/cascade:clipId ?id .
    VALUES ?type { cascade:DrivingInLane cascade:Creep cascade:Stop } } ORDER BY ?id"""


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store", create=True) as store:
        yield store


def actions(store):
    with store.quads() as quads:
        prefixes = {"cascade": "https://w3id.org/cascade-rdf/ontology#"}
        rows = quads.query(ACTIONS, prefixes=prefixes, use_default_graph_as_union=True)
        return [(row["id"].value, row["type"].value.partition("#")[2]) for row in rows]


def everything(store):
    with store.quads() as quads:
        return {str(quad) for quad in quads if "_:" not in str(quad)}


def save(folder, name, data):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(data))
    return folder / name


def test_the_known_answers_of_the_sample_clips(store):
    report = store.load(shared("samples"))
    assert (report.added, report.problems, report.clips_with_violations) == (12, [], 0)
    ego = "?e a cascade:Action ; cascade:ofEntity [ a cascade:Ego ] ."
    agent = "?a a cascade:Action ; cascade:ofEntity [ a cascade:Agent ] ."
    for pattern, count in {
        "?x a cascade:Clip": 12,
        "?x a cascade:Pedestrian": 6,
        ego: 30,
        "?x cascade:becauseOf ?y": 27,
        f"{ego} ?e a cascade:Stop ; cascade:durationSeconds ?s FILTER(?s > 5)": 5,
        f"{ego} {agent} ?e time:intervalBefore ?a": 7,
        f"{ego} {agent} ?e time:intervalDuring ?a": 5,
    }.items():
        assert store.query(f"SELECT (COUNT(*) AS ?n) {{ {pattern} }}").rows == [(count,)], pattern


def test_loading_again_skips_the_unchanged_and_replaces_the_changed_whole(store, tmp_path):
    store.load(document("a"), document("b", agents=[{"id": "Gone", "type": "oxd:Car"}]))
    version = store.version
    assert store.load(document("a")).unchanged == 1 and store.version == version
    report = store.load(document("a"), document("b", action="fst:Creep"), document("c"))
    assert (report.added, report.replaced, report.unchanged) == (1, 1, 1)
    with Store(tmp_path / "fresh", create=True) as fresh:
        fresh.load(document("a"), document("b", action="fst:Creep"), document("c"))
        assert everything(store) == everything(fresh)
    assert store.findings("b") == []
    assert [version.served for version in store.history("b")] == [False, True]


def test_a_persons_work_is_only_replaced_on_request(store):
    store.load(document("a"), document("b", "model"))
    guesses = [document(name, "model", "fst:Creep") for name in "ab"]
    [problem] = store.load(guesses).problems
    assert "--replace" in problem.cause
    assert actions(store) == [("a", "DrivingInLane"), ("b", "Creep")]
    assert store.load(guesses, replace=True).replaced == 1
    assert actions(store) == [("a", "Creep"), ("b", "Creep")]


def test_of_two_files_for_a_clip_the_first_by_name_is_served_and_both_are_kept(store, tmp_path):
    second = save(tmp_path / "a", "2.json", document(action="fst:Creep"))
    first = save(tmp_path / "b", "1.json", document())
    for _ in range(2):
        report = store.load(second.parent, first.parent)
        assert [str(first) in str(n) and str(second) in str(n) for n in report.notices] == [True]
        assert "1 set aside, 0 not loaded" in str(report)
        assert actions(store) == [("c1", "DrivingInLane")]
        kept = [version.document.content for version in store.history("c1")]
        assert kept == [first.read_bytes(), second.read_bytes()]


def test_an_unreadable_first_file_gives_way_to_the_second(store, tmp_path):
    save(tmp_path / "in", "1.json", document(agents="none"))
    save(tmp_path / "in", "2.json", document(action="fst:Creep"))
    assert len(store.load(tmp_path / "in").problems) == 1
    assert actions(store) == [("c1", "Creep")]


def test_bad_files_get_a_line_each_and_the_rest_load(tmp_path):
    save(tmp_path / "in", "good.json", document(mood="calm"))
    (tmp_path / "in" / "short.json").write_text('{"video": {')
    (tmp_path / "in" / "other.json").write_text('{"name": "x"}')
    done = run("load", tmp_path / "in", "--store", tmp_path / "s", status=1)
    warning, other, short, summary = done.stderr.splitlines()
    assert done.stdout == "" and "annotation.mood" in warning
    assert (
        "other.json: is not a CASCADE annotation" in other and "short.json: is cut short" in short
    )
    assert summary.startswith("1 added, 0 replaced, 0 unchanged, 2 not loaded.")


def test_clips_with_violations_load_unless_strict(store):
    causeless = document("a", action="oxd:Stop")
    [problem] = store.load(causeless, document("b"), strict=True).problems
    assert "--strict" in problem.cause and store.clip_ids() == ["b"]
    assert store.load(causeless).clips_with_violations == 1
    [violation] = [f for f in store.findings("a") if f.severity == "violation"]
    assert violation.pointer.startswith("/annotation/ego_vehicle/actions/0")
    assert store.load(ignore=violation.rule).clips_with_violations == 0
    assert store.load(document("c", action="oxd:Stop")).clips_with_violations == 0
    assert store.load(forget=violation.rule).clips_with_violations == 2


def test_the_store_remembers_axioms_and_applies_them_to_every_clip(store, tmp_path):
    axioms = tmp_path / "acme.ttl"
    text = """<https://w3id.org/cascade-rdf/ontology#DrivingInLane>
        <http://www.w3.org/2000/01/rdf-schema#subClassOf> <https://example.org/{}> ."""
    count = "SELECT (COUNT(*) AS ?n) {{ ?x a <https://example.org/{}> }}"
    store.load(document("a"))
    axioms.write_text(text.format("Cruise"))
    store.load(ontology=axioms)
    axioms.write_text(text.format("Glide"))
    store.load(document("b"))
    assert store.query(count.format("Cruise")).rows == [(2,)]
    store.load(ontology=axioms)
    assert [store.query(count.format(name)).rows for name in ("Cruise", "Glide")] == [
        [(0,)],
        [(2,)],
    ]
    version = store.version
    axioms.write_text("not Turtle")
    with pytest.raises(UsageError, match=r"acme\.ttl"):
        store.load(document("c"), ontology=axioms)
    assert (store.version, store.clip_ids()) == (version, ["a", "b"])
    store.load(forget="acme.ttl")
    assert store.query(count.format("Glide")).rows == [(0,)]


def test_remove_takes_all_or_none(store):
    store.load(document("a"))
    only_a = everything(store)
    store.load(document("b"))
    with pytest.raises(NotFoundError):
        store.remove("b", "c")
    assert store.clip_ids() == ["a", "b"]
    run("remove", "b", "--store", store.directory)
    assert store.clip_ids() == ["a"] and everything(store) == only_a
    assert store.load(document("b")).added == 1


def test_a_store_keeps_its_base(tmp_path):
    with Store(tmp_path / "s", create=True, base="https://example.org/lab") as store:
        store.load(document("a"))
    with Store(tmp_path / "s") as store:
        assert store.query("SELECT ?c { ?c a cascade:Clip }").rows == [
            ("https://example.org/lab/a",)
        ]
    with pytest.raises(UsageError, match="names its clips under"):
        Store(tmp_path / "s", base="https://example.org/other/")


def test_the_index_is_rebuilt_from_the_catalogue_whatever_the_limits_are_now(tmp_path):
    (tmp_path / "g.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    with Store(tmp_path / "s", create=True) as store:
        store.load(document("a", conditions=[span(0, 1)] * 3), document("b"))
        store.attach(tmp_path / "g.nt", "urn:g")
        store.remove("b")
        before, findings = everything(store), store.findings("a")
    shutil.rmtree(tmp_path / "s" / "index")
    with Store(tmp_path / "s", limits=Limits(clip_segments=1)) as store:
        assert (everything(store), store.findings("a")) == (before, findings)


def test_only_a_store_is_opened_and_only_an_empty_folder_becomes_one(tmp_path):
    assert "no store" in run("query", "ASK {}", "--store", tmp_path, status=2).stderr
    (tmp_path / "thesis.tex").touch()
    assert "not empty" in run("load", EXAMPLE_CLIPS, "--store", tmp_path, status=2).stderr
    Store(tmp_path / "s", create=True).close()
    with closing(sqlite3.connect(tmp_path / "s" / "catalogue.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(UsageError, match="store format 2"):
        Store(tmp_path / "s")
    (tmp_path / "s" / "catalogue.sqlite").write_bytes(b"damaged" * 999)
    assert "catalogue.sqlite" in run("query", "ASK {}", "--store", tmp_path / "s", status=1).stderr


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import cascade_rdf\n"
        "store = cascade_rdf.Store('store', create=True)\n"
        "store.load(cascade_rdf.generate(250), jobs=2)\n"
        "print(store.query('SELECT ?c { ?c a cascade:Clip }').to_pandas().shape)\n"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("(250, 1)\n", "")


def test_a_persons_work_is_protected_however_human_is_typed(tmp_path):
    with Store(tmp_path, create=True) as store:
        store.load(document(generated_by="Human "))
        assert store.load(document(generated_by="a model")).replaced == 0
        assert store.load(document(generated_by="human")).replaced == 1


def test_an_absent_clip_does_not_pass_for_one_without_findings(example_store):
    with pytest.raises(NotFoundError):
        example_store.findings("absent")
