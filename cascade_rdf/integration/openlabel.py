"""An annotation as an ASAM OpenLABEL 1.0.0 document, typed with the CASCADE ontology's terms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from cascade_rdf.annotation.identity import numbered
from cascade_rdf.annotation.model import (
    ENTITIES,
    PLACEHOLDERS,
    TRACKS,
    Annotation,
    Record,
    Value,
    Word,
)
from cascade_rdf.integration.alignments import alignments
from cascade_rdf.integration.frames import Frames
from cascade_rdf.mapping.to_triples import OWNER_LINKS
from cascade_rdf.names import CASCADE
from cascade_rdf.vocabulary import vocabulary

Json = dict[str, Any]
_CASCADE_UID, _TAGS_UID = "0", "1"
#: Frames list their elements, which repeats what the intervals say. An absurd duration or frame
#: rate would make that endless, so past this many entries only frames with keypoints are listed.
MOST_FRAME_ENTRIES = 1_000_000


def to_openlabel(annotation: Annotation) -> Json:
    """The annotation as JSON that passes OpenLABEL's schema, whether or not the clip conforms.

    Every record, value and link is in it. Frame intervals are closed, and segments that meet
    share no frame. The order of the document's lists makes no difference to the result.
    """
    return {"openlabel": _Writer(annotation).document()}


class _Writer:
    def __init__(self, annotation: Annotation) -> None:
        self.annotation = annotation
        self.frames = Frames.of(annotation)
        #: The document's collections, such as `objects`, each keyed by uid.
        self.sections: dict[str, Json] = defaultdict(dict)
        #: How relations refer to the elements that stand for each record.
        self.elements: dict[Record, list[Json]] = defaultdict(list)
        #: Each element's section, uid and frames.
        self.spans: list[tuple[str, str, range]] = []
        #: The objects that have keypoints in each frame, by uid.
        self.points: dict[int, Json] = defaultdict(dict)

    def document(self) -> Json:
        annotation = self.annotation
        linked = (target for record in annotation.records for _, target in _links(record))
        placeholders = {target for target in linked if target.category in PLACEHOLDERS}
        records = [record for record in annotation.records if self._point_frame(record) is None]
        records = sorted([*records, *placeholders], key=_key)
        for record in records:
            self._write_record(record)
        for record in records:
            for link, target in _links(record):
                self._write_relation(record, link, target)
        for tag in _tags(annotation):
            self._add("tag", {"type": tag, "ontology_uid": _TAGS_UID})
        lists_all = sum(span.stop - span.start for *_, span in self.spans) <= MOST_FRAME_ENTRIES
        return {
            "metadata": self._metadata(lists_all),
            "ontologies": {
                _CASCADE_UID: CASCADE,
                _TAGS_UID: alignments()["openlabel"].prefixes["ol"],
            },
            "frame_intervals": _intervals([self._whole_clip()]),
            **dict(sorted(self.sections.items())),
            "frames": self._frames(self.spans if lists_all else []),
        }

    def _frames(self, spans: list[tuple[str, str, range]]) -> Json:
        frames: dict[int, Json] = defaultdict(dict)
        for section, uid, span in spans:
            for frame in span:
                frames[frame].setdefault(section, {})[uid] = {}
        for frame, objects in self.points.items():
            frames[frame].setdefault("objects", {}).update(objects)
        return {str(frame): frames[frame] for frame in sorted(frames)}

    def _metadata(self, lists_all: bool) -> Json:
        annotation = self.annotation
        said = {
            "name": annotation.clip_id,
            "annotator": annotation.clip.get("generatedBy", str),
            "comment": annotation.description,
            "frames_per_second": float(self.frames.rate),
            "only_keypoint_frames": not lists_all,
            "unplaced_nodes": annotation.unplaced,
        }
        return {"schema_version": "1.0.0", **{key: value for key, value in said.items() if value}}

    def _add(self, kind: str, element: Json) -> str:
        section = self.sections[f"{kind}s"]
        uid = str(len(section))
        section[uid] = element
        return uid

    def _write_record(self, record: Record) -> None:
        kind, span = self._place(record)
        data = _data(record)
        if record.category in TRACKS and not span:
            # To OpenLABEL, an element without frames holds throughout.
            data.setdefault("boolean", []).append({"name": "untimed", "val": True})
        types = sorted(record.types) or [record.category]
        if record.category != "Condition" and len(types) > 1:
            data.setdefault("vec", []).append({"name": "types", "val": types})
            types = types[:1]
        for name in types:
            element: Json = {"name": record.key or self.annotation.clip_id, "type": name}
            element["ontology_uid"] = _CASCADE_UID
            uid = self._add(kind, element)
            self.elements[record].append({"type": kind, "uid": uid})
            if span:
                self.spans.append((f"{kind}s", uid, span))
            marked = self._write_points(record, uid, element)
            if intervals := _intervals([span, *marked]):
                element["frame_intervals"] = intervals
            if data:
                element[f"{kind}_data"] = data

    def _place(self, record: Record) -> tuple[str, range]:
        """The kind of element that a record becomes, and its frames."""
        category, start, end = record.category, record.start, record.end
        kind = "object" if category in ENTITIES else "action" if category == "Action" else "context"
        if category in ("Clip", "Ego"):
            return kind, self._whole_clip()
        span = self.frames.between(start, end)
        if span or start is None or end is None or start > end:
            return kind, span
        # Too short for a frame of its own: as an event, it takes none from its neighbours.
        if (frame := self.frames.at(start)) is None:
            return kind, span
        return kind if category in ENTITIES else "event", range(frame, frame + 1)

    def _whole_clip(self) -> range:
        """Without a duration, the clip lasts as long as anything in it."""
        if self.frames.count is not None:
            return range(self.frames.count)
        stops = [0]
        for record in self.annotation.records:
            if record.category not in ("Clip", "Ego"):
                stops += [span.stop] if (span := self._place(record)[1]) else []
                stops += [] if (frame := self._point_frame(record)) is None else [frame + 1]
        return range(max(stops))

    def _point_frame(self, record: Record) -> int | None:
        """The frame of a sound keypoint. Any other record becomes an element of its own."""
        if record.category != "Keypoint" or not (owner := record.owner):
            return None
        if record.get("imageX", Decimal) is None or record.get("imageY", Decimal) is None:
            return None
        seconds = record.get("atSeconds", Decimal)
        frame, span = self.frames.at(seconds), self.frames.between(owner.start, owner.end)
        return span[-1] if span and frame == span.stop else frame

    def _write_points(self, owner: Record, uid: str, element: Json) -> list[range]:
        """Put an object's keypoints in their frames, and return those."""
        marked: dict[str, list[range]] = defaultdict(list)
        for keypoint in sorted(owner.children, key=_key):
            if (frame := self._point_frame(keypoint)) is None:
                continue
            in_frame = self.points[frame].setdefault(uid, {"object_data": {"point2d": []}})
            points = in_frame["object_data"]["point2d"]
            name = numbered("keypoint", len(points))
            place = [_plain(keypoint.values[axis][0]) for axis in ("imageX", "imageY")]
            points.append({"name": name, "val": place, "attributes": _data(keypoint)})
            marked[name].append(range(frame, frame + 1))
            self.elements[keypoint] = self.elements[owner]  # a relation cannot point at a point
        if marked:
            element["object_data_pointers"] = {
                name: {"type": "point2d", "frame_intervals": _intervals(frames)}
                for name, frames in marked.items()
            }
        return [frame for frames in marked.values() for frame in frames]

    def _write_relation(self, source: Record, link: str, target: Record) -> None:
        relation = {
            "name": f"{source.key} {link} {target.key}",
            "type": link,
            "ontology_uid": _CASCADE_UID,
            "rdf_subjects": self.elements[source],
            "rdf_objects": self.elements[target],
        }
        self._add("relation", relation)


