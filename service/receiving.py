"""Reading a request within a limit, and noticing when its client leaves."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from fastapi import Request
from starlette.requests import ClientDisconnect

from cascade_rdf.querying.errors import TooLongError

T = TypeVar("T")

_WATCH_AFTER_S = 0.05  # most work is done by then, and is spared the cost of a second task


async def read_body(request: Request, most_bytes: float, limit: str) -> bytes:
    """The body, or 413 as soon as it is known to be too long. See `limit_of` for `limit`."""
    too_long = TooLongError(f"the request is longer than {limit}")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_long
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise too_long
    return bytes(body)


async def while_connected(request: Request, work: Awaitable[T]) -> T:
    """Await `work`, but cancel it if the client leaves. Read the body first."""
    handler = asyncio.current_task()
    assert handler
    watchers: list[asyncio.Task[None]] = []

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        handler.cancel()

    timer = asyncio.get_running_loop().call_later(
        _WATCH_AFTER_S, lambda: watchers.append(asyncio.create_task(watch()))
    )
    try:
        return await work
    except asyncio.CancelledError:
        if watchers and watchers[0].done() and not handler.uncancel():
            raise ClientDisconnect from None
        raise
    finally:
        timer.cancel()
        for watcher in watchers:
            watcher.cancel()
