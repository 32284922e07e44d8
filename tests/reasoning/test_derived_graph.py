"""Chains, who affects whom, and time, against answers worked out without SPARQL."""

from decimal import Decimal
from itertools import permutations

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cascade_rdf.annotation.sources import Upload, read_documents
from cascade_rdf.names import CASCADE, XSD
from cascade_rdf.reasoning import derive
from cascade_rdf.shards import Recipe, Shard
from cascade_rdf.vocabulary import vocabulary
from tests.reasoning.clips import Facts, Sketch, chain
from tests.reasoning.oracles import by_value
from tests.support import run, shared

links = st.sets(st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef")), max_size=10)


def linked(pairs):
    """Cars A to F, each with one action, a to f."""
    sketch = Sketch()
    for name in "abcdef":
        because = sorted(cause for effect, cause in pairs if effect == name)
        sketch.agent(name.upper()).action(name, name.upper(), "Stop", because=because)
    return sketch


def distances(pairs):
    found, frontier, hops = {}, set(pairs), 0
    while frontier:
        hops += 1
        found |= dict.fromkeys(frontier, hops)
        frontier = {(a, d) for a, b in frontier for c, d in pairs if b == c} - found.keys()
    return found


def as_rdf(sketch, old="", new=""):
    """The sketch given as N-Triples, with an edit."""
    triples = sketch.clip().triples
    assert old in triples
    upload = Upload("clip.nt", triples.replace(old, new).encode())
    (clip,) = Shard.read(read_documents([upload]), Recipe()).clips
    return clip


@given(links)
@example({("a", "a")})
@example({("a", "b"), ("b", "c"), ("c", "a"), ("a", "c"), ("c", "d")})
def test_causes_roots_and_shortest_hop_counts(pairs):
    derived, hops = linked(pairs).derived(), distances(pairs)
    assert derived.pairs("causedBy") == set(hops)
    assert derived.pairs("causes") == {(cause, effect) for effect, cause in hops}
    assert derived.pairs("causedByEntity") == {(effect, cause.upper()) for effect, cause in hops}
    assert derived.pairs("rootCause") == {pair for pair in hops if pair[1] not in dict(pairs)}
    effects, causes = dict(derived.pairs("effect")), dict(derived.pairs("cause"))
    paths = sorted(((effects[p], causes[p]), int(n)) for p, n in derived.pairs("hops"))
    assert paths == sorted(hops.items())


@given(links)
@example({("a", "b"), ("b", "c"), ("a", "c")})
@example({("a", "b"), ("b", "a"), ("b", "c"), ("d", "a")})
def test_chain_depth_is_the_longest_chain_and_never_more(pairs):
    def longest(path):
        onward = (cause for effect, cause in pairs if effect == path[-1] and cause not in path)
        return max((longest(path + cause) for cause in onward), default=len(path) - 1)

    (depth,) = map(int, linked(pairs).derived().values("clip", "chainDepth"))
    reach, deepest = distances(pairs), max(map(longest, "abcdef"))
    mutual = [a for a, b in reach if a != b and (b, a) in reach]
    if len(mutual) == len(set(mutual)):  # no cycle has more than two actors
        assert depth == deepest
    else:
        assert 1 <= depth <= deepest


def test_a_chain_longer_than_any_limit_on_rounds():
    derived = chain(110).derived()
    assert derived.values("stop0", "rootCause") == {"stop110"}
    assert derived.values("stop0/path/stop110", "hops") == {"110"}
    assert derived.values("clip", "chainDepth") == {"110"}


def test_a_head_brings_its_light_and_a_placeholder_is_no_entity():
    sketch = Sketch().head(("red", "Red", 0, 20)).agent("van", "Truck").thing("sign", "StopSign")
    sketch.action("wait", "van", "Stop", because=["red", "sign", "Unknown"])
    derived = sketch.action("stop", "Ego", "Stop", because=["wait"]).derived()
    assert derived.values("wait", "becauseOfEntity") == {"head1", "light", "sign"}
    assert derived.values("stop", "becauseOfEntity") == {"van"}
    assert derived.values("stop", "causedByEntity") == {"van", "head1", "light", "sign"}
    assert derived.values("stop", "rootCause") == {"red", "sign", "wait/becauseOf/unknown"}


def test_who_affects_whom_by_each_kind_of_link():
    sketch = Sketch().head(("red", "Red", 0, 20)).agent("car").thing("cone", "TrafficCone")
    sketch.action("stop", "Ego", "Stop", 0, 9, because=["red"]).influence("felt", "car", ["cone"])
    sketch.action("go", "Ego", "Creep", 9, 20, because=["stop"])
    derived = sketch.action("yield", "car", "Yield", target=["Ego"]).derived()
    assert derived.pairs("affectsAsCause") == {("light", "Ego")}
    assert derived.pairs("affectsAsInfluence") == {("cone", "car")}
    assert derived.pairs("affectsAsTarget") == {("Ego", "car")}
    assert derived.values("car", "affectedBy") == {"Ego", "cone"}
    assert derived.pairs("chainDepth") == {("Ego", "1"), ("car", "2"), ("clip", "2")}


#: Allen's definitions, for intervals (a, b) and (c, d), each with its inverse.
ALLEN = {
    ("Before", "After"): lambda a, b, c, d: b < c,
    ("Meets", "MetBy"): lambda a, b, c, d: b == c,
    ("Overlaps", "OverlappedBy"): lambda a, b, c, d: a < c < b < d,
    ("Starts", "StartedBy"): lambda a, b, c, d: a == c and b < d,
    ("During", "Contains"): lambda a, b, c, d: c < a and b < d,
    ("Finishes", "FinishedBy"): lambda a, b, c, d: c < a and b == d,
    ("Equals", "Equals"): lambda a, b, c, d: (a, b) == (c, d),
}


def test_all_thirteen_allen_relations_are_exact():
    moments = ["0", "0.1", "0.3", "0.300000001", "12"]
    spans = {f"p{n}": span for n, span in enumerate(permutations(moments, 2))}
    spans |= {"twin": ("0.10", "0:12.0"), "instant": ("0.3", "0.3"), "vague": ("soon", "12")}
    sketch = Sketch()
    for name, span in spans.items():
        sketch.property(name, "Ego", "SlowProperty", *span)
    derived = sketch.derived()
    times = {n: tuple(Decimal(t.removeprefix("0:")) for t in spans[n]) for n in list(spans)[:-1]}
    proper = {name: (start, end) for name, (start, end) in times.items() if start < end}
    for (name, inverse), holds in ALLEN.items():
        pairs = {(x, y) for x, y in permutations(proper, 2) if holds(*proper[x], *proper[y])}
        assert pairs
        assert derived.pairs(f"interval{name}") == pairs
        assert derived.pairs(f"interval{inverse}") == {(y, x) for x, y in pairs}
    durations = {name: Decimal(value) for name, value in derived.pairs("durationSeconds")}
    assert durations == {name: end - start for name, (start, end) in proper.items()}
    assert derived.pairs("concurrentWith") == {
        (x, y)
        for x, y in permutations(proper, 2)
        if max(proper[x][0], proper[y][0]) < min(proper[x][1], proper[y][1])
    }


def test_while_reaches_other_segments_and_entities_but_allen_does_not():
    sketch = Sketch().condition("WetCondition", 0, 8).agent("car", "Car", 4, 6)
    derived = sketch.agent("late", "Car", 5, 9).action("stop", "Ego", "Stop", 0, 5).derived()
    others = {("stop", "condition"), ("stop", "road"), ("stop", "car")}
    assert derived.pairs("concurrentWith") == others | {(y, x) for x, y in others}
    assert not any(predicate.startswith("interval") for _, predicate, _ in derived.triples)


def test_a_segment_with_two_starts_takes_no_part_in_time():
    sketch = Sketch().action("a", "Ego", "Stop", 1, 5).action("b", "Ego", "Creep", 5, 9)
    start = f'<{CASCADE}startSeconds> "1"^^<{XSD}decimal> .\n'
    second = f"<{sketch.clip().iri}/a> " + start.replace('"1"', '"2"')
    clip = as_rdf(sketch, start, start + second)
    derived = Facts(derive(Shard([clip]), Recipe())[0], clip.iri)
    assert derived.pairs("durationSeconds") == {("b", "4")}
    assert not derived.pairs("intervalMeets")


def test_the_states_showing_during_an_influence():
    sketch = Sketch().head(("green", "Green", 0, 4), ("red", "Red", 4, 9), ("late", "Green", 9, 20))
    sketch.head(("arrow", "Red", 0, 20)).influence("felt", "Ego", ["light"], 2, 9)
    sketch.thing("sign", "StopSign").influence("other", "Ego", ["sign"])
    assert sketch.derived().pairs("lightShowing") == {
        ("felt", s) for s in ("green", "red", "arrow")
    }


def test_an_influence_may_name_a_head_or_a_state():
    sketch = Sketch().head(("green", "Green", 0, 4), ("red", "Red", 4, 9)).head(("a", "Red", 0, 9))
    sketch.influence("head", "Ego", ["head1"]).influence("state", "Ego", ["red"])
    expected = {("head", "green"), ("head", "red"), ("state", "red")}
    assert sketch.derived().pairs("lightShowing") == expected


def test_domains_and_ranges_do_not_launder_a_faulty_clip():
    derived = Sketch().thing("sign", "StopSign").action("x", "Ego", "Stop")
    derived = derived.place("in", "Ego", "sign").derived()
    assert derived.values("sign", "type") == {"TrafficSign", "TrafficObject", "Entity"}


def test_a_derived_graph_is_its_clips_alone(examples):
    together = derive(Shard(examples), Recipe())
    assert together == [derive(Shard([clip]), Recipe())[0] for clip in examples]
    declared = {term.iri for term in vocabulary().terms.values()}
    for clip, derived in zip(examples, together, strict=True):
        quads = by_value(derived)
        assert len(quads) == derived.count(" .\n")
        assert not quads & by_value(clip.triples)
        assert all(quad.subject.value.startswith(clip.iri) for quad in quads)
        used = {term.value for quad in quads for term in quad.triple}
        assert {iri for iri in used if iri.startswith(CASCADE)} <= declared
    assert derive(Shard([]), Recipe()) == []


def test_rdf_that_already_states_a_derived_triple_does_not_get_it_again():
    sketch = Sketch().action("x", "Ego", "Stop", 0, 5)
    stated = f'<{sketch.clip().iri}/x> <{CASCADE}durationSeconds> "5.00"^^<{XSD}decimal> .\n'
    line = sketch.clip().triples.partition("\n")[0] + "\n"
    (derived,) = derive(Shard([as_rdf(sketch, line, line + stated)]), Recipe())
    assert "#Action>" in derived
    assert "durationSeconds" not in derived


@pytest.mark.parametrize("shared_node", [f"<{CASCADE}Clip>", '"one clip"'])
def test_rdf_cannot_join_two_clips_through_a_shared_node(shared_node):
    sketches = [Sketch(name).action("x", "Ego", "Stop") for name in ("one", "two")]
    clips = [as_rdf(s, f"inClip> <{s.clip().iri}>", f"inClip> {shared_node}") for s in sketches]
    one, two = derive(Shard(clips), Recipe())
    assert clips[1].iri not in one
    assert clips[0].iri not in two


def test_the_samples_have_the_allen_pairs_that_their_readme_counts(tmp_path):
    run("load", shared("samples"), "--store", tmp_path / "store")
    query = """SELECT (COUNT(*) AS ?n) { VALUES ?p { time:intervalBefore time:intervalDuring }
        ?a a cascade:EgoAction ; ?p ?b . ?b a cascade:AgentAction } GROUP BY ?p ORDER BY ?p"""
    answer = run("query", query, "--store", tmp_path / "store", "--format", "csv").stdout
    assert answer.split() == ["n", "7", "5"]
