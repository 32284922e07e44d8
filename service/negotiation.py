"""Choosing a media type by the Accept header."""

from collections.abc import Iterable
from functools import lru_cache

import mimeparse
from fastapi import HTTPException, Request

_LONGEST_ACCEPT = 4000  # real clients send a few hundred characters


def preferred(request: Request, offered: Iterable[str]) -> str | None:
    """The offered type that the client likes best, if any. Ties go to the first offered."""
    accept = ",".join(request.headers.getlist("accept"))
    if len(accept) > _LONGEST_ACCEPT:
        raise HTTPException(431, f"the Accept header is over {_LONGEST_ACCEPT} characters")
    return _best(accept, tuple(offered))


def negotiate(request: Request, offered: Iterable[str]) -> str:
    """As `preferred`, but answers 406 with the list when nothing fits."""
    offered = tuple(offered)
    if media_type := preferred(request, offered):
        return media_type
    raise HTTPException(406, f"this is available as: {', '.join(offered)}")


@lru_cache(maxsize=256)
def _best(accept: str, offered: tuple[str, ...]) -> str | None:
    try:
        return str(mimeparse.best_match(offered[::-1], accept.lower().strip() or "*/*")) or None
    except mimeparse.MimeTypeParseException:
        raise HTTPException(400, "the Accept header is malformed") from None
