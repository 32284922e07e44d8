"""Every rule passes on a good clip, and gives exactly one finding for one mistake."""

import pytest
from pyoxigraph import NamedNode

from cascade_rdf import validate
from cascade_rdf.names import CASCADE, OWL, local_name
from cascade_rdf.validation import PROFILES, rules, shapes_turtle
from cascade_rdf.validation.rulebook import PART, RULE, rulebook
from cascade_rdf.validation.shacl import sh
from cascade_rdf.validation.shacl.graph import TYPE
from cascade_rdf.validation.terms import TERM_RULES, derived_terms
from cascade_rdf.vocabulary import vocabulary
from tests.support import EXAMPLE_CLIPS, shared
from tests.validation.mistakes import FULL_ONLY, LEGAL, RDF_VIOLATIONS, VIOLATIONS, WARNINGS
from tests.validation.scene import CAR, DRIVE, EGO, SCENE, as_turtle, at, edited, span


def cases(table):
    return [pytest.param(*case, id=f"{case[0]}-{number}") for number, case in enumerate(table)]


def check_sole_finding(report, rule, severity, pointer, words):
    assert [(one.rule, one.severity, one.pointer) for one in report.findings] == [
        (rule, severity, pointer)
    ], report.text()
    assert words in report.findings[0].message
    assert "{?" not in report.findings[0].message
    assert report.conforms == (severity == "warning")


@pytest.mark.parametrize("profile", PROFILES)
def test_the_scene_passes_every_rule(profile):
    assert validate(SCENE, as_turtle(), profile=profile).findings == []


@pytest.mark.parametrize(("rule", "edits", "pointer", "words"), cases(VIOLATIONS))
def test_violation(rule, edits, pointer, words):
    check_sole_finding(validate(edited(edits)), rule, "violation", pointer, words)
    assert isinstance(at(edited(edits), pointer), dict)


@pytest.mark.parametrize(("rule", "edits", "pointer", "words"), cases(WARNINGS))
def test_warning(rule, edits, pointer, words):
    check_sole_finding(validate(edited(edits)), rule, "warning", pointer, words)


@pytest.mark.parametrize(("rule", "edits", "pointer", "words"), cases(FULL_ONLY))
def test_violation_of_the_full_profile_alone(rule, edits, pointer, words):
    check_sole_finding(validate(edited(edits), profile="full"), rule, "violation", pointer, words)
    lenient = [(one.rule, one.severity) for one in validate(edited(edits)).findings]
    assert lenient == ([(rule, "warning")] if rule == "missing-keypoint" else [])


@pytest.mark.parametrize(("rule", "add", "drop", "words"), cases(RDF_VIOLATIONS))
def test_violation_in_rdf(rule, add, drop, words):
    check_sole_finding(validate(as_turtle(add, drop)), rule, "violation", None, words)


@pytest.mark.parametrize("name", LEGAL)
def test_no_finding(name):
    profiles = ["stage1"] if name == "an unknown duration" else PROFILES
    for profile in profiles:
        assert validate(edited(LEGAL[name]), profile=profile).findings == []


def test_every_rule_has_a_failing_case():
    failing = {case[0] for case in (*VIOLATIONS, *WARNINGS, *FULL_ONLY, *RDF_VIOLATIONS)}
    assert failing == {rule.name for rule in (*rules(), *TERM_RULES)}


def test_every_rule_has_a_message_targets_and_a_section():
    for rule in rules():
        assert rule.message.endswith(".") and rule.section.startswith("A."), rule
        assert rule.targets, rule


def test_the_examples_and_samples_conform():
    report = validate(EXAMPLE_CLIPS, shared("samples"))
    assert len(report.files) > 12 and report.findings == []


def test_the_tolerance_is_stated_only_in_the_ontology():
    assert "0.1" not in shapes_turtle("full")


class TestListsAgreeWithTheOntology:
    """Stock pySHACL copies no annotations of ours from an ontology, so the shapes list these."""

    graph = rulebook("full").graph
    terms = vocabulary().terms

    def test_shapes_use_only_declared_terms(self):
        used = {term.value for quad in self.graph.quads for term in quad.triple}
        assert {
            local_name(iri) for iri in used if iri.startswith(CASCADE) and iri != CASCADE
        } <= set(self.terms)

    def test_general_types_are_those_that_no_json_value_means(self):
        listed = self.graph.members(
            self.graph.value(NamedNode(PART + "OnlyGeneralTypes"), sh("in"))
        )
        typed = ("Agent", "TrafficObject", "Environment", "Action", "ActorProperty")
        under = {
            n
            for root in (*typed, "LightState", "Condition")
            for n in vocabulary().descendants(root)
        }
        general = {name for name in under if not self.terms[name].wire_string}
        assert {local_name(term.value) for term in listed} & under == general

    def test_every_other_needs_a_description(self):
        said = {
            term.value
            for quad in self.graph.quads
            for term in quad.triple
            if rulebook("full").rule_of(quad.subject) == "missing-description"
        }
        for term in self.terms.values():
            covered = any(
                CASCADE + name in said
                for name in vocabulary().ancestors(term.name)
                if self.terms[name].needs_description
            )
            assert covered == term.needs_description, term.name

    def test_every_functional_property_takes_one_value(self):
        shapes = self.graph.values(NamedNode(RULE + "several-values"), sh("property"))
        functional = {
            triple.subject
            for triple in vocabulary().triples
            if (triple.predicate, triple.object) == (TYPE, NamedNode(OWL + "FunctionalProperty"))
        }
        unchecked = functional - {self.graph.value(shape, sh("path")) for shape in shapes}
        assert {term.value for term in unchecked} <= derived_terms()


def test_a_message_does_not_repeat_a_name_as_its_class():
    [finding] = validate(edited({DRIVE: {"type": "oxd:Walk"}})).findings
    assert finding.message == 'EgoAction1 is "walk", which is not an action of the ego'


@pytest.mark.parametrize("profile", PROFILES)
def test_a_window_that_is_too_short_is_one_finding_for_all_tracks(profile):
    report = validate(edited({CAR: {"visibility_end_timestamp": "0:5"}}), profile=profile)
    check_sole_finding(report, "outside-owner", "violation", f"{CAR}/actions/0", "from 1 s to 5 s")


def test_a_segment_that_overruns_further_than_the_actions_is_a_finding_too():
    edits = {f"{CAR}/actions/0": span(1, 10), f"{CAR}/containment/0": span(1, 11)}
    assert [one.pointer for one in validate(edited(edits)).findings] == list(edits)


def test_each_of_many_chained_cycles_is_reported_on_its_first_member():
    actions = [
        {
            "id": f"A{i:02}",
            "type": "fst:Creep",
            "because_of": [f"A{j:02}" for j in (i - 1, i + 1) if j >= 0 and (j < i or j % 4)],
            **span(i, i + 1),
        }
        for i in range(20)
    ]
    report = validate(edited({EGO: {"actions": actions}}))
    assert [(one.rule, one.pointer) for one in report.findings] == [
        ("causal-cycle", f"{EGO}/actions/{i}") for i in range(0, 20, 4)
    ]
