"""Runs the queries behind the statistics, and reads their classes in the ontology's terms."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyoxigraph as ox

from cascade_rdf.annotation.model import ENTITIES, PLACEHOLDERS, TRACKS
from cascade_rdf.names import CASCADE
from cascade_rdf.shards import map_shards
from cascade_rdf.vocabulary import vocabulary

QUERIES = Path(__file__).with_name("queries")
#: Stage 1 leaves these for Stage 2 to fill. They hold no value, but the paper may count them.
BLANK_CONTAINMENT = "blank containment"
GRAPHS_AT_ONCE = 100
_THREADS = 4  # the engine runs without the interpreter's lock
_CATEGORIES = {*ENTITIES, *TRACKS, *PLACEHOLDERS}


class Kind(NamedTuple):
    """What a record is: its category, such as `Agent`, and the types that say more."""

    category: str
    types: tuple[str, ...] = ()

    @property
    def type(self) -> str:
        return self.types[0] if self.types else self.category


class Records(NamedTuple):
    """So many populated records of one kind, and how many values they hold between them."""

    kind: Kind
    entity: str  # the category of the record itself if it is an entity, or else of its owner
    number: int
    values: int


class References(NamedTuple):
    """So many references along one link, from segments of one kind to sources of one kind."""

    link: str
    segment: Kind
    actor: str
    source: Kind
    source_entity: str
    number: int


@dataclass(frozen=True)
class Census:
    records: list[Records]
    references: list[References]
    influences_by_sources: dict[int, int]
    clips_by_depth: dict[int, int]
    chains_by_depth: dict[int, int]

    @classmethod
    def of(cls, quads: ox.Store) -> "Census":
        def histogram(rows: list[list[Any]]) -> dict[int, int]:
            return {int(size): int(number) for size, number in rows}

        return cls(
            list(_records(quads)),
            list(_references(quads)),
            histogram(_summed(quads, "influences")),
            histogram(_rows(quads, "clip-depths")),
            histogram(_rows(quads, "chain-depths")),
        )

    def all(self, category: str) -> list[Records]:
        return [records for records in self.records if records.kind.category == category]

    def along(self, link: str) -> list[References]:
        return [references for references in self.references if references.link == link]


def _records(quads: ox.Store) -> Iterator[Records]:
    for types, owner_types, has_values, number, values in _summed(quads, "records", counts=2):
        kind = _kind(types)
        is_entity = kind.category in ENTITIES
        if is_entity or (kind.category in TRACKS and (kind.types or has_values == "true")):
            entity = kind.category if is_entity else _kind(owner_types).category
            yield Records(kind, entity, number, values + number * len(kind.types))
        elif kind.category in ("Containment", "LaneControl"):
            yield Records(Kind(BLANK_CONTAINMENT), "", number, 0)


def _references(quads: ox.Store) -> Iterator[References]:
    for link, *types, number in _summed(quads, "links"):
        segment, actor, source, owner = map(_kind, types)
        source = source if source.category else Kind("DanglingReference")
        yield References(
            link.removeprefix(CASCADE),
            segment,
            actor.category,
            source,
            owner.category or source.category,
            number,
        )


def _summed(quads: ox.Store, query: str, counts: int = 1) -> list[list[Any]]:
    """A query's rows, with their last `counts` columns added up over all the graphs.

    The engine holds a group for every record in memory, so it is given a few graphs at a time.
    """
    graphs = quads.named_graphs()
    slices = iter(lambda: list(islice(graphs, GRAPHS_AT_ONCE)), [])
    totals: dict[tuple[str, ...], list[int]] = defaultdict(lambda: [0] * counts)
    with ThreadPoolExecutor(_THREADS) as threads:
        for rows in map_shards(partial(_rows, quads, query), slices, executor=threads):
            for row in rows:
                for at, count in enumerate(row[-counts:]):
                    totals[tuple(row[:-counts])][at] += int(count)
    return [[*group, *sums] for group, sums in totals.items()]


def _rows(quads: ox.Store, query: str, graphs: list[Any] | None = None) -> list[list[str]]:
    solutions = quads.query(_text(query), use_default_graph_as_union=True, named_graphs=graphs)
    assert isinstance(solutions, ox.QuerySolutions)
    return [[getattr(term, "value", "") for term in solution] for solution in solutions]


@cache
def _text(query: str) -> str:
    return (QUERIES / f"{query}.rq").read_text(encoding="utf-8")


@cache
def _kind(iris: str) -> Kind:
    """RDF input may state superclasses too, and classes of other vocabularies."""
    ancestors = vocabulary().ancestors
    named = {iri.removeprefix(CASCADE) for iri in iris.split()} & vocabulary().terms.keys()
    own = sorted(named - {above for name in named for above in ancestors(name)[1:]})
    category = next((up for name in own for up in ancestors(name) if up in _CATEGORIES), "")
    return Kind(category, tuple(name for name in own if category in ancestors(name)[1:]))
