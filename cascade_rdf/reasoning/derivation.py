"""Each clip's derived graph."""

import sys
from bisect import bisect
from collections.abc import Iterable, Sequence

from cascade_rdf.mapping.clips import Clip
from cascade_rdf.reasoning import own_rules
from cascade_rdf.reasoning.closure import Budget, Closure
from cascade_rdf.reasoning.knowledge import Knowledge, knowledge, lines_of
from cascade_rdf.reasoning.rules import Topic
from cascade_rdf.shards import Recipe, Shard

#: What users' rules and axioms may take before they count as endless, beyond what any clip of that
#: size could need: a round for each link of a chain, and some triples for each pair of records.
SPARE_ROUNDS = 100
SPARE_TRIPLES = 100_000
TRIPLES_PER_PAIR = 20
CHARACTERS_PER_TRIPLE = 250


def check_recipe(recipe: Recipe) -> None:
    """Raise `UsageError` if the recipe's own rules or axioms are malformed or refused."""
    work = own_rules.Job(recipe.axioms, recipe.rules, recipe.limits)
    if recipe.rules:
        own_rules.in_worker(own_rules.check, work)
    elif recipe.axioms:
        own_rules.check(work)


def derive(shard: Shard, recipe: Recipe) -> list[str]:
    """For each clip its derived N-Triples, which depend on no other clip of the shard.

    They have no blank node, and no triple of the clip or the ontology. `shard.graph` is spoilt.
    Raises `UsageError` if the recipe's own rules are malformed or reach no fixed point.
    """
    derived = _shipped_lines(shard, recipe)
    if recipe.rules:
        for clip, lines in zip(shard.clips, derived, strict=True):
            lines += sorted(own_rules.in_worker(own_rules.derive, job(clip, lines, recipe)))
    return [_as_text(lines) for lines in derived]


def _shipped_lines(shard: Shard, recipe: Recipe) -> list[list[str]]:
    """For each clip, the lines that follow from all axioms and the shipped rules."""
    known = knowledge(recipe.axioms)
    if len(shard.clips) > 1 and any(_could_join(clip, known) for clip in shard.clips):
        return [_shipped_lines(Shard([clip]), recipe)[0] for clip in shard.clips]
    if not shard.clips:
        return []
    lines = sorted(shipped_closure(shard, recipe).derived)
    if len(shard.clips) == 1:  # only now can a subject lie outside its clip
        return [[line for line in lines if f"<{shard.clips[0].iri}" in line]]
    return [
        _starting_with(f"<{clip.iri}/", lines) + _starting_with(f"<{clip.iri}>", lines)
        for clip in shard.clips
    ]


def shipped_closure(shard: Shard, recipe: Recipe, goals: Iterable[Topic] | None = None) -> Closure:
    """With `goals`, complete only on those topics."""
    plan = knowledge(recipe.axioms).shipped_plan
    if goals is not None:
        plan = plan.towards(goals)
    budget = _budget_for(shard.clips) if recipe.axioms else None
    closure = Closure(shard.graph, _asserted_lines(shard), budget)
    plan.apply_axioms(closure)
    plan.apply_rules(closure)
    return closure


def _starting_with(prefix: str, ordered: list[str]) -> list[str]:
    return ordered[bisect(ordered, prefix) : bisect(ordered, prefix + chr(sys.maxunicode))]


def _asserted_lines(shard: Shard) -> set[str]:
    if all(clip.document.syntax == "json" for clip in shard.clips):
        return {line for clip in shard.clips for line in clip.triples.split("\n")}
    return set(lines_of(shard.graph))  # RDF input may spell a literal in another way


def _could_join(clip: Clip, known: Knowledge) -> bool:
    """Whether rules could follow a link out of this clip, and so into another."""
    if clip.document.syntax == "json" and not known.own_axioms:
        return False
    inside, joining = (f"<{clip.iri}/", f"<{clip.iri}>"), known.joining_properties
    triples = (line.split(" ", 2) for line in clip.triples.split("\n")[:-1])
    return any(link in joining and not to.startswith(inside) for _, link, to in triples)


def _budget_for(clips: Sequence[Clip]) -> Budget:
    sizes = [clip.triples.count("#inClip> ") for clip in clips]
    triples = SPARE_TRIPLES + TRIPLES_PER_PAIR * sum(size**2 for size in sizes)
    first = f"clip {clips[0].annotation.clip_id}"
    return Budget(
        SPARE_ROUNDS + 2 * max(sizes),
        triples * CHARACTERS_PER_TRIPLE,
        first if len(clips) == 1 else f"{first} or one near it",
    )


def job(clip: Clip, derived: list[str], recipe: Recipe) -> own_rules.Job:
    triples = clip.triples + _as_text(derived)
    return own_rules.Job(
        recipe.axioms, recipe.rules, recipe.limits, clip.iri, triples, _budget_for([clip])
    )


def _as_text(lines: list[str]) -> str:
    return "\n".join(lines) + "\n" if lines else ""
