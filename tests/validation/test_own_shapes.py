"""`--shapes`: a lab's own rules, on the compiler where it can run them and else on pySHACL."""

import pytest
import rdflib

from cascade_rdf import UsageError, validate
from cascade_rdf.names import PREFIXES
from cascade_rdf.validation.lab import lab_shapes
from cascade_rdf.validation.shacl import Validator
from tests.validation.scene import CAR, DRIVE, OFFICER, SCENE, STOP, as_turtle, edited

HEADER = "".join(
    f"@prefix {name}: <{iri}> .\n" for name, iri in (PREFIXES | {"lab": "urn:lab:"}).items()
)
NAMED = """lab:named a sh:NodeShape ; sh:targetClass cascade:Agent ;
    sh:property [ sh:path cascade:nickname ; sh:minCount 1 ; sh:message "Agents need a name." ] ."""
#: Gives no finding, but is beyond the compiler.
EXOTIC = "lab:exotic sh:targetClass cascade:Clip ; sh:xone ( [ sh:class cascade:Clip ] ) ."


def query(text):
    declared = f'[ sh:prefix "cascade" ; sh:namespace "{PREFIXES["cascade"]}"^^xsd:anyURI ]'
    return f'sh:prefixes [ sh:declare {declared} ] ; sh:select """{text}"""'


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "lab.ttl").write_text(HEADER + text)
        return tmp_path / "lab.ttl"

    return write


@pytest.fixture(params=["compiled", "pySHACL"])
def shapes(request, write):
    def on_this_engine(text):
        path = write(text + (EXOTIC if request.param == "pySHACL" else ""))
        compiled = isinstance(lab_shapes((path.read_text(),)).validator, Validator)
        assert compiled == (request.param == "compiled")
        return path

    return on_this_engine


def said(report):
    return [(one.rule, one.severity, one.pointer, one.message) for one in report.findings]


def test_own_shapes_add_findings_that_can_be_waived(shapes):
    named = edited({CAR: {"name": "taxi"}})
    assert said(validate(named, shapes=shapes(NAMED))) == [
        ("named", "violation", OFFICER, "Agent2: Agents need a name.")
    ]
    assert validate(named, shapes=shapes(NAMED), ignore="named").conforms


def test_a_query_sees_one_clip_and_the_ontology(shapes):
    select = query("""SELECT $this ?kind (COUNT(DISTINCT ?other) AS ?agents) WHERE {
        $this a/<http://www.w3.org/2000/01/rdf-schema#label> ?kind .
        ?other cascade:amount ?amount } GROUP BY $this ?kind""")
    path = shapes(f"""lab:crowd sh:targetClass cascade:Vehicle ; sh:severity sh:Warning ;
        sh:sparql [ sh:message "A {{?kind}} among {{?agents}}" ; {select} ] .""")
    report = validate(SCENE, edited(clip_id="twin"), shapes=path)
    assert said(report) == [("crowd", "warning", CAR, "Agent1: A car among 2")] * 2


def test_division_loses_no_row(shapes):
    select = query("""SELECT $this WHERE {
        $this cascade:startSeconds ?start ; cascade:endSeconds ?end
        FILTER (?start / ?end < 0.01) }""")
    path = shapes(f"lab:early sh:targetClass cascade:Action ; sh:sparql [ {select} ] .")
    assert [one.pointer for one in validate(SCENE, shapes=path).findings] == [DRIVE]


def test_terms_that_the_shapes_mention_may_be_used(shapes):
    path = shapes("lab:grip sh:targetClass cascade:Road ; sh:path lab:friction ; sh:minCount 1 .")
    extended = as_turtle("<Environment1> <urn:lab:friction> 0.7 .")
    assert [one.rule for one in validate(extended).findings] == ["unknown-property"]
    assert validate(extended, shapes=path).findings == []


def test_a_sparql_target_is_not_passed_over(write):
    select = query("SELECT ?this WHERE { ?this a cascade:Stop }")
    path = write(f"""lab:flagged a sh:NodeShape ; sh:target [ a sh:SPARQLTarget ; {select} ] ;
        sh:property [ sh:path cascade:illegal ; sh:minCount 1 ] .""")
    assert [(one.rule, one.pointer) for one in validate(SCENE, shapes=path).findings] == [
        ("flagged", STOP)
    ]


def test_shapes_as_a_graph_with_no_message():
    graph = rdflib.Graph().parse(
        data=HEADER
        + "lab:one sh:targetClass cascade:Road ; sh:path cascade:laneCount ; sh:maxInclusive 1 ."
    )
    [finding] = validate(SCENE, shapes=graph).findings
    assert finding.message == "Environment1 breaks the MaxInclusive constraint on num_lanes with 2"


# The address is never called: each of these is refused when the shapes are read.
_SERVICE = "SELECT $this WHERE { SERVICE <urn:lab:peer> { ?s ?p ?o } }"
_ON_CLIPS = "lab:s sh:targetClass cascade:Clip ; "


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (NAMED.replace("minCount", "minCont"), 'Did you mean "sh:minCount"'),
        (NAMED.replace("cascade:Agent", "cascade:Agnet"), 'Did you mean "cascade:Agent"'),
        (NAMED.replace("cascade:Agent", "cascade:EgoAction"), "derived"),
        ("lab:idle a sh:NodeShape ; sh:nodeKind sh:IRI .", "check nothing"),
        (NAMED[:-5], "not valid Turtle"),
        (NAMED.replace("minCount 1", 'minCount "one"'), "cannot be used"),
        (_ON_CLIPS + 'sh:pattern "(" .', "cannot be used"),
        (_ON_CLIPS + f"sh:sparql [ {query('SELECT $this WHERE { ?s nope:p ?o }')} ] .", "nope"),
        (_ON_CLIPS + f"sh:sparql [ {query(_SERVICE)} ] .", "SERVICE"),
        (_ON_CLIPS + f"sh:target [ a sh:SPARQLTarget ; {query(_SERVICE)} ] .", "SERVICE"),
        (_ON_CLIPS + f"sh:sparql [ {query('SELECT $this FROM <urn:lab:g> {}')} ] .", "FROM"),
    ],
    ids=range(11),
)
def test_shapes_that_cannot_work_are_refused(write, text, words):
    with pytest.raises(UsageError, match=words):
        validate(SCENE, shapes=write(text))
