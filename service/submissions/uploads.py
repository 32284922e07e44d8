"""Annotations in requests and in responses."""

from pathlib import PurePath
from typing import Annotated, Any

from fastapi import HTTPException, Query, Request, Response

from cascade_rdf.annotation.documents import Document, clip_id_from_name
from cascade_rdf.annotation.sources import Upload
from cascade_rdf.limits import MB
from cascade_rdf.querying.errors import limit_of
from cascade_rdf.review.media_types import JSON, MEDIA_TYPES, SUFFIXES

from ..context import service_of
from ..receiving import read_body

#: What clients send when nobody has told them the type.
_UNSAID = ("", "application/octet-stream", "application/x-www-form-urlencoded", "text/plain")
_XML = (".rdf", ".owl", ".xml")

ClipId = Annotated[
    str | None, Query(description="Names the clip of an editor's export, which has no envelope.")
]
FileName = Annotated[
    str | None, Query(max_length=255, description="The file's name, for the report.")
]
#: For OpenAPI.
BODY: dict[str, Any] = {
    "requestBody": {"required": True, "content": {media_type: {} for media_type in SUFFIXES}}
}


async def read_clip_body(request: Request) -> bytes:
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise HTTPException(415, "send the body uncompressed", {"Accept-Encoding": "identity"})
    limits = service_of(request).limits
    return await read_body(request, limits.clip_mb * MB, limit_of(limits, "clip_mb"))


async def read_upload(request: Request, clip_id: str | None, name: str | None) -> Upload:
    """The body, unparsed. Without a Content-Type, `name` gives its syntax, or else it is JSON."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    suffix = named = PurePath(name or "").suffix.lower()
    if media_type in _UNSAID and named not in _XML:
        suffix = named if named in SUFFIXES.values() else SUFFIXES[JSON]
    elif not (suffix := SUFFIXES.get(media_type, "")):
        raise HTTPException(415, f"send an annotation as one of: {', '.join(SUFFIXES)}")
    file_name = (name or "request") + suffix * (suffix != named)
    fallback = clip_id or (name and clip_id_from_name(name))
    return Upload(file_name, await read_clip_body(request), fallback)


def as_given(document: Document, headers: dict[str, str] | None = None) -> Response:
    """Users' bytes, which a browser must not take for a page."""
    headers = {"X-Content-Type-Options": "nosniff", **(headers or {})}
    return Response(document.content, headers=headers, media_type=MEDIA_TYPES[document.syntax])
