"""`load --rules` and `load --ontology`."""

import re

import pytest

from cascade_rdf.errors import UsageError
from cascade_rdf.reasoning import check_recipe, derive, scenario_matches
from cascade_rdf.shards import Recipe, Shard
from tests.reasoning.clips import Sketch, chain
from tests.support import EXAMPLE_CLIPS, run

ACME = "https://acme.example/terms#"
PREFIXES = f"""
    @prefix acme: <{ACME}> .
    @prefix cascade: <https://w3id.org/cascade-rdf/ontology#> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    @prefix sh: <http://www.w3.org/ns/shacl#> .
    acme:prefixes sh:declare [ sh:prefix "acme" ; sh:namespace "{ACME}" ] .
"""
STOPS = "sh:targetClass cascade:Stop"


def rule(template, where="", target=STOPS, name="rule", more=""):
    return f'''acme:{name} a sh:NodeShape ; {target} ; sh:rule [ a sh:SPARQLRule ; {more}
        sh:prefixes acme:prefixes ;
        sh:construct """CONSTRUCT {{ {template} }} WHERE {{ {where} }}""" ] .'''


def scene(clip_id="sketch"):
    sketch = Sketch(clip_id).agent("car").agent("dog", "Animal").action("run", "dog", "Run", 0, 3)
    sketch.action("halt", "car", "Stop", 1, 3.5, because=["run"])
    return sketch.action("wait", "Ego", "Stop", 2, 12, because=["halt"])


def recipe(*rules, axioms="", **others):
    texts = tuple(PREFIXES + text for text in rules)
    return {"rules": texts, "axioms": (PREFIXES + axioms,) * bool(axioms), **others}


def derived(*rules, sketch=None, **others):
    chosen = recipe(*rules, **others)
    check_recipe(Recipe(**chosen))
    return (sketch or scene()).derived(**chosen)


def test_own_axioms_of_every_kind():
    facts = derived(
        axioms="""cascade:Car rdfs:subClassOf acme:Pkw . acme:Pkw rdfs:subClassOf acme:Kfz .
        acme:Halt owl:equivalentClass cascade:Stop . cascade:Scenario rdfs:subClassOf acme:Case .
        cascade:Animal rdfs:subClassOf cascade:VulnerableRoadUser .
        acme:Beast owl:equivalentClass [ owl:unionOf ( cascade:Animal cascade:Truck ) ] .
        acme:owns owl:inverseOf cascade:ofEntity .
        acme:why owl:equivalentProperty cascade:becauseOf .
        cascade:affects rdfs:subPropertyOf acme:reaches . acme:reaches a owl:TransitiveProperty .
        cascade:becauseOf rdfs:subPropertyOf acme:tied . acme:tied a owl:SymmetricProperty ."""
    )
    assert facts.instances("Pkw") == facts.instances("Kfz") == {"car"}
    assert facts.instances("Halt") == {"halt", "wait"}
    assert facts.instances("Case") == {"wait"}
    assert facts.instances("VulnerableRoadUser") == facts.instances("Beast") == {"dog"}
    assert facts.values("car", "owns") == {"halt"}
    assert facts.values("wait", "why") == {"halt"}
    assert facts.values("dog", "reaches") == {"car", "Ego"}
    assert facts.values("halt", "tied") == {"run", "wait"}


def test_axioms_cannot_join_clips_through_a_value_that_they_share():
    sketches = [scene("one"), scene("two")]
    for sketch in sketches:
        sketch.actors["car"]["amount"] = "Single"
    axioms = """cascade:amount rdfs:subPropertyOf acme:like .
        acme:like a owl:SymmetricProperty, owl:TransitiveProperty ."""
    one, two = derive(Shard([s.clip() for s in sketches]), Recipe(**recipe(axioms=axioms)))
    assert f"#SingleAmount> <{ACME}like>" in one
    assert "/two" not in one
    assert one.replace("/one", "/two") == two


def test_rules_see_shipped_derivations_and_are_closed_under_the_axioms():
    long_stop = rule("$this a acme:LongStop", "$this cascade:durationSeconds ?s FILTER(?s > 5)")
    on_top = rule("?who a acme:Patient", "$this cascade:ofEntity ?who", "sh:targetClass acme:Wait")
    facts = derived(on_top, long_stop, axioms="acme:LongStop rdfs:subClassOf acme:Wait .")
    assert facts.instances("Wait") == {"wait"}
    assert facts.instances("Patient") == {"Ego"}


