"""All the work on documents that came over the network. Each function runs in a killable worker."""

import hashlib
import json
import math
from collections import Counter
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from cascade_rdf.annotation.documents import Document, Problem, decode, parse_json
from cascade_rdf.annotation.model import Annotation
from cascade_rdf.annotation.sources import Upload, read_documents
from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.limits import Limits
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import PROV
from cascade_rdf.review.errors import InvalidError
from cascade_rdf.review.media_types import JSON, SUFFIXES
from cascade_rdf.shards import Recipe
from cascade_rdf.terminal import counted

if TYPE_CHECKING:
    from cascade_rdf.store.pipeline import Processed
    from cascade_rdf.validation import Finding, Report

#: The profile of each stage.
PROFILES = {1: "stage1", 2: "full"}
DECISIONS = ("pass", "fail")
LONGEST_COMMENT = 10_000
_REVIEW_KEYS = ("decision", "comment", "document", "media_type")


class Published(NamedTuple):
    """The document that a clip is served from, and its stage if it passed a review."""

    document: Document
    stage: int | None


@dataclass(frozen=True)
class Draft:
    """A document that passed the gate. Its findings are warnings, or are `inherited`."""

    document: Document
    findings: list[dict[str, Any]]


@dataclass(frozen=True)
class Review:
    decision: str
    comment: str = ""
    correction: Upload | None = None


def report_on(upload: Upload, recipe: Recipe, as_turtle: bool) -> bytes:
    report = _validate(recipe, upload)
    return (report.turtle() if as_turtle else report.json()).encode()


def read_one(upload: Upload, recipe: Recipe) -> tuple[Document, str]:
    """The one clip in an upload, and a fingerprint that its JSON's layout does not change."""
    items = list(read_documents([upload], recipe.limits))
    if any(isinstance(item, Problem) for item in items):
        raise _invalid(_validate(recipe, upload), "the document cannot be read")
    if len(items) != 1 or not isinstance(document := items[0], Document):
        raise DataError(f"send one clip at a time, not {len(items)}; `cascade-rdf submit` does so")
    content = document.content
    if document.syntax == "json":
        content = json.dumps(parse_json(content), sort_keys=True).encode()
    return document, hashlib.sha256(content).hexdigest()


def admit(document: Document, stage: int, published: Published | None, recipe: Recipe) -> Draft:
    """Raises InvalidError for any violation that the published annotation does not have too."""
    if _provenance_in(document) - (_provenance_in(published.document) if published else set()):
        raise DataError("the document states PROV-O facts, which only a review can add to a clip")
    report = _validate(replace(recipe, profile=PROFILES[stage]), document)
    inherited = _violations(published, stage, recipe) if published and not report else Counter()
    findings = []
    for finding in report.findings:
        findings.append(asdict(finding) | {"inherited": inherited[_identity(finding)] > 0})
        inherited[_identity(finding)] -= 1
    if new := sum(one["severity"] == "violation" and not one["inherited"] for one in findings):
        cause = f"{counted(new, 'violation')} of the profile {report.profile}"
        error = _invalid(report, f"the document has {cause}")
        error.report["files"][0]["findings"] = findings
        raise error
    return Draft(document, findings)


def prepare(document: Document, recipe: Recipe) -> "Processed":
    """The clip with its derived facts, as `load` would index it."""
    from cascade_rdf.store.pipeline import process

    processed, problems = process([document], recipe)
    if problems:
        raise DataError(str(problems[0]))
    return processed[0]


def read_review(body: bytes) -> Review:
    try:
        data = parse_json(body)
    except DataError as error:
        raise UsageError(f"the review {error}") from None
    if not isinstance(data, dict) or data.get("decision") not in DECISIONS:
        raise UsageError('a review is a JSON object whose "decision" is "pass" or "fail"')
    if unknown := sorted(data.keys() - _REVIEW_KEYS):  # it could be a misnamed correction
        raise UsageError(f"a review takes {', '.join(_REVIEW_KEYS)}; not {unknown[0][:50]!r}")
    comment = "" if data.get("comment") is None else data["comment"]
    if not isinstance(comment, str) or len(comment) > LONGEST_COMMENT:
        raise UsageError(f"a comment is text of at most {LONGEST_COMMENT} characters")
    if data["decision"] == "fail" and not comment.strip():
        raise UsageError("a fail needs a comment, which tells the annotator what to rework")
    if (document := data.get("document")) is None:
        return Review(data["decision"], comment.strip())
    if not (suffix := SUFFIXES.get(str(data.get("media_type") or JSON))):
        raise UsageError(f"media_type must be one of: {', '.join(SUFFIXES)}")
    text = document if isinstance(document, str) else json.dumps(document, ensure_ascii=False)
    return Review(data["decision"], comment.strip(), Upload(f"correction{suffix}", text.encode()))


def describe(
    known: dict[str, Any],
    document: Document,
    correction: Document | None,
    published: Document | None,
    limits: Limits,
) -> bytes:
    """As JSON, what is `known` of a submission, its documents and how they differ."""

    def annotation(one: Document) -> Annotation:
        return Clip.read(one, limits=limits.for_stored_clips()).annotation

    def between(before: Document, after: Document) -> list[dict[str, Any]]:
        from cascade_rdf.scoring.differences import differences

        return [asdict(one) for one in differences(annotation(before), annotation(after))]

    computed = {
        "differences": published and between(published, document),
        "corrections": correction and between(document, correction),
        "document": _as_json(document),
        "correction": correction and _as_json(correction),
    }
    return json.dumps(known | computed, ensure_ascii=False).encode()


def _validate(recipe: Recipe, source: Upload | Document) -> "Report":
    from cascade_rdf.validation import validate_with

    return validate_with(recipe, source, jobs=1)


def _invalid(report: "Report", message: str) -> InvalidError:
    return InvalidError(message, report.to_dict(), report.turtle())


def _violations(published: Published, stage: int, recipe: Recipe) -> Counter[object]:
    """A clip that has not reached Stage 2 cannot hand down its lack of a spatial layer."""
    recipe = replace(recipe, limits=recipe.limits.for_stored_clips())
    reached = published.stage or _loaded_stage(published.document, recipe)
    report = _validate(replace(recipe, profile=PROFILES[min(stage, reached)]), published.document)
    return Counter(_identity(one) for one in report.findings if one.severity == "violation")


def _loaded_stage(document: Document, recipe: Recipe) -> int:
    """Stage 2 if the store holds its clips to that, and this one has some of its spatial layer."""
    if recipe.profile != PROFILES[2]:
        return 1
    annotation = Clip.read(document, limits=recipe.limits).annotation
    placed = (one for one in annotation.all("Containment") if one.links.get("inEnvironment"))
    return 2 if annotation.all("EgoRelativePose") or any(placed) else 1


def _identity(finding: "Finding") -> object:
    """Not the pointer, which changes when records move. The message holds the faulty values."""
    return finding.rule, finding.focus, finding.message


def _provenance_in(document: Document) -> set[bytes]:
    lines = document.content.split(b"\n") if document.syntax == "ntriples" else []
    return {line for line in lines if line.partition(b" ")[2].startswith(f"<{PROV}".encode())}


def _as_json(document: Document) -> Any:
    """Python reads NaN and endless numbers, which JSON lacks; they are given as text."""
    text = decode(document.content)
    if document.syntax != "json":
        return text
    return json.loads(
        text, parse_constant=str, parse_float=lambda n: float(n) if math.isfinite(float(n)) else n
    )
