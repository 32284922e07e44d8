"""What must hold for any clip, look-alikes and faulty records included."""

import copy
import itertools
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cascade_rdf import generate, read, to_graph
from cascade_rdf.scoring import differences
from cascade_rdf.scoring.assignment import Assignment
from cascade_rdf.scoring.scenes import Scene
from tests.scoring.clips import (
    CAR,
    DRIVE,
    STOP,
    action,
    agent,
    clip,
    damaged,
    disguised,
    influence,
    judged,
    objects_in,
    scored,
    sign,
)
from tests.support import example_documents

REALISTIC = [*example_documents().values(), *generate(30, seed=4, stage=2)]
SOUND_TIMES = [(0, 10)] * 4 + [(0, 12)]
FAULTY_TIMES = [*SOUND_TIMES, (5, 5), (9, 2), ("soon", 10), ("", "")]
seeds = st.integers(0, 10**6)


def look_alikes(seed, faulty=True):
    """Few types and times, so that little but links tells records apart."""
    chance = random.Random(seed)
    times = FAULTY_TIMES if faulty and seed % 2 else SOUND_TIMES
    kinds = [STOP] * 5 + [DRIVE] + ["fst:Stop", ""] * faulty
    signs = [f"s{n}" for n in range(chance.randint(0, 4))]
    owners = [
        [f"a{n}{m}" for m in range(chance.randint(1, 2))] for n in range(chance.randint(1, 5))
    ]
    causes = [*signs, *itertools.chain(*owners), "Unknown", *["other:x", "gone"] * faulty]

    def actions(names):
        return [
            action(name, chance.choice(kinds), *chance.choice(times), *some(causes))
            for name in [*names, *[None] * chance.randint(0, 1)]
        ]

    def some(names):
        return chance.sample(names, min(len(names), chance.randint(0, 2)))

    def influences():
        return [influence(*chance.choice(times), *some(signs))]

    return clip(
        *actions(owners[0]),
        influences=influences(),
        agents=[
            agent(f"car{n}", CAR, *actions(names), influenced_by=influences())
            for n, names in enumerate(owners[1:])
        ],
        objects=[sign(name) for name in signs],
    )


documents = st.sampled_from(REALISTIC) | seeds.map(look_alikes)


def outcomes(scored_clip):
    return Counter((one.kind, one.outcome, one.credit) for one in scored_clip.verdicts)


@settings(max_examples=120)
@given(documents, seeds)
def test_a_renamed_and_shuffled_copy_is_right_throughout(document, seed):
    twin = disguised(document, seed)
    counts = judged(document, twin).counts(conforms=True)
    assert counts[:, 0].any()
    assert (counts[:, 0] == counts[:, 1]).all() and (counts[:, 2] == counts[:, 3]).all()
    assert differences(read(document), read(twin)) == []


@settings(max_examples=80)
@given(documents, seeds)
def test_renaming_and_shuffling_change_no_count(document, seed):
    prediction = damaged(document, seed)
    plain = judged(document, prediction)
    other = judged(disguised(document, seed), disguised(prediction, seed + 1))
    assert (plain.counts(True) == other.counts(True)).all()
    assert outcomes(plain) == outcomes(other)


@settings(max_examples=80)
@given(documents, seeds)
def test_swapping_the_sides_swaps_the_verdicts(document, seed):
    prediction = damaged(document, seed)
    swap = {"missed": "invented", "invented": "missed"}
    backward = outcomes(judged(prediction, document))
    assert outcomes(judged(document, prediction)) == {
        (kind, swap.get(outcome, outcome), credit): count
        for (kind, outcome, credit), count in backward.items()
    }


def test_swapping_the_sides_swaps_precision_and_recall():
    predictions = [damaged(document, 7) for document in REALISTIC]
    forward = scored(REALISTIC, predictions, profile="full")
    backward = scored(predictions, REALISTIC, profile="full")
    assert 0.2 < forward.overall.recall < 0.9
    for one, other in [
        (forward, backward),
        (forward.partial, backward.partial),
        (forward.causal, backward.causal),
        *zip(forward.thresholds.values(), backward.thresholds.values(), strict=True),
    ]:
        for kind, figures in one.kinds.items():
            swapped = other.kinds[kind].recall, other.kinds[kind].precision
            assert (figures.precision, figures.recall) == pytest.approx(swapped)


