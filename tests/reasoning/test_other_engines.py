"""Stock owlrl and pySHACL derive the same triples."""

from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.reasoning import derive, rules_turtle
from cascade_rdf.reasoning.closure import Closure
from cascade_rdf.reasoning.knowledge import knowledge, lines_of
from cascade_rdf.shards import Recipe, Shard
from cascade_rdf.synthesis import generate
from tests.reasoning import oracles
from tests.reasoning.clips import Sketch
from tests.reasoning.test_scenarios import CASES
from tests.support import run

#: Defined as unions, which are not among the kinds of axiom that owlrl is given.
UNIONS = ("#Braking>", "#VulnerableRoadUser>")
#: Their filters nest, which engines are apt to read differently, so every case is compared.
INTRICATE = ("MovingAgainstRed", "YellowLightDilemma")


def tangle():
    """Two cycles that share an action, with a short cut and a tail."""
    sketch = Sketch("tangle").thing("sign", "StopSign")
    causes = {"a": ["b", "c"], "b": ["c", "a"], "c": ["d"], "d": ["a", "sign"]}
    for name, because in causes.items():
        sketch.agent(name.upper()).action(name, name.upper(), "Stop", because=because)
    return sketch.action("e", "Ego", "Stop", because=["b"]).clip()


def compare(clips, closure):
    asserted = "".join(clip.triples for clip in clips)
    ours = oracles.by_value("".join(derive(Shard(clips), Recipe())))
    assert ours
    assert oracles.by_value(closure(asserted)) - oracles.by_value(asserted) == ours


def test_the_axioms_entail_what_owlrl_says(examples):
    shard = Shard([*examples, tangle()])
    asserted = "".join(clip.triples for clip in shard.clips)
    closure = Closure(shard.graph, set(lines_of(shard.graph)))
    knowledge().shipped_plan.apply_axioms(closure)
    ours = "\n".join(line for line in closure.derived if not any(u in line for u in UNIONS))
    assert all(term in ours for term in ("#Entity>", "#causedBy>", "#causes>", "#hasHead>"))
    theirs = oracles.by_value(oracles.owl_closure(asserted, oracles.hierarchy()))
    assert theirs - oracles.by_value(asserted) == oracles.by_value(ours)


def test_owlrl_has_nothing_to_add_to_what_the_rules_derive(examples):
    clip = next(clip for clip in examples if clip.iri.endswith("ego-runs-red-light"))
    whole = clip.triples + derive(Shard([clip]), Recipe())[0]
    closed = oracles.owl_closure(whole, oracles.hierarchy())
    assert oracles.by_value(closed) == oracles.by_value(whole)


def test_pyshacl_derives_the_same_from_the_printed_rules(examples):
    synthetic = Shard.read(read_documents(generate(4, seed=3, stage=2)), Recipe()).clips
    sketches = [
        build(Sketch(f"{name}-{n}")).clip()
        for name, (_, *builds) in CASES.items()
        for n, build in enumerate(builds if name in INTRICATE else [builds[0], builds[-1]])
    ]
    stock = oracles.StockShacl(run("schema", "rules").stdout)
    compare([*examples, *synthetic, *sketches, tangle()], stock.closure)


def test_pyshacl_does_so_with_rdflibs_own_sparql_too():
    clip = (
        Sketch()
        .agent("car")
        .action("stop", "Ego", "Stop", 0, 5, because=["yield"])
        .action("yield", "car", "Yield", 2, 7.5, because=["stop", "Unknown"])
        .clip()
    )
    compare([clip], oracles.StockShacl(rules_turtle()).closure_on_rdflib)
