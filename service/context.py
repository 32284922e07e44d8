"""What every route works with."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, HTTPException, Request

from cascade_rdf.limits import Limits
from cascade_rdf.querying.engine import Engine
from cascade_rdf.web import is_web_address

if TYPE_CHECKING:
    from cascade_rdf.store.store import Store


@dataclass(frozen=True)
class Service:
    """A store as it is served. Use `engine` for queries and `engine.pool` for other risky work."""

    store: "Store"
    engine: Engine
    public_url: str | None = None
    cors_origins: tuple[str, ...] = ("*",)
    videos: Path | None = None

    @property
    def limits(self) -> Limits:
        return self.engine.limits


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _served(request: Request) -> Service:  # FastAPI gives a plain function a thread
    return service_of(request)


#: The type of a route's parameter that receives the service.
Served = Annotated[Service, Depends(_served)]


def public_url(request: Request, path: str = "") -> str:
    """The address at which clients reach `path`, which starts with a slash."""
    root = service_of(request).public_url or str(request.base_url)
    if not is_web_address(root) or re.search("[?#]", root):
        raise HTTPException(400, "the Host header is not a host name")
    return root.rstrip("/") + path
