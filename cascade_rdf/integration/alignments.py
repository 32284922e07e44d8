"""The alignments to other vocabularies, read from their SSSOM tables."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyoxigraph as ox
import yaml

from cascade_rdf import resources
from cascade_rdf.names import CASCADE, SKOS

_SUFFIX = ".sssom.tsv"


@dataclass(frozen=True)
class Mapping:
    """One row of a table. `match` describes the other term: a broad match is the broader one."""

    term: str  # the CASCADE term's local name
    match: str  # exact, close, broad, narrow or related
    target: str  # the title of the other vocabulary
    iri: str
    curie: str
    label: str
    comment: str
    second_hand: bool  # the IRI was not seen in the vocabulary's own files

    @property
    def predicate(self) -> str:
        return f"{SKOS}{self.match}Match"

    @property
    def carries_over(self) -> bool:
        """Whether a case of the CASCADE term counts as a case of the other."""
        return self.match in ("exact", "close", "broad")


@dataclass(frozen=True)
class Alignment:
    """The mappings to one vocabulary."""

    title: str
    description: str
    prefixes: dict[str, str]
    mappings: tuple[Mapping, ...]
    path: Path


@cache
def alignments() -> dict[str, Alignment]:
    """The shipped tables, by name.

    >>> list(alignments())
    ['auto', 'nuscenes', 'openlabel', 'openxontology']
    """
    paths = sorted(resources.ALIGNMENTS.glob(f"*{_SUFFIX}"))
    return {path.name.removesuffix(_SUFFIX): _read(path) for path in paths}


@cache
def mappings() -> dict[str, tuple[Mapping, ...]]:
    """The mappings of each CASCADE term that has any, by the term's local name.

    >>> [(mapping.match, mapping.curie) for mapping in mappings()["Walk"]]
    [('exact', 'ol:MotionWalk'), ('close', 'openx:Walk')]
    """
    by_term: dict[str, tuple[Mapping, ...]] = defaultdict(tuple)
    for alignment in alignments().values():
        for mapping in alignment.mappings:
            by_term[mapping.term] += (mapping,)
    return dict(by_term)


def alignment_triples() -> list[ox.Triple]:
    """One SKOS triple for each mapping."""
    return [
        ox.Triple(ox.NamedNode(CASCADE + term), ox.NamedNode(one.predicate), ox.NamedNode(one.iri))
        for term, of_term in mappings().items()
        for one in of_term
    ]


def _read(path: Path) -> Alignment:
    """An SSSOM/TSV file: YAML in the leading comment lines, then the table."""
    lines = path.read_text(encoding="utf-8").splitlines()
    header = [line[1:] for line in lines if line.startswith("#")]
    about = yaml.safe_load("\n".join(header))
    title, prefixes = about["mapping_set_title"], about["curie_map"]

    def mapping(row: dict[str, str]) -> Mapping:
        prefix, name = row["object_id"].split(":")
        return Mapping(
            term=row["subject_id"].removeprefix("cascade:"),
            match=row["predicate_id"].removeprefix("skos:").removesuffix("Match"),
            target=title,
            iri=prefixes[prefix] + name,
            curie=row["object_id"],
            label=row["object_label"],
            comment=row["comment"],
            second_hand=row.get("other") == "evidence=second-hand",
        )

    rows = csv.DictReader(lines[len(header) :], delimiter="\t", restval="")
    return Alignment(
        title, about["mapping_set_description"], prefixes, tuple(map(mapping, rows)), path
    )
