"""The timeline, scene and video of a clip, whether it is published or waits for review."""

from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from os.path import isfile
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import FileResponse

from cascade_rdf.analysis.browsing.inspection import Keypoint, explanation_of, keypoints
from cascade_rdf.analysis.explanation import Explanation, Scene
from cascade_rdf.annotation.documents import Document
from cascade_rdf.drawing.timeline import Timeline
from cascade_rdf.errors import NotFoundError
from cascade_rdf.names import path_segment
from cascade_rdf.querying.errors import RefusedError

from ..context import Service, service_of
from .pages import HEADERS


@dataclass(frozen=True)
class Viewer:
    """What the `viewer` template shows."""

    timeline: Timeline
    scene: Scene
    scene_url: str
    video_url: str | None
    keypoints: list[Keypoint]

    @classmethod
    def of(
        cls,
        service: Service,
        explanation: Explanation,
        timeline: Timeline,
        at_s: Decimal,
        scene_url: str,
        video_url: str,
    ) -> "Viewer":
        annotation = explanation.annotation
        has_video = _video_file(service, annotation.clip_id) is not None
        return cls(
            timeline,
            explanation.scene(at_s),
            scene_url,
            video_url if has_video else None,
            keypoints(annotation) if has_video else [],
        )


_explained = lru_cache(maxsize=16)(explanation_of)


def explained(service: Service, document: Document) -> Explanation:
    """The same object for a while, since a slider asks for many scenes of one clip."""
    return _explained(document, service.store.recipe)


def video(request: Request, clip_id: str) -> Response:
    """Videos are the user's own files, and often under a licence: no other site may have them."""
    if "origin" in request.headers:
        raise RefusedError("videos are only for this server's own pages")
    if (file := _video_file(service_of(request), clip_id)) is None:
        raise NotFoundError(f"there is no video of clip {clip_id!r}")
    private = {"Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "private, no-cache"}
    uncompressed = {"Content-Encoding": "identity"}  # or ranges would not hold
    return FileResponse(file, headers=HEADERS | private | uncompressed, media_type="video/mp4")


def _video_file(service: Service, clip_id: str) -> Path | None:
    """An id with a slash is no file's name; such a clip's video goes by the id percent-encoded."""
    if service.videos is None:
        return None
    file = service.videos / f"{path_segment(clip_id) if '/' in clip_id else clip_id}.mp4"
    return file if isfile(file) else None  # noqa: PTH113 - `is_file` raises for too long a name
