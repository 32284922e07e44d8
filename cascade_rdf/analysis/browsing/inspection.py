"""A close look at one clip: its findings at their records, its evidence, and its keypoints."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from cascade_rdf.analysis.explanation import Evidence, Explanation
from cascade_rdf.annotation.documents import Document
from cascade_rdf.annotation.model import Annotation
from cascade_rdf.annotation.sources import Upload, read_documents
from cascade_rdf.drawing.labels import Labels
from cascade_rdf.drawing.timeline import Mark, Timeline, timeline
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.shards import Recipe
from cascade_rdf.validation import FileReport, Finding, Report, validate_with

#: Of a file with many clips, so many are drawn: first those with violations, then with warnings.
MOST_DRAWN = 20
WIDTH_PX = 940


class Placed(NamedTuple):
    finding: Finding
    key: str  # of its record; empty for a finding on the clip as a whole


class Keypoint(NamedTuple):
    """`x` and `y` are fractions of the picture's width and height."""

    owner: str  # its entity's key
    label: str
    at_s: Decimal
    x: Decimal
    y: Decimal


@dataclass(frozen=True)
class Inspected:
    file: FileReport
    findings: list[Placed]
    timeline: Timeline | None  # None for input that could not be read


def explanation_of(document: Document, recipe: Recipe) -> Explanation:
    """Of a document that a store has accepted."""
    return Explanation(Clip.read(document, recipe.base, recipe.limits.for_stored_clips()), recipe)


def evidence_in(
    document: Document, recipe: Recipe, labels: list[tuple[str, str]]
) -> tuple[Evidence, ...]:
    """For the scenario labels that a store has for the document. It suits a worker process."""
    return Explanation(explanation_of(document, recipe).clip, recipe, labels).scenarios


def placed(findings: Iterable[Finding], clip_iri: str) -> list[Placed]:
    """Violations first."""
    ordered = sorted(findings, key=lambda finding: finding.severity)
    return [Placed(one, (one.focus or "").partition(f"{clip_iri}/")[2]) for one in ordered]


def marked(annotation: Annotation, findings: list[Placed], more: Iterable[Mark] = ()) -> Timeline:
    marks = (Mark(key, finding.severity, finding.message) for finding, key in findings)
    return timeline(annotation, marks=[*marks, *more], width=WIDTH_PX)


def keypoints(annotation: Annotation) -> list[Keypoint]:
    """Those that can be read, in order of time."""
    labels, found = Labels(annotation), []
    for point in annotation.all("Keypoint"):
        at_s, x, y = (point.get(name, Decimal) for name in ("atSeconds", "imageX", "imageY"))
        if point.owner and at_s is not None and x is not None and y is not None:
            found.append(Keypoint(point.owner.key, labels(point.owner), at_s, x, y))
    return sorted(found, key=lambda point: point.at_s)


def inspect(upload: Upload, recipe: Recipe) -> tuple[Report, list[Inspected]]:
    """Validate a file, and draw the clips that most need a look."""
    report = validate_with(recipe, upload, jobs=1)
    worst = sorted(report.files, key=lambda file: (file.conforms, not file.findings))[:MOST_DRAWN]
    wanted = {(file.path, file.clip_id) for file in worst}
    clips: dict[tuple[str, str | None], Clip] = {
        (item.name, item.clip_id): Clip.read(item, recipe.base, recipe.limits)
        for item in read_documents([upload], recipe.limits)
        if isinstance(item, Document) and (item.name, item.clip_id) in wanted
    }
    inspected = []
    for file in worst:
        clip = clips.get((file.path, file.clip_id))
        findings = placed(file.findings, clip.iri if clip else "")
        drawn = marked(clip.annotation, findings) if clip else None
        inspected.append(Inspected(file, findings, drawn))
    return report, inspected