def test_negation_sees_all_that_an_earlier_order_derives():
    def reach(order):
        onward = "{ $this cascade:becauseOf ?far } UNION { $this acme:far/cascade:becauseOf ?far }"
        return rule("$this acme:far ?far", onward, f"{STOPS} ; sh:order {order}", "z")

    lacking = "?last cascade:recordId 'stop9' FILTER NOT EXISTS { $this acme:far ?last }"
    negation = rule("$this a acme:Apart", lacking, f"{STOPS} ; sh:order 2", "a")
    assert derived(negation + reach(1), sketch=chain(9)).instances("Apart") == {"stop9"}


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("{ FILTER(STRENDS(STR($this), 'halt')) } BIND(1 AS ?v)", {("halt", "1")}),
        ("$this cascade:durationSeconds ?s BIND(0.0 / ?s AS ?v)", {("halt", "0"), ("wait", "0")}),
        ("$this a [ cascade:wireString ?v ]", {("halt", "oxd:Stop"), ("wait", "oxd:Stop")}),
        (
            "$this ?p cascade:EgoAction . cascade:Dirt ?q ?v FILTER(?v = 'dirt'@en)",
            {("wait", "dirt")},
        ),
        (
            "{ SELECT $this (COUNT(*) AS ?v) { $this cascade:causedBy ?c } GROUP BY $this }",
            {("halt", "1"), ("wait", "2")},
        ),
    ],
)
def test_a_rule_means_what_shacl_says(where, expected):
    assert derived(rule("$this acme:v ?v", where)).pairs("v") == expected


def test_a_limit_holds_for_each_focus_node():
    text = rule("$this acme:first ?c", "$this cascade:causedBy ?c . ?c cascade:startSeconds ?s")
    facts = derived(text.replace('}"""', '} ORDER BY ?s LIMIT 1 # the earliest"""'))
    assert facts.pairs("first") == {("wait", "run"), ("halt", "run")}


def test_triple_rules_conditions_and_every_kind_of_target():
    facts = derived(
        """acme:a sh:targetSubjectsOf cascade:becauseOf ; sh:rule [ a sh:TripleRule ;
            sh:subject sh:this ; sh:predicate acme:blames ;
            sh:object [ sh:path ( cascade:becauseOf cascade:ofEntity ) ] ] .
        acme:b sh:targetObjectsOf cascade:becauseOf ; sh:rule [ a sh:TripleRule ;
            sh:condition [ sh:property [ sh:path cascade:becauseOf ; sh:minCount 1 ] ] ;
            sh:subject sh:this ; sh:predicate rdf:type ; sh:object acme:Middle ] .""",
        rule(
            "$this a acme:Early",
            target='sh:target [ sh:select "SELECT ?this { ?this cascade:startSeconds 1.0 }" ]',
        ),
        rule("$this a acme:Never", more="sh:deactivated true ;"),
    )
    assert facts.pairs("blames") == {("wait", "car"), ("halt", "dog")}
    assert facts.instances("Middle") == facts.instances("Early") == {"halt"}
    assert not facts.instances("Never")


def test_a_target_and_its_rule_each_keep_their_own_inline_prefixes():
    facts = derived(f"""acme:r sh:target [ sh:select '''
            PREFIX x: <https://w3id.org/cascade-rdf/ontology#>
            SELECT ?this {{ ?this a x:Run }} # the dog ''' ] ;
        sh:rule [ sh:construct "PREFIX x: <{ACME}> CONSTRUCT {{ ?this a x:Fast }} {{}}" ] .""")
    assert facts.instances("Fast") == {"run"}


def test_blank_nodes_get_lasting_names_in_the_clip():
    noting = rule("$this acme:note [ acme:of [ acme:text 'stop' ] ]", "$this ?any ?thing")
    facts = derived(noting)
    assert len(facts.pairs("note")) == len(facts.pairs("text")) == 2
    assert all(node.startswith("node/") for _, node in facts.pairs("note"))
    assert facts.text == derived(noting).text


def test_a_rule_sees_one_clip_and_repeats_nothing_that_is_stated():
    text = rule(
        "$this acme:beside ?other ; a cascade:Stop ; cascade:endSeconds ?end . "
        "cascade:Car rdfs:subClassOf cascade:Vehicle",
        "?other a cascade:Ego . $this cascade:endSeconds ?end",
    )
    clips = [scene("one").clip(), scene("two").clip()]
    with_rule, without = (derive(Shard(clips), Recipe(**recipe(*r)))[0] for r in ([text], []))
    assert set(with_rule.splitlines()) - set(without.splitlines()) == {
        f"<{clips[0].iri}/{stop}> <{ACME}beside> <{clips[0].iri}/Ego> ."
        for stop in ("halt", "wait")
    }


