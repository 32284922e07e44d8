"""`/submissions`: sending, listing, reading and reviewing them."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from cascade_rdf.review import gate
from cascade_rdf.review.errors import InvalidError
from cascade_rdf.review.media_types import JSON, SUFFIXES
from cascade_rdf.review.submissions import Filter, State, Submission, as_csv
from cascade_rdf.review.tokens import ANNOTATOR, REVIEWER
from cascade_rdf.review.workflow import Workflow

from ..context import Served, public_url
from ..errors import problem
from ..negotiation import negotiate, preferred
from .access import PRIVATE, Anyone, holder
from .parameters import STRICT
from .uploads import BODY, ClipId, FileName, as_given, read_clip_body, read_upload
from .validating import REPORT_TYPES, TURTLE

PAGE, LARGEST_PAGE = 50, 1000
_CSV = "text/csv"
_LARGEST_ID = 2**63 - 1  # SQLite's
_REVIEW = {
    "type": "object",
    "required": ["decision"],
    "properties": {
        "decision": {"enum": gate.DECISIONS},
        "comment": {"type": "string", "maxLength": gate.LONGEST_COMMENT},
        "document": {"type": ["object", "string"], "description": "A corrected annotation."},
        "media_type": {"enum": list(SUFFIXES), "description": "Of a document given as text."},
    },
}

router = APIRouter(tags=["Submissions"], dependencies=[Depends(holder)])


async def _workflow(service: Served) -> Workflow:
    return Workflow(service.store, service.engine.pool)


Flow = Annotated[Workflow, Depends(_workflow)]
Id = Annotated[int, Path(ge=0, le=_LARGEST_ID)]


@dataclass
class Page:
    submissions: list[Submission]
    total: int
    next: str | None


@router.get("/whoami")
async def whoami(person: Anyone) -> Response:
    """The name and role of the token's holder."""
    return JSONResponse(person._asdict(), headers=PRIVATE)


@router.post(
    "/submissions",
    status_code=201,
    response_model=Submission,
    dependencies=STRICT,
    openapi_extra=BODY,
)
async def submit(
    request: Request,
    workflow: Flow,
    person: Anyone,
    stage: Annotated[int, Query(ge=1, le=2)] = 1,
    against: Annotated[
        int | None, Query(ge=1, description="The version of the clip that the work began from.")
    ] = None,
    again: Annotated[bool, Query(description="Reopen a document that was reviewed.")] = False,
    clip_id: ClipId = None,
    name: FileName = None,
) -> Response:
    """Submit one clip: 201, 200 if this document was sent before, or 422 with the report."""
    person.require(ANNOTATOR)
    submissions = public_url(request, "/submissions")
    upload = await read_upload(request, clip_id, name)
    try:
        submission, duplicate = await run_in_threadpool(
            workflow.submit, person, upload, stage, against, again
        )
    except InvalidError as error:
        return _refusal(request, error)
    more = {"duplicate": duplicate, "findings": workflow.submissions.findings(submission.id)}
    headers = PRIVATE | {"Location": f"{submissions}/{submission.id}"}
    return JSONResponse(asdict(submission) | more, 200 if duplicate else 201, headers)


@router.get(
    "/submissions",
    response_model=Page,
    dependencies=STRICT,
    responses={200: {"content": {_CSV: {}}}},
)
def submissions(
    request: Request,
    workflow: Flow,
    state: State | None = None,
    clip_id: str | None = None,
    stage: Annotated[int | None, Query(ge=1, le=2)] = None,
    annotator: str | None = None,
    reviewer: str | None = None,
    after: Annotated[int, Query(ge=0, le=_LARGEST_ID, description="Start after this id.")] = 0,
    limit: Annotated[
        int | None, Query(ge=1, le=LARGEST_PAGE, description=f"{PAGE} for JSON, all for CSV.")
    ] = None,
    name: Annotated[
        Literal["json", "csv"] | None,
        Query(alias="format", description="In place of an Accept header."),
    ] = None,
) -> Response:
    """The submissions that match, oldest first."""
    wanted = Filter(state, clip_id, stage, annotator, reviewer)
    if name == "csv" or (name is None and negotiate(request, (JSON, _CSV)) == _CSV):
        table = as_csv(workflow.submissions.find(wanted, after, limit))
        headers = PRIVATE | {"Content-Disposition": 'attachment; filename="submissions.csv"'}
        return Response(table, headers=headers, media_type=_CSV)
    limit = limit or PAGE
    found = workflow.submissions.find(wanted, after, limit + 1)
    page = Page(found[:limit], workflow.submissions.count(wanted), None)
    if found[limit:]:
        query = request.url.include_query_params(after=found[limit - 1].id).query
        page.next = public_url(request, f"/submissions?{query}")
    return JSONResponse(asdict(page), headers=PRIVATE)


@router.get("/submissions/{submission_id}")
def submission(workflow: Flow, submission_id: Id) -> Response:
    """Its document and findings, the clip's history, and how it differs from what is published."""
    return Response(workflow.describe(submission_id), headers=PRIVATE, media_type=JSON)


@router.get("/submissions/{submission_id}/document")
def document(workflow: Flow, submission_id: Id, corrected: bool = False) -> Response:
    """The document as it was sent, or the reviewer's correction."""
    return as_given(workflow.submissions.document(submission_id, corrected), PRIVATE)


_REVIEW_BODY: dict[str, Any] = {
    "requestBody": {"required": True, "content": {JSON: {"schema": _REVIEW}}}
}


@router.post(
    "/submissions/{submission_id}/review", response_model=Submission, openapi_extra=_REVIEW_BODY
)
async def review(request: Request, workflow: Flow, person: Anyone, submission_id: Id) -> Response:
    """Pass or fail a submission. When a pass is answered, queries see the clip."""
    person.require(REVIEWER)
    body = await read_clip_body(request)
    try:
        decided = await run_in_threadpool(workflow.review, person, submission_id, body)
    except InvalidError as error:
        return _refusal(request, error)
    return JSONResponse(asdict(decided), headers=PRIVATE)


def _refusal(request: Request, error: InvalidError) -> Response:
    if preferred(request, REPORT_TYPES) == TURTLE:
        return Response(error.turtle, 422, media_type=TURTLE)
    return problem(422, str(error), **error.report)
