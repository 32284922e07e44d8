"""All that lists of clips need from one version of a store, worked out once.

A set of clips is an integer with a bit for each, so that a list with all its counts takes a few
hundred ANDs, whatever is asked.
"""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyoxigraph as ox

from cascade_rdf.analysis.browsing.classes import Classes, name_of, solutions
from cascade_rdf.analysis.browsing.facets import CONFORMANCE, FACETS, RULE, Choice, Facet
from cascade_rdf.analysis.statistics import Statistics
from cascade_rdf.analysis.statistics.census import Census
from cascade_rdf.analysis.statistics.figures import sections
from cascade_rdf.checkpoints import Checkpoints
from cascade_rdf.store.catalogue import Catalogue

#: A store's own clips, and not those that an attached graph speaks of.
CLIPS = "GRAPH ?clip { ?clip a cascade:Clip ; cascade:clipId ?id }"
#: Classes that nearly every record has. They narrow nothing, and would triple the work.
TOO_GENERAL = ("Entity", "Actor", "Segment", "Occurrence")
_THREADS = 2  # the engine runs without the interpreter's lock, but each holds a whole facet

_ENTRIES = f"""
SELECT ?clip ?id ?description ?seconds {{
  {CLIPS}
  OPTIONAL {{ ?clip cascade:briefDescription ?description }}
  OPTIONAL {{ ?clip cascade:clipDurationSeconds ?seconds FILTER isNumeric(?seconds) }}
}}"""
_INSTANCES = "SELECT ?class (COUNT(*) AS ?n) { ?instance a ?class } GROUP BY ?class"
_FINDINGS = "SELECT clip_id, rule, severity, count(*) FROM findings GROUP BY 1, 2, 3"


class Entry(NamedTuple):
    clip_id: str
    iri: str
    description: str
    seconds: float | None


class Holding(NamedTuple):
    """The clips that a choice leads to, and how many of the things that it counts are in them."""

    clips: int = 0
    things: int = 0


@dataclass(frozen=True, eq=False)
class Directory:
    entries: list[Entry]  # by id; a clip's position here is its bit
    texts: list[str]  # what a search looks in, in lower case
    holdings: dict[str, dict[str, Holding]]  # by facet and value
    severities: dict[str, str]  # of the rules that have findings
    instances: dict[str, int]  # by class
    classes: Classes

    @property
    def everything(self) -> int:
        return (1 << len(self.entries)) - 1

    def holding(self, choice: Choice) -> Holding:
        return self.holdings[choice.facet].get(choice.value, Holding())

    def bits(self, positions: Iterable[int]) -> int:
        return _bits(positions, len(self.entries))


def read_directory(folder: Path) -> tuple[str, Directory]:
    """The version of the store in `folder`, and its directory. It suits a worker process."""
    with Checkpoints(folder).open() as (version, quads):
        catalogue = Catalogue(folder, create=False)
        findings = catalogue.db.execute(_FINDINGS).fetchall()
        catalogue.close()
        entries, texts = _entries(quads)
        positions = {entry.iri: at for at, entry in enumerate(entries)}
        by_pattern = {facet.pattern: facet for facet in FACETS.values() if facet.pattern}
        with ThreadPoolExecutor(_THREADS) as threads:
            counted = threads.map(lambda one: _holdings(quads, one, positions), by_pattern.values())
            found = dict(zip(by_pattern, counted, strict=True))
        holdings = {name: found[facet.pattern] for name, facet in FACETS.items() if facet.pattern}
        return version, Directory(
            entries,
            texts,
            holdings | _standings(entries, findings),
            {rule: severity for _, rule, severity, _ in findings},
            {name_of(name): int(n.value) for name, n in solutions(quads, _INSTANCES)},
            Classes.of(quads),
        )


def read_statistics(folder: Path) -> tuple[str, Statistics]:
    """As `read_directory`, for the paper's statistics."""
    with Checkpoints(folder).open() as (version, quads):
        return version, Statistics(sections(Census.of(quads)))


def _entries(quads: ox.Store) -> tuple[list[Entry], list[str]]:
    entries = {}
    texts: dict[Any, list[str]] = defaultdict(list)
    for clip, clip_id, description, seconds in solutions(quads, _ENTRIES):
        said = description.value if description else ""
        entries[clip] = Entry(clip_id.value, clip.value, said, seconds and float(seconds.value))
        texts[clip] += clip_id.value, said
    clips = sorted(entries, key=lambda clip: entries[clip].clip_id)
    return [entries[clip] for clip in clips], ["\n".join(texts[clip]).lower() for clip in clips]


def _holdings(quads: ox.Store, facet: Facet, positions: dict[str, int]) -> dict[str, Holding]:
    """The engine gives one row for each value, with a clip's IRI for each thing counted."""
    variables = [f"?{slot}" for slot in facet.slots]
    general = ", ".join(["time:Interval", *(f"cascade:{name}" for name in TOO_GENERAL)])
    filters = " ".join(f"FILTER ({variable} NOT IN ({general}))" for variable in variables)
    query = (
        f"SELECT (GROUP_CONCAT(STR(?clip)) AS ?clips) {' '.join(variables)} "
        f"{{ {facet.filled(*variables)} {filters} FILTER isIRI(?clip) }} "
        f"GROUP BY {' '.join(variables)}"
    )
    holdings = {}
    for clips, *values in solutions(quads, query):
        if own := [positions[iri] for iri in clips.value.split(" ") if iri in positions]:
            value = " ".join(map(name_of, values))
            holdings[value] = Holding(_bits(set(own), len(positions)), len(own))
    return holdings


def _standings(
    entries: list[Entry], findings: list[tuple[str, str, str, int]]
) -> dict[str, dict[str, Holding]]:
    at, size = {entry.clip_id: position for position, entry in enumerate(entries)}, len(entries)
    findings = [finding for finding in findings if finding[0] in at]
    by_rule = _gathered(((rule, at[clip], n) for clip, rule, _, n in findings), size)
    standings = _gathered(((severity, at[clip], n) for clip, _, severity, n in findings), size)
    conforming = (1 << size) - 1 & ~standings.get("violation", Holding()).clips
    return {RULE: by_rule, CONFORMANCE: {"conforms": Holding(conforming)} | standings}


def _gathered(rows: Iterable[tuple[str, int, int]], size: int) -> dict[str, Holding]:
    """From rows of a value, a clip's position and a number of things."""
    positions: dict[str, list[int]] = defaultdict(list)
    things: dict[str, int] = defaultdict(int)
    for value, position, number in rows:
        positions[value].append(position)
        things[value] += number
    return {value: Holding(_bits(some, size), things[value]) for value, some in positions.items()}


def _bits(positions: Iterable[int], size: int) -> int:
    packed = bytearray(size // 8 + 1)
    for position in positions:
        packed[position >> 3] |= 1 << (position & 7)
    return int.from_bytes(packed, "little")
