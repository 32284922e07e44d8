"""The page at `/validate`, and the report that it shows."""

from dataclasses import replace
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from cascade_rdf.analysis.browsing.inspection import inspect
from cascade_rdf.review.media_types import SUFFIXES
from cascade_rdf.validation import PROFILES, rules

from ..context import Served
from ..receiving import while_connected
from ..submissions.uploads import FileName, read_upload
from .pages import page, render

router = APIRouter()


@page(router, "/validate")
def validate(request: Request, service: Served, profile: str | None = None) -> Response:
    return render(
        request,
        "validate.html",
        profile=profile if profile in PROFILES else service.store.knowledge.profile,
        rules=rules(),
        suffixes=dict.fromkeys(SUFFIXES.values()),
        most_mb=service.limits.clip_mb,
    )


@router.post("/validate/report")
async def report(
    request: Request,
    service: Served,
    profile: Literal["stage1", "full"] = "stage1",
    name: FileName = None,
) -> Response:
    upload = await read_upload(request, None, name)
    recipe = replace(service.store.recipe, profile=profile)
    work = service.engine.pool.run_async(inspect, upload, recipe)
    found, inspected = await while_connected(request, work)
    return await run_in_threadpool(
        render, request, "report.html", report=found, inspected=inspected
    )
