"""Runs every check on a shard: the profile's shapes on all its clips at once, then the rest."""

from collections.abc import Iterator
from functools import cache

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat

from cascade_rdf.errors import UsageError
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import CASCADE, ONTOLOGY_GRAPH, OWL, RDFS, local_name
from cascade_rdf.shards import Recipe, Shard
from cascade_rdf.validation.keys import MISSPELT_KEY, misspellings
from cascade_rdf.validation.lab import lab_shapes
from cascade_rdf.validation.report import Finding, standalone_result
from cascade_rdf.validation.rulebook import Rulebook, rulebook, rules, severity_of
from cascade_rdf.validation.shacl import DataGraph, Result, Validator
from cascade_rdf.validation.shacl.graph import TYPE
from cascade_rdf.validation.spelling import suggestion
from cascade_rdf.validation.terms import TERM_RULES, UNREADABLE, hierarchy, misuses
from cascade_rdf.validation.wording import Wording
from cascade_rdf.vocabulary import vocabulary

Found = tuple[Finding, Result]

_CONTEXT_GRAPH = NamedNode(ONTOLOGY_GRAPH + "/validation")
_CONTEXT_PROPERTIES = (RDFS + "subClassOf", OWL + "deprecated", CASCADE + "toleranceSeconds")


def check_recipe(recipe: Recipe) -> None:
    """Raise UsageError if the recipe's profile, shapes or waivers cannot be used."""
    rulebook(recipe.profile)
    own = lab_shapes(recipe.shapes).rule_names if recipe.shapes else set()
    for name in recipe.ignore:
        known = own | {rule.name for rule in (*rules(), *TERM_RULES, MISSPELT_KEY)}
        if name == UNREADABLE.name:
            raise UsageError(f"{name} cannot be waived: what cannot be read cannot be checked")
        if name not in known:
            hint = suggestion(name, {one: one for one in sorted(known)}, cutoff=0.6)
            raise UsageError(f'there is no rule "{name}" to ignore{hint}')


def findings_by_clip(shard: Shard, recipe: Recipe) -> list[list[Finding]]:
    """The findings of each of the shard's clips. Call it before inferring into the shard's graph.

    A clip's findings, and their order, do not depend on the other clips.
    """
    return [[finding for finding, _ in found] for found in check(shard, recipe)]


def check(shard: Shard, recipe: Recipe) -> list[list[Found]]:
    """As `findings_by_clip`, with the SHACL result behind each finding."""
    if not shard.clips:
        return []
    results: list[list[tuple[Rulebook, Result]]] = [[] for _ in shard.clips]
    book = rulebook(recipe.profile)
    for result in profile_results(shard, recipe):
        if (position := shard.position_of(result.focus.value)) is not None:
            results[position].append((book, result))
    if recipe.shapes:
        lab = lab_shapes(recipe.shapes)
        for so_far, own in zip(results, lab.results(shard.clips), strict=True):
            so_far += [(lab.book, result) for result in own]
    return [
        sorted(_found(clip, raw, shard, recipe), key=_in_document_order)
        for clip, raw in zip(shard.clips, results, strict=True)
    ]


def profile_results(shard: Shard, recipe: Recipe) -> list[Result]:
    """What the profile's shapes report, in SHACL's own terms."""
    book, validator = rulebook(recipe.profile), _validator(recipe.profile)
    shapes = [one for one in validator.shapes if book.rule_of(one.node) not in recipe.ignore]
    shard.graph.load(context(), RdfFormat.N_TRIPLES, to_graph=_CONTEXT_GRAPH, lenient=True)
    try:
        return list(validator.validate(DataGraph(shard.graph, hierarchy()), shapes))
    finally:
        shard.graph.remove_graph(_CONTEXT_GRAPH)


@cache
def context() -> str:
    """As N-Triples, the part of the ontology that the shipped shapes read."""
    return "".join(
        f"{triple} .\n"
        for triple in vocabulary().triples
        if not isinstance(triple.object, BlankNode)
        and (
            triple.predicate.value in _CONTEXT_PROPERTIES
            or (triple.predicate == TYPE and str(triple.object).startswith(f"<{CASCADE}"))
        )
    )


@cache
def _validator(profile: str) -> Validator:
    return Validator(rulebook(profile).graph)


def _found(
    clip: Clip, results: list[tuple[Rulebook, Result]], shard: Shard, recipe: Recipe
) -> Iterator[Found]:
    words = Wording(clip, shard.graph)
    garbled = set()
    if clip.document.syntax != "json":
        extensions = lab_shapes(recipe.shapes).terms if recipe.shapes else ()
        for rule, node, complaint, garbles in misuses(clip.triples, extensions):
            if rule not in recipe.ignore:
                result = standalone_result(rule, NamedNode(node))
                message = words.sentence(rule, "{$this} ", result) + complaint
                yield Finding(rule, "violation", None, node, message), result
                garbled |= {result.focus} if garbles else set()
    elif clip.annotation.unknown_keys and MISSPELT_KEY.name not in recipe.ignore:
        yield from _misspelt_keys(clip, words)
    for book, result in results:
        rule = book.rule_of(result.shape)
        if rule not in recipe.ignore and not garbled & {result.focus, result.value}:
            message = words.sentence(rule, _template(book, result), result)
            severity, pointer = severity_of(result.severity), words.pointer(result)
            yield Finding(rule, severity, pointer, result.focus.value, message), result


def _misspelt_keys(clip: Clip, words: Wording) -> Iterator[Found]:
    rule, severity = MISSPELT_KEY.name, MISSPELT_KEY.severity
    records = {record.pointer: record for record in clip.annotation.records}
    for pointer, key, hint in misspellings(clip.document.content):
        record = records.get(pointer) or records.get(pointer.rpartition("/")[0])
        focus = record.iri(clip.iri) if record else clip.iri
        result = standalone_result(rule, NamedNode(focus), severity)
        complaint = f'has the key "{words.name(Literal(key))}", which is not read{hint}'
        message = words.sentence(rule, "{$this} ", result) + complaint
        yield Finding(rule, severity, pointer, focus, message), result


def _template(book: Rulebook, result: Result) -> str:
    """Shapes that are not ours may have a plain message, which says nothing of where, or none."""
    if "this}" in result.message:
        return result.message
    if sentence := book.sentence_of(result.shape):
        return sentence
    if result.message:
        return "{$this}: " + result.message
    constraint = local_name(result.component.value).removesuffix("ConstraintComponent")
    on = " on {?path}" if isinstance(result.path, NamedNode) else ""
    value = " with {?value}" if result.value not in (None, result.focus) else ""
    return f"{{$this}} breaks the {constraint} constraint{on}{value}"


def _in_document_order(found: Found) -> tuple[object, ...]:
    finding = found[0]
    steps = [step.zfill(9) for step in (finding.pointer or "").split("/")]
    return steps, finding.focus, finding.rule, finding.message
