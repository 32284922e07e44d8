"""`cascade-rdf reason`, and the ontology under HermiT."""

import json
import os
import shutil

import pytest

from cascade_rdf.errors import DataError
from cascade_rdf.names import CASCADE, OWL, RDF, RDFS, XSD
from cascade_rdf.reasoning import derive
from cascade_rdf.reasoning.consistency import (
    ConsistencyReport,
    Contradiction,
    Hermit,
    _minimal,
    check_consistency,
)
from cascade_rdf.shards import Recipe, Shard
from tests.reasoning.clips import Sketch
from tests.support import EXAMPLE_CLIPS, need, run


@pytest.fixture
def java(monkeypatch):
    need(shutil.which("java"), "Java")
    # For runs this short, Java's optimising compiler costs more than it saves.
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")


def test_the_ontology_is_consistent_with_the_examples_and_no_class_is_unsatisfiable(java):
    done = run("reason", EXAMPLE_CLIPS)
    clips = len(list(EXAMPLE_CLIPS.glob("*.json")))
    assert done.stdout == f"clips checked: {clips}; inconsistent: 0; unsatisfiable classes: 0\n"


def test_what_is_derived_is_consistent_too(java, examples):
    triples = [clip.triples for clip in examples] + derive(Shard(examples), Recipe())
    assert Hermit().is_consistent("".join(triples))


def test_a_planted_contradiction_is_caught_and_its_file_named(java, tmp_path):
    sketches = {
        "sound": Sketch("sound").agent("it", "Adult").action("x", "it", "Walk"),
        "walking-car": Sketch("walking-car").agent("it", "Car").action("x", "it", "Walk"),
    }
    for name, sketch in sketches.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(sketch.json()))
    (tmp_path / "torn.json").write_text("{")
    done = run("reason", tmp_path, status=1)
    assert done.stdout.splitlines() == [
        f"inconsistent: {tmp_path / 'walking-car.json'}",
        "clips checked: 2; inconsistent: 1; unsatisfiable classes: 0",
    ]
    assert "torn.json" in done.stderr


@pytest.mark.parametrize(
    "planted",
    [
        f"<urn:x> <{RDF}type> <{CASCADE}Car> .\n<urn:x> <{RDF}type> <{CASCADE}Adult> .\n",
        f"<urn:x> <{CASCADE}becauseOf> <urn:y> .\n<urn:y> <{RDF}type> <{CASCADE}Car> .\n",
        "".join(f'<urn:x> <{CASCADE}endSeconds> "{s}"^^<{XSD}decimal> .\n' for s in ("1.5", "2")),
    ],
    ids=["disjoint", "range", "functional"],
)
def test_other_kinds_of_nonsense_are_caught(java, planted):
    assert not Hermit().is_consistent(planted)


def test_own_axioms_can_make_a_class_unsatisfiable_and_imports_are_not_followed(java, tmp_path):
    axioms = tmp_path / "axioms.ttl"
    axioms.write_text(
        f"""<urn:acme> a <{OWL}Ontology> ; <{OWL}imports> <{(tmp_path / "absent.owl").as_uri()}> .
        <https://acme.example/Centaur> a <{OWL}Class> ;
            <{RDFS}subClassOf> <{CASCADE}Adult>, <{CASCADE}Animal> ."""
    )
    assert check_consistency(ontology=[axioms]).unsatisfiable == ["https://acme.example/Centaur"]


def test_what_hermit_cannot_judge_is_a_short_error(java):
    with pytest.raises(DataError, match="HermiT cannot judge it") as caught:
        Hermit().is_consistent(f'<urn:x> <{CASCADE}endSeconds> "soon"^^<{XSD}decimal> .\n')
    assert len(str(caught.value)) < 300


def test_a_conflict_is_narrowed_to_the_facts_that_make_it(java):
    types = [f"<urn:x> <{RDF}type> <{CASCADE}{name}> .\n" for name in ("Adult", "Car", "Entity")]
    found = Contradiction("a.json", "a", Hermit().conflict("".join(types)))
    assert ConsistencyReport(1, [found]).text().splitlines()[:-1] == [
        "inconsistent: a.json",
        "    <urn:x> a cascade:Adult",
        "    <urn:x> a cascade:Car",
    ]


@pytest.mark.parametrize("needed", ["a", "j", "aj", "def", "bcgi"])
def test_narrowing_finds_the_needed_facts_wherever_they_lie(needed):
    assert _minimal([], list("abcdefghij"), set(needed).issubset) == list(needed)


def test_without_java_it_says_so(tmp_path):
    done = run("reason", EXAMPLE_CLIPS, status=2, env=os.environ | {"PATH": str(tmp_path)})
    assert "needs Java" in done.stderr


def test_shards_on_several_workers_make_one_report_in_order(java):
    """A repeated id starts a new shard."""
    kinds = ["Adult", "Car", "Adult", "Car", "Adult"]
    clips = [Sketch("c").agent("it", kind).action("x", "it", "Walk").json() for kind in kinds]
    report = check_consistency(clips, jobs=2)
    assert (report.clips, len(report.contradictions), report.problems) == (5, 2, [])
