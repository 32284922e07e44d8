"""The compiler and stock pySHACL report the same: on spoilt clips, and on arbitrary shapes."""

import contextlib
import random
from collections import Counter
from functools import cache

import pyshacl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import NamedNode, RdfFormat, Store, parse
from rdflib.plugins.sparql import prepareQuery
from rdflib.plugins.sparql.processor import SPARQLProcessor

from cascade_rdf import convert, validate
from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.names import RDFS
from cascade_rdf.shards import Recipe, Shard
from cascade_rdf.validation import PROFILES, shapes_turtle
from cascade_rdf.validation.checks import profile_results
from cascade_rdf.validation.rulebook import rulebook
from cascade_rdf.validation.shacl import DataGraph, Hierarchy, ShapesGraph, Validator
from cascade_rdf.validation.shacl.reference import ReferenceValidator
from cascade_rdf.vocabulary import vocabulary
from tests.validation.mistakes import FULL_ONLY, LEGAL, RDF_VIOLATIONS, VIOLATIONS, WARNINGS
from tests.validation.scene import CREEP, STOP, as_turtle, at, document_of, edited

EDITS = [case[1] for case in (*VIOLATIONS, *WARNINGS[1:], *FULL_ONLY)] + list(LEGAL.values())


@pytest.fixture(autouse=True)
def _parse_each_query_once(monkeypatch):
    """pySHACL has rdflib parse a constraint anew for each node, which is most of its time."""
    stock = SPARQLProcessor.query
    monkeypatch.setattr(
        SPARQLProcessor, "query", lambda self, text, *a, **k: stock(self, _prepared(text), *a, **k)
    )


_prepared = cache(prepareQuery)


def mutant(seed, mistakes=14):
    """The scene with some known mistakes, and some times moved at random."""
    chance = random.Random(seed)
    document = edited(clip_id=f"mutant-{seed}")
    for edits in chance.sample(EDITS, mistakes):
        for pointer, changes in edits.items():
            with contextlib.suppress(LookupError):  # an earlier mistake removed the record
                record, source = at(document, pointer), at(edited(edits), pointer)
                for key in changes:
                    record[key] = source.get(key)

    def jitter(value):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(inner, dict | list):
                jitter(inner)
            elif str(key).endswith("timestamp") and chance.random() < 0.1:
                value[key] = f"0:{chance.choice([0, 0.1, 4, 6.1, 6.2, 6.4, 9, 14, 19.9, 20, 21])}"

    jitter(document)
    return document


def tally(results):
    """Through rdflib's terms, in which the two engines' spellings of a number are one."""
    return Counter(
        (one.shape, one.component, one.severity, one.focus, _value(one.value)) for one in results
    )


def _value(term):
    number = hasattr(term, "datatype") and term.datatype.value.endswith("#decimal")
    with contextlib.suppress(ValueError):
        return float(term.value) if number else term
    return term


@cache
def reference(profile):
    return ReferenceValidator(rulebook(profile).graph, vocabulary().triples)


def check_agreement(shard, profile):
    found = profile_results(shard, Recipe(profile=profile))
    expected = [
        result
        for clip in shard.clips
        for result in reference(profile).validate(parse(clip.triples, RdfFormat.N_TRIPLES))
    ]
    assert tally(found) == tally(expected)
    return found


@pytest.mark.parametrize("profile", PROFILES)
def test_spoilt_clips_in_one_shard(profile):
    seeds = range(3) if profile == "full" else range(3, 5)
    shard = Shard.read([document_of(mutant(seed)) for seed in seeds], Recipe())
    found = check_agreement(shard, profile)
    assert len({rulebook(profile).rule_of(one.shape) for one in found}) > 12


def test_spoilt_rdf():
    # Against SPARQL, rdflib puts text and numbers in order, so a time as text gives it echoes.
    cases = [case for case in RDF_VIOLATIONS if ":endSeconds '" not in case[1]]
    added = " ".join(add for _, add, _, _ in cases)
    dropped = dict.fromkeys(one for _, _, drop, _ in cases for one in drop)
    shard = Shard.read(read_documents([as_turtle(added, dropped)]), Recipe())
    assert len(check_agreement(shard, "stage1")) > 12


