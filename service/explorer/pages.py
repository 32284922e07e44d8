"""Rendering a page: its templates, its links, its security headers, and its errors."""

from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import jinja2
from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute

from cascade_rdf.analysis.explanation.sentences import sentence
from cascade_rdf.drawing.charts import number
from cascade_rdf.drawing.markup import printable
from cascade_rdf.errors import CascadeError
from cascade_rdf.terminal import counted

from ..context import service_of
from ..errors import error_response, status_of
from .summaries import NotReadyError

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; media-src 'self' blob:; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_TITLES = {400: "That cannot be shown", 404: "Not found"}

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "number": number,
    "printable": printable,
    "sentence": sentence,
    "counted": counted,
    "upper_first": lambda text: text[:1].upper() + text[1:],
}

Link = Callable[..., str]
_Handler = Callable[[Request], Coroutine[Any, Any, Response]]


def link(root: str, path: str, pairs: Iterable[tuple[str, object]] = (), **fields: object) -> str:
    """A page's address. Users' text goes in the query, where no browser takes `..` for a step.

    >>> link("/lab/", "clip", id="../a b", t=None)
    '/lab/clip?id=..%2Fa+b'
    """
    query = urlencode([pair for pair in (*pairs, *fields.items()) if pair[1] not in (None, "")])
    return f"{root}{path}?{query}" if query else root + path


def root_of(request: Request) -> str:
    """The path under which browsers see this server."""
    return urlsplit(service_of(request).public_url or "").path + "/"


def links(request: Request) -> Link:
    return partial(link, root_of(request))


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    html = _templates.get_template(template).render(values, url=links(request))
    return HTMLResponse(html, status, HEADERS)


def attachment(content: bytes | str, media_type: str, file_name: str) -> Response:
    """`file_name` must be made with `names.path_segment`, which leaves nothing to escape."""
    disposition = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return Response(content, headers=HEADERS | disposition, media_type=media_type)


async def _or_error_page(handler: _Handler, request: Request) -> Response:
    try:
        return await handler(request)
    except NotReadyError:
        waiting = render(request, "waiting.html", HTTPStatus.ACCEPTED)
        waiting.headers["Refresh"] = "1"
        return waiting
    except CascadeError as error:
        status, detail = status_of(error), str(error)
    except RequestValidationError as error:
        faults = (f"{fault['loc'][-1]}: {fault['msg'].lower()}" for fault in error.errors())
        status, detail = 400, f"this address is not complete or not right ({'; '.join(faults)})"
    return _error_page(request, status, detail)


def _error_page(request: Request, status: int, detail: str) -> Response:
    title = _TITLES.get(status, HTTPStatus(status).phrase)
    return render(request, "error.html", status, title=title, detail=detail)


async def not_found(request: Request, error: Exception) -> Response:
    """For an address that no route has: a page for a browser, problem details for the rest."""
    if "text/html" not in request.headers.get("accept", ""):
        return await error_response(request, error)
    return _error_page(request, 404, "there is no page at this address")


class _Page(APIRoute):
    def get_route_handler(self) -> _Handler:
        handler = super().get_route_handler()
        return partial(_or_error_page, handler)


def page(router: APIRouter, path: str) -> Callable[[Callable[..., Any]], Any]:
    """A route that people open, so that its failures are pages too. Scripts get problem details."""
    return lambda route: router.add_api_route(
        path, route, methods=["GET", "HEAD"], route_class_override=_Page
    )