def _key(record: Record) -> str:
    return record.key


def _links(record: Record) -> Iterator[tuple[str, Record]]:
    if owner := record.owner:
        yield OWNER_LINKS.get(record.category, "ofEntity"), owner
    for link, targets in sorted(record.links.items()):
        yield from ((link, target) for target in sorted(targets, key=_key))


def _intervals(spans: Iterable[range]) -> list[Json]:
    """Closed intervals, in order, with those that touch joined."""
    intervals: list[Json] = []
    for start, stop in sorted((span.start, span.stop) for span in spans if span):
        if intervals and start <= intervals[-1]["frame_end"] + 1:
            intervals[-1]["frame_end"] = max(intervals[-1]["frame_end"], stop - 1)
        else:
            intervals.append({"frame_start": start, "frame_end": stop - 1})
    return intervals


def _data(record: Record) -> Json:
    """A record's values, and those that could not be read, as OpenLABEL attributes."""
    data: Json = {}
    for name, values in sorted(record.values.items()):
        if len(values) != 1 or name == "lane":
            # A vector takes only numbers and text.
            plain = [str(one).lower() if isinstance(one, bool) else _plain(one) for one in values]
            data.setdefault("vec", []).append({"name": name, "val": plain})
        else:
            [one] = values
            sort = "boolean" if isinstance(one, bool) else "text" if isinstance(one, str) else "num"
            data.setdefault(sort, []).append({"name": name, "val": _plain(one)})
    seen: Counter[str] = Counter()
    for bad in sorted(record.bad_values):
        name = numbered(f"badValue/{bad.json_key}", seen[bad.json_key])
        seen[bad.json_key] += 1
        fault = {"text": [{"name": "fault", "val": bad.fault}]}
        data.setdefault("text", []).append({"name": name, "val": bad.text, "attributes": fault})
    return data


def _plain(value: Value) -> str | float:
    if isinstance(value, Decimal):
        return float(value)
    return str(value) if isinstance(value, str) else value


def _tags(annotation: Annotation) -> list[str]:
    """The scenario tags that follow from the clip's terms by the alignment."""
    words: set[str] = set()
    for record in annotation.records[1:]:
        words.update(record.types, record.values)
        words.update(one for said in record.values.values() for one in said if type(one) is Word)
    known = vocabulary()
    terms = {term for word in words & known.terms.keys() for term in known.ancestors(word)}
    found = (m for m in alignments()["openlabel"].mappings if m.carries_over and m.term in terms)
    return sorted({mapping.curie.removeprefix("ol:") for mapping in found})
