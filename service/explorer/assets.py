"""Stylesheets, scripts and the icon."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

from cascade_rdf.drawing.markup import STYLESHEET
from cascade_rdf.errors import NotFoundError

from .pages import HEADERS

_FILES = {path.name: path for path in (*Path(__file__).with_name("static").iterdir(), STYLESHEET)}

router = APIRouter()


@router.get("/static/{name}")
async def asset(request: Request, name: str) -> Response:
    if name not in _FILES:
        raise NotFoundError(f"there is no file {name!r}")
    response = StaticFiles().file_response(_FILES[name], _FILES[name].stat(), request.scope)
    response.headers.update(HEADERS)
    return response
