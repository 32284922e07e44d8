"""The W3C SHACL suite: the compiler gives the expected report, or refuses the shapes by name."""

from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from pyoxigraph import BlankNode, NamedNode, RdfFormat, Store, parse

from cascade_rdf.names import RDFS
from cascade_rdf.validation.shacl import (
    DataGraph,
    Hierarchy,
    ShapesGraph,
    UnsupportedError,
    Validator,
    sh,
)
from tests.support import shared

MF = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"
SHT = "http://www.w3.org/ns/shacl-test#"
PARTS = ("sourceShape", "sourceConstraintComponent", "resultSeverity", "focusNode")

#: Every test that is refused, by the construct that the refusal names.
REFUSED = {
    "$shapesGraph in sh:select": ["sparql/pre-binding/shapesGraph-001"],
    "AS $this in sh:select": ["sparql/pre-binding/unsupported-sparql-005"],
    "MINUS in sh:select": ["sparql/pre-binding/unsupported-sparql-001"],
    "SELECT in sh:select": [
        "sparql/pre-binding/pre-binding-006",
        "sparql/pre-binding/unsupported-sparql-004",
    ],
    "SERVICE in sh:select": ["sparql/pre-binding/unsupported-sparql-003"],
    "VALUES in sh:select": ["sparql/pre-binding/unsupported-sparql-002"],
    "sh:datatype xsd:byte": ["core/property/datatype-ill-formed"],
    "sh:languageIn": ["core/node/languageIn-001", "core/property/languageIn-001"],
    "sh:parameter": [
        "sparql/component/optional-001",
        "sparql/component/propertyValidator-select-001",
        "sparql/component/validator-001",
        "sparql/pre-binding/unsupported-sparql-006",
    ],
    "sh:qualifiedValueShapesDisjoint": [
        "core/node/qualified-001",
        "core/property/qualifiedMinCountDisjoint-001",
        "core/property/qualifiedValueShapesDisjoint-001",
    ],
    "sh:uniqueLang": ["core/property/uniqueLang-001", "core/property/uniqueLang-002"],
    "sh:xone": ["core/complex/shacl-shacl", "core/node/xone-001", "core/node/xone-duplicate"],
    "sh:zeroOrMorePath": ["core/path/path-complex-001", "core/path/path-zeroOrMore-001"],
    "sh:zeroOrOnePath": ["core/path/path-zeroOrOne-001"],
}


def read(iri):
    path = Path(url2pathname(urlsplit(iri.value).path))
    store = Store()  # the expected values are then spelt as the store spells the data
    quads = list(parse(path=path, format=RdfFormat.TURTLE, base_iri=iri.value))
    store.extend(quads)
    return store, ShapesGraph(quads)


def entries(manifest):
    store, _ = read(manifest)
    graph = ShapesGraph(store)
    for included in graph.values(manifest, NamedNode(MF + "include")):
        yield from entries(included)
    for head in graph.values(manifest, NamedNode(MF + "entries")):
        for entry in graph.members(head):
            yield graph, entry


def comparable(*terms):
    return tuple("[]" if isinstance(term, BlankNode) else term for term in terms)


def outcome(graph, entry):
    """None if the test passes; else the refusal, or the difference from the expected report."""
    action = graph.value(entry, NamedNode(MF + "action"))
    store, _ = read(graph.value(action, NamedNode(SHT + "dataGraph")))
    _, shapes = read(graph.value(action, NamedNode(SHT + "shapesGraph")))
    try:
        validator = Validator(shapes)
    except UnsupportedError as refusal:
        return str(refusal)
    report = graph.value(entry, NamedNode(MF + "result"))
    if report == NamedNode(SHT + "Failure"):
        return "accepted shapes that the suite says must fail"
    subclasses = store.quads_for_pattern(None, NamedNode(RDFS + "subClassOf"), None)
    data = DataGraph(store, Hierarchy((quad.subject, quad.object) for quad in subclasses))
    found = Counter(
        comparable(one.shape, one.component, one.severity, one.focus, one.path, one.value)
        for one in validator.validate(data)
    )
    expected = Counter(
        comparable(*(graph.value(result, sh(part)) for part in (*PARTS, "resultPath", "value")))
        for result in graph.values(report, sh("result"))
    )
    return None if found == expected else {"extra": found - expected, "missing": expected - found}


@pytest.fixture(scope="module")
def outcomes():
    root = shared("w3c-tests/shacl").resolve().as_uri() + "/"
    return {
        entry.value.removeprefix(root): outcome(graph, entry)
        for graph, entry in entries(NamedNode(root + "manifest.ttl"))
    }


def test_every_accepted_test_gives_the_expected_report(outcomes):
    refused = {name for names in REFUSED.values() for name in names}
    accepted = {name: result for name, result in outcomes.items() if name not in refused}
    assert len(outcomes) == 120  # the suite's manifests leave out one of its 121 files
    assert {name: result for name, result in accepted.items() if result} == {}


def test_the_rest_are_refused_by_name(outcomes):
    expected = {name: construct for construct, names in REFUSED.items() for name in names}
    assert {name: outcomes[name] for name in expected} == expected
