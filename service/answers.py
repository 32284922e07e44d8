"""Sending an answer with an ETag, or sparing the work when the client already has it."""

import os
from collections.abc import Awaitable, Callable
from hashlib import blake2s

from fastapi import Request, Response

from cascade_rdf.querying.formats import Answer

from .context import service_of
from .receiving import while_connected

# Another run may serve other data, or other software, under the same version name.
_THIS_RUN = os.urandom(16)


async def respond(
    request: Request, asked: object, work: Callable[[], Awaitable[Answer]]
) -> Response:
    """The answer from `work`. `asked` is all that it depends on, apart from the data."""
    headers = {"Vary": "Accept", "Cache-Control": "no-cache"}
    if request.method != "POST" and (held := request.headers.get("if-none-match")):
        tag = _tag(service_of(request).store.version, asked)
        if tag.removeprefix("W/") in held:
            return Response(status_code=304, headers=headers | {"ETag": tag})
    answer = await while_connected(request, work())
    if answer.version is not None:
        headers["ETag"] = _tag(answer.version, asked)
    return Response(answer.body, headers=headers, media_type=answer.media_type)


def _tag(version: object, asked: object) -> str:
    """Weak, because compression and the order of rows may differ."""
    digest = blake2s(repr((version, asked)).encode(), digest_size=16, key=_THIS_RUN)
    return f'W/"{digest.hexdigest()}"'
