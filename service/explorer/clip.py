"""`/clip`: one clip, and what its page loads."""

import io
from decimal import Decimal
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from cascade_rdf.analysis.browsing.inspection import evidence_in, marked, placed
from cascade_rdf.analysis.explanation import explain
from cascade_rdf.analysis.explanation.evidence import stored_labels
from cascade_rdf.annotation.model import ENTITIES
from cascade_rdf.conversion.outputs import RDF_SYNTAXES
from cascade_rdf.errors import UsageError
from cascade_rdf.names import CASCADE, path_segment
from cascade_rdf.store.export import export

from ..context import Served
from ..receiving import while_connected
from .pages import attachment, links, page, render
from .viewer import Viewer, explained, video

_LONGEST_NAME = 120


class Download(NamedTuple):
    title: str
    suffix: str
    media_type: str


def _rdf(name: str) -> Download:
    syntax = RDF_SYNTAXES[name]
    return Download(syntax.name, syntax.file_extension, syntax.media_type)


DOWNLOADS = {
    "json": Download("CASCADE JSON", "json", "application/json"),
    **{name: _rdf(name) for name in RDF_SYNTAXES},
    "openlabel": Download("ASAM OpenLABEL", "openlabel.json", "application/json"),
    "svg": Download("Timeline as SVG", "svg", "image/svg+xml"),
    "text": Download("Explanation as text", "txt", "text/plain"),
}

ClipId = Annotated[str, Query(alias="id")]

router = APIRouter()


@page(router, "/clip")
def clip(request: Request, service: Served, clip_id: ClipId, t: str | None = None) -> Response:
    """Without `t`, it opens where the ego first reacts to something."""
    explanation, url = explained(service, service.store.document(clip_id)), links(request)
    findings = placed(service.store.findings(clip_id), explanation.clip.iri)
    timeline = marked(explanation.annotation, findings)
    starts = (attribution.action.start_s for attribution in explanation.attributions)
    first = next((at for at in starts if at and 0 < at <= timeline.scale.seconds), Decimal(0))
    at_s = explanation.scene(t).at_s if t else first
    addresses = url("clip/scene", id=clip_id), url("clip/video", id=clip_id)
    return render(
        request,
        "clip.html",
        explanation=explanation,
        viewer=Viewer.of(service, explanation, timeline, at_s, *addresses),
        findings=findings,
        downloads=DOWNLOADS,
        data_path=f"data/{path_segment(clip_id)}" if clip_id.strip(".") else None,
    )


@router.get("/clip/scene")
def scene(request: Request, service: Served, clip_id: ClipId, t: str) -> Response:
    explanation = explained(service, service.store.document(clip_id))
    return render(request, "scene.html", scene=explanation.scene(t))


@router.get("/clip/evidence")
async def evidence(request: Request, service: Served, clip_id: ClipId) -> Response:
    """Apart from the page, and in the pool: on a very long chain the rules take many seconds."""
    document, recipe = service.store.document(clip_id), service.store.recipe

    def labels() -> list[tuple[str, str]]:
        with service.store.quads() as quads:
            return stored_labels(quads, explained(service, document).clip)

    work = service.engine.pool.run_async(
        evidence_in, document, recipe, await run_in_threadpool(labels)
    )
    found = await while_connected(request, work)
    return await run_in_threadpool(
        render, request, "evidence.html", evidence=found, entities=ENTITIES, cascade=CASCADE
    )


@router.get("/clip/video")
def clip_video(request: Request, service: Served, clip_id: ClipId) -> Response:
    return video(request, service.store.document(clip_id).clip_id)


@page(router, "/clip/download")
def download(
    service: Served, clip_id: ClipId, name: Annotated[str, Query(alias="format")]
) -> Response:
    if name not in DOWNLOADS:
        raise UsageError(f"cannot write {name!r}; choose from {', '.join(DOWNLOADS)}")
    explanation = explained(service, service.store.document(clip_id))
    if name == "svg":
        content = explanation.timeline().svg().encode()
    elif name == "text":
        content = f"{explain(service.store, clip_id).text()}\n".encode()
    else:
        report = export(service.store, name, output := io.BytesIO(), clips=[clip_id], jobs=1)
        if report.problems:
            raise UsageError(f"the clip {report.problems[0].cause}")
        content = output.getvalue()
    _, suffix, media_type = DOWNLOADS[name]
    return attachment(content, media_type, f"{path_segment(clip_id)[:_LONGEST_NAME]}.{suffix}")