def test_the_exported_shapes_run_unchanged_with_the_ontology_beside_the_data(tmp_path):
    document = edited(
        {
            STOP: {"type": "oxd:NotMove", "because_of": [], "start_timestamp": "0:6.8"},
            CREEP: {"end_timestamp": "0:19.9"},
        }
    )
    convert(document, to="turtle", output=tmp_path / "scene.ttl")
    conforms, report, text = pyshacl.validate(
        rdflib.Graph().parse(tmp_path / "scene.ttl"),
        shacl_graph=rdflib.Graph().parse(data=shapes_turtle("stage1")),
        ont_graph=rdflib.Graph().parse(data=vocabulary().turtle()),
    )
    theirs = sorted(shape.fragment for shape in report.objects(None, rdflib.SH.sourceShape))
    ours = sorted(finding.rule for finding in validate(document).findings)
    assert not conforms and theirs == ours == ["gap", "legacy-value", "missing-cause"]
    assert "starts at 6.8 s" in text


HEADER = """PREFIX : <urn:x:> PREFIX sh: <http://www.w3.org/ns/shacl#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
"""
PATHS = st.sampled_from(
    [
        ":p",
        ":q",
        "(:p :q)",
        "[sh:inversePath :p]",
        "[sh:oneOrMorePath :p]",
        "[sh:alternativePath (:p :q)]",
    ]
)
ON_VALUES = st.sampled_from(
    [
        *("sh:class :A", "sh:class :B", "sh:class :Absent", "sh:datatype xsd:integer"),
        *("sh:nodeKind sh:IRI", "sh:in (:a :b 1)", "sh:hasValue :b", "sh:minInclusive 2"),
        *("sh:pattern 'b|2'", "sh:maxLength 1", "sh:equals :q", "sh:disjoint :q"),
    ]
)
ON_PATHS = st.sampled_from(["sh:minCount 1", "sh:minCount 2", "sh:maxCount 0", "sh:maxCount 1"])


def _nesting(inner):
    return st.one_of(
        st.builds("sh:not [{}]".format, inner),
        st.builds("sh:node [{}]".format, inner),
        st.builds("sh:or ([{}] [{}])".format, inner, inner),
        st.builds("sh:and ([{}] [{}])".format, inner, inner),
        st.builds("sh:property [sh:path {}; {}]".format, PATHS, inner | ON_PATHS),
        st.builds(
            "sh:property [sh:path {}; sh:qualifiedValueShape [{}]; sh:qualified{}Count 1]".format,
            *(PATHS, inner, st.sampled_from(["Min", "Max"])),
        ),
    )


CONSTRAINTS = st.recursive(
    ON_VALUES | st.builds("sh:property [sh:path {}; {}]".format, PATHS, ON_VALUES | ON_PATHS),
    _nesting,
    max_leaves=4,
)
TARGETS = st.sampled_from(
    [
        "sh:targetClass :A",
        "sh:targetSubjectsOf :p",
        "sh:targetSubjectsOf :p, :q",
        "sh:targetObjectsOf :q",
        "sh:targetNode :a, :z, 1",
    ]
)


def _random_graph(seed):
    chance, nodes = random.Random(seed), [":a", ":b", ":c", ":d"]
    values = [*nodes, 1, 2, "'b'"]
    links = (
        f"{chance.choice(nodes)} :{chance.choice('pq')} {chance.choice(values)} ."
        for _ in range(chance.randint(3, 10))
    )
    return " ".join([":B rdfs:subClassOf :A . :a a :A . :b a :B .", *links])


@settings(max_examples=150)
@given(TARGETS, CONSTRAINTS, st.integers(0, 10**6))
def test_arbitrary_core_shapes(target, constraint, seed):
    shapes = ShapesGraph.from_turtle(f"{HEADER} :S a sh:NodeShape; {target}; {constraint} .")
    store = Store()
    store.load(HEADER + _random_graph(seed), RdfFormat.TURTLE)
    subclasses = store.quads_for_pattern(None, NamedNode(RDFS + "subClassOf"), None)
    data = DataGraph(store, Hierarchy((quad.subject, quad.object) for quad in subclasses))
    found = tally(Validator(shapes).validate(data))
    assert found == tally(ReferenceValidator(shapes).validate(store))


def test_pyshacl_says_when_the_ontology_is_left_out():
    conforms, _, text = pyshacl.validate(
        rdflib.Graph().parse(data=as_turtle().content, format="turtle"),
        shacl_graph=rdflib.Graph().parse(data=shapes_turtle(), format="turtle"),
    )
    assert not conforms and text.count("The ontology is missing") == 1
