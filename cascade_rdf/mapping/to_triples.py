"""An annotation as N-Triples. Text is built directly, as this is on the path of every load."""

from collections import Counter
from decimal import Decimal

import pyoxigraph as ox

from cascade_rdf.annotation.forms import TYPE
from cascade_rdf.annotation.identity import numbered
from cascade_rdf.annotation.model import (
    PLACEHOLDERS,
    TRACKS,
    Annotation,
    Record,
    Value,
    Word,
)
from cascade_rdf.names import CASCADE, RDF, TIME, XSD

#: The property that leads from a record to its owner, where that is not `ofEntity`.
OWNER_LINKS = {"SignalHead": "headOf", "Keypoint": "keypointOf"}
_A = f"<{RDF}type>"
_C = f"<{CASCADE}"
_T = f"<{TIME}"


def to_ntriples(annotation: Annotation, clip: str) -> str:
    """The asserted graph of the clip whose IRI is `clip`: no blank nodes, no triple twice."""
    lines: list[str] = []
    tracks: dict[str, tuple[str, str]] = {}
    instants: dict[Decimal, str] = {}
    for record in annotation.records:
        iri = record.iri(clip)
        _describe(record, iri, clip, lines)
        if owner := record.owner:
            link = OWNER_LINKS.get(record.category, "ofEntity")
            lines.append(f"<{iri}> {_C}{link}> <{owner.iri(clip)}>")
        if record.category not in TRACKS:
            continue
        if owner:
            kind = TRACKS[record.category]
            track = f"<{owner.iri(clip)}/track/{kind.removesuffix('Track')}>"
            tracks[track] = owner.iri(clip), kind
            lines.append(f"{track} {_C}hasSegment> <{iri}>")
        if record.category == "EgoRelativePose" and annotation.ego:
            lines.append(f"<{iri}> {_C}relativeTo> <{annotation.ego.iri(clip)}>")
        start, end = record.start, record.end
        for link, seconds in (("hasBeginning", start), ("hasEnd", end)):
            if seconds is not None:
                instant = instants.setdefault(seconds, f"{clip}/at/{seconds:f}")
                lines.append(f"<{iri}> {_T}{link}> <{instant}>")
        if start is not None and end is not None and start < end:
            lines.append(f"<{iri}> {_A} {_T}ProperInterval>")
    for track, (entity, kind) in tracks.items():
        lines += f"<{entity}> {_C}hasTrack> {track}", f"{track} {_A} {_C}{kind}>"
    _place_in_time(instants, clip, lines)
    return " .\n".join(lines) + " .\n"


def _describe(record: Record, iri: str, clip: str, lines: list[str]) -> None:
    category = record.category
    lines += [f"<{iri}> {_A} {_C}{name}>" for name in record.types or [category]]
    if category not in ("Clip", "Keypoint"):
        lines.append(f"<{iri}> {_C}inClip> <{clip}>")
    for name, values in record.values.items():
        lines += [f"<{iri}> {_C}{name}> {_term(value)}" for value in values]
    for name, targets in record.links.items():
        for target in targets:
            lines.append(f"<{iri}> {_C}{name}> <{target.iri(clip)}>")
            if target.category in PLACEHOLDERS:
                _describe(target, target.iri(clip), clip, lines)
    if record.bad_values:
        _keep_bad_values(record, iri, lines)


def _keep_bad_values(record: Record, iri: str, lines: list[str]) -> None:
    seen: Counter[str] = Counter()
    for bad in sorted(record.bad_values):
        node = f"<{iri}/bad/{numbered(bad.json_key, seen[bad.json_key])}>"
        seen[bad.json_key] += 1
        meant = _A if bad.in_place_of == TYPE else f"{_C}{bad.in_place_of}>"
        lines += (
            f"<{iri}> {_C}badValue> {node}",
            f"{node} {_A} {_C}{bad.fault}>",
            f"{node} {_C}jsonKey> {_term(bad.json_key)}",
            f"{node} {_C}writtenAs> {_term(bad.text)}",
            f"{node} {_C}inPlaceOf> {meant}",
        )
        if bad.is_json:
            lines.append(f"{node} {_C}isJson> {_term(True)}")


def _place_in_time(instants: dict[Decimal, str], clip: str, lines: list[str]) -> None:
    time_line = f"<{clip}/time/line>"
    if instants:
        lines.append(f"{time_line} {_A} {_T}TRS>")
    for seconds, instant in instants.items():
        position = f"<{instant}/position>"
        lines += (
            f"<{instant}> {_A} {_T}Instant>",
            f"<{instant}> {_T}inTimePosition> {position}",
            f"{position} {_A} {_T}TimePosition>",
            f"{position} {_T}numericPosition> {_term(seconds)}",
            f"{position} {_T}hasTRS> {time_line}",
        )


def _term(value: Value) -> str:
    if isinstance(value, Decimal):
        return f'"{value:f}"^^<{XSD}decimal>'
    return f"{_C}{value}>" if isinstance(value, Word) else str(ox.Literal(value))
