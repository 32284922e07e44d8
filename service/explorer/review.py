"""`/review`. The page holds nothing private: its script fetches the parts, with the token."""

import json
from decimal import Decimal
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Request, Response

from cascade_rdf.analysis.browsing.inspection import marked, placed
from cascade_rdf.drawing.timeline import Mark
from cascade_rdf.review.gate import LONGEST_COMMENT
from cascade_rdf.review.media_types import SUFFIXES
from cascade_rdf.review.submissions import Filter, State
from cascade_rdf.review.tokens import REVIEWER
from cascade_rdf.validation import Finding

from ..context import Served
from ..submissions.access import PRIVATE, Anyone
from ..submissions.reviewing import PAGE, Flow
from .pages import links, page, render
from .viewer import Viewer, explained, video

Number = Annotated[int, Query(ge=0, lt=2**63)]

router = APIRouter()


@page(router, "/review")
async def review(request: Request) -> Response:
    return render(request, "review.html")


@router.get("/review/queue")
def queue(
    request: Request,
    workflow: Flow,
    person: Anyone,
    state: State | Literal["all"] = "pending",
    after: Number = 0,
) -> Response:
    found = workflow.submissions.find(Filter(None if state == "all" else state), after, PAGE + 1)
    counts = {one: workflow.submissions.count(Filter(one)) for one in get_args(State)}
    return _private(
        render(
            request,
            "queue.html",
            person=person,
            state=state,
            counts=counts | {"all": sum(counts.values())},
            submissions=found[:PAGE],
            has_more=len(found) > PAGE,
            after=after,
        )
    )


@router.get("/review/submission")
def one_submission(
    request: Request, service: Served, workflow: Flow, person: Anyone, submission: Number
) -> Response:
    about, url = json.loads(workflow.describe(submission)), links(request)
    explanation = explained(service, workflow.submissions.document(submission))
    annotation = explanation.annotation
    findings = placed(
        (
            Finding(**{k: v for k, v in one.items() if k != "inherited"})
            for one in about["findings"]
        ),
        explanation.clip.iri,
    )
    keys = {record.pointer: record.key for record in annotation.records if record.pointer}
    differences = [(one, keys.get(one["after_pointer"], "")) for one in about["differences"] or ()]
    changes = (Mark(key, "match", one["sentence"]) for one, key in differences)
    addresses = (url(f"review/{part}", submission=submission) for part in ("scene", "video"))
    timeline = marked(annotation, findings, changes)
    return _private(
        render(
            request,
            "submission.html",
            person=person,
            may_review=person.role == REVIEWER and person.name != about["annotator"],
            about=about,
            explanation=explanation,
            findings=findings,
            differences=differences,
            viewer=Viewer.of(service, explanation, timeline, Decimal(0), *addresses),
            media_types={suffix: media_type for media_type, suffix in reversed(SUFFIXES.items())},
            longest_comment=LONGEST_COMMENT,
        )
    )


@router.get("/review/scene")
def scene(
    request: Request, service: Served, workflow: Flow, _: Anyone, submission: Number, t: str
) -> Response:
    explanation = explained(service, workflow.submissions.document(submission))
    return _private(render(request, "scene.html", scene=explanation.scene(t)))


@router.get("/review/video")
def submission_video(request: Request, workflow: Flow, _: Anyone, submission: Number) -> Response:
    return _private(video(request, workflow.submissions.get(submission).clip_id))


def _private(response: Response) -> Response:
    response.headers.update(PRIVATE)
    return response
