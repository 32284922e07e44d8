"""Which record a reference means, and the stable key that each record gets in its clip's IRI."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from cascade_rdf.annotation.forms import CLIP, Form
from cascade_rdf.annotation.model import PLACEHOLDERS, Annotation, Record
from cascade_rdf.names import path_segment

EGO = "Ego"
UNKNOWN = "Unknown"
OTHER_CAUSE = "other:"
OTHER_PLACE = "Other"
_PLACEHOLDER_KEYS = {
    "Unknown": "unknown",
    "OtherCause": "other",
    "OtherPlace": "other",
    "DanglingReference": "missing",
}


class Reference(NamedTuple):
    source: Record
    link: str
    text: str
    pointer: str


def identify(annotation: Annotation, references: list[Reference]) -> None:
    """Resolve the references of a freshly read annotation, and give every record its key."""
    named = [(record.id, record) for record in annotation.records if "recordId" in record.values]
    by_id = dict(named)  # the last holder of a repeated id wins, as in NVIDIA's devkit
    if len(by_id) < len(named):
        uses = Counter(name for name, _ in named)
        for rank, record in enumerate(record for name, record in named if uses[name] > 1):
            record.values["repeatRank"] = [rank + 1]
    ego = by_id[EGO] = annotation.all("Ego")[0]
    for source, link, text, pointer in references:
        target = ego if (link, text) == ("audience", "ego") else by_id.get(text)
        if not target or _is_sentinel(link, text):
            target = _placeholder(source, link, text, pointer)
        source.links.setdefault(link, []).append(target)
    for record in {reference.source for reference in references}:
        record.links = {link: list(dict.fromkeys(to)) for link, to in record.links.items()}
    _key_within(annotation.clip, CLIP)


def reference_to(target: Record, link: str) -> str:
    """How the JSON refers to a record: the inverse of resolving."""
    match target.category:
        case "Ego":
            return "ego" if link == "audience" else EGO
        case "Unknown":
            return UNKNOWN
        case "OtherCause":
            return OTHER_CAUSE + (target.get("otherDescription", str) or "")
        case "OtherPlace":
            return OTHER_PLACE
    return target.id or target.get("writtenAs", str) or target.key


def numbered(stem: str, position: int) -> str:
    """The key of one of several things that would share `stem`, counting from 0."""
    return f"{stem}~{position + 1}" if position else stem


def _is_sentinel(link: str, text: str) -> bool:
    is_other_place = (link, text) == ("inEnvironment", OTHER_PLACE)
    return text == UNKNOWN or text.startswith(OTHER_CAUSE) or is_other_place


def _placeholder(source: Record, link: str, text: str, pointer: str) -> Record:
    if not _is_sentinel(link, text):
        return Record("DanglingReference", source, pointer, values={"writtenAs": [text]})
    if not text.startswith(OTHER_CAUSE):
        return Record("Unknown" if text == UNKNOWN else "OtherPlace", source, pointer)
    cause = Record("OtherCause", source, pointer)
    if said := text.removeprefix(OTHER_CAUSE).strip():
        cause.values["otherDescription"] = [said]
    return cause


def _key_within(record: Record, form: Form) -> None:
    """Key a record's children and placeholders: by id, or else by owner and place in time."""
    prefix = f"{record.key}/" if record.key else ""
    alike: dict[str, list[Record]] = defaultdict(list)
    for child in record.children:
        if child.category == "Ego":
            child.key = EGO
        elif (name := child.id) and name != EGO and "repeatRank" not in child.values:
            child.key = path_segment(name)
        else:
            alike[f"{prefix}{form.nested[child.category].key}/{_when(child)}"].append(child)
    for link, targets in record.links.items():
        for target in targets:
            if target.category in PLACEHOLDERS:
                alike[f"{prefix}{link}/{_PLACEHOLDER_KEYS[target.category]}"].append(target)
    for stem, records in alike.items():
        if len(records) > 1:
            records.sort(key=_content)
        for position, one in enumerate(records):
            one.key = numbered(stem, position)
    for child in record.children:
        if child.children or child.links:
            _key_within(child, form.nested[child.category].form)


def _when(record: Record) -> str:
    names = ("atSeconds", "startSeconds", "endSeconds")
    times = [format(record.values[name][0], "f") for name in names if name in record.values]
    return "-".join(times) or "untimed"


def _content(record: Record) -> str:
    """All that a record says, in a form that no reordering of the document changes."""

    def ordered(parts: Iterable[object]) -> str:
        return f"[{', '.join(sorted(map(str, parts)))}]"

    links = (
        (link, reference_to(target, link)) for link, to in record.links.items() for target in to
    )
    said = (record.values.items(), links, record.bad_values, map(_content, record.children))
    return f"{record.category} {record.types} {' '.join(map(ordered, said))}"
