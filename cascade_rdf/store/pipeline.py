"""The work on one shard of a load: read, validate, infer. A pure function of its documents."""

from dataclasses import dataclass

from cascade_rdf import reasoning, validation
from cascade_rdf.annotation.documents import Document, Problem
from cascade_rdf.mapping.clips import in_graph
from cascade_rdf.names import derived_graph
from cascade_rdf.shards import Recipe, Shard
from cascade_rdf.validation import Finding


@dataclass(frozen=True)
class Processed:
    """A clip that is ready to be stored."""

    document: Document
    generated_by: str
    findings: list[Finding]
    unknown_keys: set[str]
    quads: bytes  # its asserted and derived graphs, as N-Quads


def process(
    batch: list[Document | Problem], recipe: Recipe
) -> tuple[list[Processed], list[Problem]]:
    shard = Shard.read(batch, recipe)
    if not shard.clips:
        return [], shard.problems
    findings = validation.findings_by_clip(shard, recipe)
    derived = reasoning.derive(shard, recipe)
    processed = [
        Processed(
            clip.document,
            clip.annotation.generated_by,
            found,
            clip.annotation.unknown_keys,
            (in_graph(clip.triples, clip.iri) + in_graph(more, derived_graph(clip.iri))).encode(),
        )
        for clip, found, more in zip(shard.clips, findings, derived, strict=True)
    ]
    return processed, shard.problems


def check_recipe(recipe: Recipe) -> None:
    """Raise UsageError if the user's shapes, waivers, rules or axioms cannot be used."""
    validation.check_recipe(recipe)
    reasoning.check_recipe(recipe)