def test_an_own_scenario_is_explained_like_any_other():
    chosen = recipe(
        rule("$this a acme:ForAnimal", "$this cascade:becauseOfEntity ?x . ?x a cascade:Animal"),
        axioms='acme:ForAnimal rdfs:subClassOf cascade:Scenario ; rdfs:label "for an animal" .',
    )
    own, _ = scenario_matches(scene().clip(), Recipe(**chosen))
    assert (own.label, own.rule, len(own.facts)) == ("for an animal", ACME + "rule", 3)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("acme:rule sh:rule [", "not valid Turtle"),
        ("acme:A rdfs:subClassOf acme:B .", "has no sh:rule"),
        (rule("$this a acme:X", "$this a"), "terms#rule: syntax error at line 1"),
        (rule("$this a oops:X"), "the prefix oops: is not declared"),
        (rule("$this a acme:X", "$this a cascade:Yeild"), "the nearest is cascade:Yield"),
        (rule("$this a acme:X", target="sh:targetClass cascade:Stopp"), "nearest is cascade:Stop"),
        (rule("$this a cascade:CutInn"), "the nearest is cascade:CutIn"),
        (rule("$thsi a acme:X"), "thsi, which nothing in its pattern binds"),
        (rule("$this a acme:X", target="sh:target [ sh:select 'ASK {}' ]"), "SELECT query, not"),
        (rule("$this a acme:X", target="sh:targetclass cascade:Stop"), "has no target"),
        (rule("$this a acme:X", more="sh:conditon acme:c ;"), "sh:conditon is not supported"),
        (rule("$this a acme:X", more="sh:condition acme:c ;"), "is not a shape"),
        (rule("$this a acme:X", more="sh:order 'first' ;"), "must be a number"),
        (rule("$this a acme:X", "SERVICE acme:nowhere { ?s ?p ?o }"), "SERVICE is refused"),
        (rule("$this a acme:X", "GRAPH ?g { ?s ?p ?o }"), "GRAPH is refused"),
        (rule("$this acme:at ?now", "BIND(NOW() AS ?now)"), "NOW is refused"),
        (rule("$this a acme:X", "BIND(acme:it AS $this)"), "must not be assigned"),
        (rule("$this a acme:X", "FILTER(acme:f($this))"), "terms#f"),
        (rule("$this acme:n ?n", "{ SELECT ?n { $this acme:p ?n } }"), "must also select it"),
        (f'acme:r {STOPS} ; sh:rule [ sh:construct "ASK {{}}" ] .', "not ASK"),
        (f"acme:r {STOPS} ; sh:rule [ sh:subject sh:this ] .", "needs one sh:construct"),
        (rule("$this a acme:X") + " acme:loose a sh:SPARQLRule .", "would never run"),
    ],
)
def test_a_malformed_rule_is_refused_with_its_cause(text, complaint):
    with pytest.raises(UsageError, match=complaint):
        check_recipe(Recipe(**recipe(text)))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("acme:A rdfs:subClassOf", "not valid Turtle"),
        ("cascade:Carr rdfs:subClassOf acme:Pkw .", "the nearest is cascade:Car"),
        ("acme:A owl:unionOf acme:B .", "ill-formed list"),
    ],
)
def test_malformed_axioms_are_refused(text, complaint):
    with pytest.raises(UsageError, match=complaint):
        check_recipe(Recipe(**recipe(axioms=text)))


COUNTING = rule("$this cascade:lane 0, ?m", "OPTIONAL { $this cascade:lane ?n } BIND(?n + 1 AS ?m)")
BREEDING = rule(
    "?a a cascade:Stop . ?b a cascade:Stop",
    "BIND(IRI(CONCAT(STR($this), 'a')) AS ?a) BIND(IRI(CONCAT(STR($this), 'b')) AS ?b)",
)
DOUBLING = rule("$this acme:t 'x', ?tt", "OPTIONAL { $this acme:t ?t } BIND(CONCAT(?t, ?t) AS ?tt)")


@pytest.mark.parametrize("text", [COUNTING, BREEDING, DOUBLING], ids=["count", "breed", "double"])
def test_a_rule_with_no_fixed_point_is_stopped(text):
    with pytest.raises(UsageError, match="terms#rule reaches no fixed point on clip sketch"):
        derived(text)


RUNAWAY = rule(
    "$this a acme:X", "?a ?b ?c . ?d ?e ?f . ?g ?h ?i FILTER(CONCAT(STR(?c), STR(?f)) = STR(?i))"
)


def test_a_store_remembers_both_and_a_bad_rule_changes_nothing(tmp_path):
    def file(name, text):
        (tmp_path / name).write_text(PREFIXES + text)
        return tmp_path / name

    def marked():
        query = f"SELECT (COUNT(*) AS ?n) {{ ?x a <{ACME}Pkw>, <{ACME}Marked> }}"
        return run("query", query, *store, "--format", "csv").stdout.split()[1]

    store = ("--store", tmp_path / "store")
    axioms = file("axioms.ttl", "cascade:Car rdfs:subClassOf acme:Pkw .")
    rules = file("rules.ttl", rule("$this a acme:Marked", target="sh:targetClass acme:Pkw"))
    one_car = [EXAMPLE_CLIPS / f"{name}.json" for name in ("highway-cut-in", "two-head-light")]
    run("load", one_car[0], *store, "--ontology", axioms, "--rules", rules)
    run("load", one_car[1], *store)
    assert marked() == "2"
    failed = run("load", EXAMPLE_CLIPS, *store, "--rules", file("bad.ttl", COUNTING), status=2)
    assert "no fixed point" in failed.stderr
    slow = file("slow.ttl", RUNAWAY)
    failed = run("load", *store, "--rules", slow, "--query-timeout", "0.5", status=2)
    assert re.search(r"ran away.*0\.5 s \(--query-timeout", failed.stderr)
    assert marked() == "2"