@settings(max_examples=100)
@given(st.sampled_from(REALISTIC) | seeds.map(lambda seed: look_alikes(seed, False)), seeds)
def test_removing_a_link_costs_that_link_alone(document, seed):
    prediction = disguised(document, seed)
    keys = {"because_of": "because_of", "influencers": "influenced_by"}
    lists = [(key, one[key]) for one in objects_in(prediction) for key in keys if one.get(key)]
    expected = []
    if lists:
        key, references = random.Random(seed).choice(lists)
        references.pop()
        expected = [(keys[key], "missed")]
    misses = judged(document, prediction).misses("c")
    assert [(miss.kind, miss.miss) for miss in misses] == expected


def test_removing_a_link_lowers_recall_by_its_share():
    predictions = copy.deepcopy(REALISTIC)
    causes = [one["because_of"] for one in objects_in(predictions) if one.get("because_of")]
    total = sum(map(len, causes))
    causes[0].pop()
    figures = scored(REALISTIC, predictions).kinds["because_of"]
    assert (figures.precision, figures.recall) == (1, (total - 1) / total)


def ring(*sizes):
    starts = itertools.accumulate([0, *sizes])
    return [(at + n, at + (n + 1) % size) for at, size in zip(starts, sizes) for n in range(size)]  # noqa: B905


def torus(steps):
    cells = list(itertools.product(range(4), repeat=2))
    return [(4 * x + y, 4 * ((x + i) % 4) + (y + j) % 4) for x, y in cells for i, j in steps]


def regular(size, seed):
    orders = (random.Random(seed + n).sample(range(size), size) for n in range(3))
    return [edge for order in orders for edge in zip(order, order[1:] + order[:1], strict=True)]


ROOK = torus([(0, 1), (0, 2), (0, 3), (1, 0), (2, 0), (3, 0)])
SHRIKHANDE = torus([(0, 1), (0, 3), (1, 0), (3, 0), (1, 1), (3, 3)])
#: In each of these, every action has as many causes and effects as every other.
SYMMETRIC = {
    "rings": ring(6, 3, 3),
    "long ring": ring(120),
    "rook": ROOK,
    "shrikhande": SHRIKHANDE,
    "both": ROOK + [(a + 16, b + 16) for a, b in SHRIKHANDE],
    "regular": regular(40, 1),
    "complete": list(itertools.permutations(range(30), 2)),
    "all but partners": [(a, b) for a, b in itertools.permutations(range(30), 2) if a ^ 1 != b],
}


def wired(edges, separate_agents=False):
    actions = [
        action(f"a{n}", STOP, 0, 9, *(f"a{to}" for at, to in edges if at == n))
        for n in sorted({at for at, _ in edges})
    ]
    agents = [agent(f"car{n}", CAR, one) for n, one in enumerate(actions)]
    return clip(agents=agents) if separate_agents else clip(*actions)


@pytest.mark.parametrize("separate_agents", [False, True])
@pytest.mark.parametrize("name", SYMMETRIC)
def test_symmetric_structures_match_their_copies(name, separate_agents):
    document = wired(SYMMETRIC[name], separate_agents)
    for seed in range(2):
        assert judged(document, disguised(document, seed)).misses("c") == []


def test_structures_that_only_look_alike_are_told_apart():
    assert Scene(read(wired(ROOK)), "causal").form != Scene(read(wired(SHRIKHANDE)), "causal").form
    # Two triangles can keep two links each of a hexagon's six.
    links = scored(wired(ring(6)), wired(ring(3, 3))).kinds["because_of"]
    assert (links.truth, links.correct) == (6, 4)


def test_rdf_scores_as_its_json_does():
    examples = list(example_documents().values())
    assert scored(examples, to_graph(examples), profile="full").misses == []


@settings(max_examples=300)
@given(st.integers(1, 4), st.integers(1, 4), seeds)
def test_ties_are_those_that_enumeration_finds(rows, columns, seed):
    chance = random.Random(seed)
    weights = [[chance.randrange(4) for _ in range(columns)] for _ in range(rows)]
    by_weight = {}
    for taken in itertools.permutations([*range(columns), *[None] * rows], rows):
        pairs = [(r, c) for r, c in enumerate(taken) if c is not None and weights[r][c]]
        total = sum(weights[r][c] for r, c in pairs)
        by_weight.setdefault(total, []).append({(r, str(c)) for r, c in pairs})
    best = by_weight[max(by_weight)]
    assignment = Assignment(range(rows), [str(c) for c in range(columns)], weights)
    assert set(assignment.pairs) in best
    assert set(assignment.options) == set().union(*best)
    assert assignment.required == set.intersection(*(set(itertools.chain(*one)) for one in best))
