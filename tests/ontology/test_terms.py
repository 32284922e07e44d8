"""The ontology against the counts and lists of the paper's Appendix A and the published format."""

import re
from collections import Counter

import pytest
import rdflib

from cascade_rdf.annotation.forms import CLIP, TYPE, Field
from cascade_rdf.names import CASCADE, TIME
from cascade_rdf.vocabulary import vocabulary
from tests.support import run, shared

TERMS = vocabulary().terms


def fields(form=CLIP):
    for part in form.flat:
        yield from [part] if isinstance(part, Field) else fields(part.form)


ROOTS = sorted({field.spelling.root for field in fields()} - {None})


@pytest.mark.parametrize(
    ("root", "count"),
    {
        "Agent": 19,
        "Vehicle": 9,
        "Pedestrian": 8,
        "TrafficObject": 23,
        "TrafficSign": 8,
        "Environment": 24,
        "Intersection": 7,
        "ActorProperty": 11,
        "Condition": 9,
        "AgentAmount": 2,
        "ObjectAmount": 5,
        "SignalIntent": 10,
        "LightShape": 6,
    }.items(),
)
def test_the_papers_counts(root, count):
    names = vocabulary().wire_strings(root).values()
    assert sum(not TERMS[name].deprecated for name in names) == count


def test_every_wire_string_of_the_published_format_is_known():
    text = shared("cascade-format.md").read_text()
    tables = text[text.index("### 7.1") : text.index("## 8.")]
    first_cells = re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE)
    listed = {
        string
        for cell in first_cells
        if not cell.startswith("`pending`")  # the status, which is kept as text
        for string in re.findall(
            r"`([^` ][^`]*)`", cell.replace("` (", "`").split(" followed by")[0]
        )
    }
    known = {string for root in ROOTS for string in vocabulary().wire_strings(root)}
    assert len(listed) > 170 and listed <= known


@pytest.mark.parametrize("root", ROOTS)
def test_a_wire_string_means_one_term_in_its_field(root):
    strings = Counter(TERMS[name].wire_string for name in vocabulary().descendants(root))
    assert [string for string, uses in strings.items() if string and uses > 1] == []


def test_qualifiers_are_subclasses():
    assert vocabulary().ancestors("UnprotectedLeftTurn")[:4] == (
        "UnprotectedLeftTurn",
        "LeftTurn",
        "Turn",
        "Action",
    )
    assert vocabulary().is_a("LegacyNotMove", "Stop") and not vocabulary().is_a("Ego", "Agent")


def test_every_term_is_declared_labelled_and_defined():
    assert [
        t.name for t in TERMS.values() if t.kind == "undeclared" or not (t.label and t.definition)
    ] == []
    assert {field.property for field in fields()} - {TYPE} <= TERMS.keys()


def test_the_printed_ontology_stands_alone():
    graph = rdflib.Graph().parse(data=run("schema", "ontology").stdout)
    used = {node for triple in graph for node in triple if isinstance(node, rdflib.URIRef)}
    ours = {node for node in used if node.startswith((CASCADE, TIME))}
    assert ours <= set(graph.subjects(rdflib.RDF.type))
    assert len(list(graph.objects(None, rdflib.OWL.versionIRI))) == 1
    assert not list(graph.objects(None, rdflib.OWL.imports))
