"""`POST /validate`."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from cascade_rdf.review import gate
from cascade_rdf.review.media_types import JSON

from ..context import Served
from ..negotiation import negotiate
from ..receiving import while_connected
from .parameters import STRICT
from .uploads import BODY, ClipId, FileName, read_upload

TURTLE = "text/turtle"
REPORT_TYPES = (JSON, TURTLE)

router = APIRouter(tags=["Submissions"])


@router.post(
    "/validate",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in REPORT_TYPES}}},
    dependencies=STRICT,
    openapi_extra=BODY,
)
async def validate(
    request: Request,
    service: Served,
    profile: Annotated[Literal["stage1", "full"], Query()] = "stage1",
    clip_id: ClipId = None,
    name: FileName = None,
) -> Response:
    """Check annotations, with the store's own shapes and waivers. Nothing is stored."""
    media_type = negotiate(request, REPORT_TYPES)
    upload = await read_upload(request, clip_id, name)
    recipe = replace(service.store.recipe, profile=profile)
    work = service.engine.pool.run_async(gate.report_on, upload, recipe, media_type == TURTLE)
    report = await while_connected(request, work)
    return Response(report, headers={"Vary": "Accept"}, media_type=media_type)
