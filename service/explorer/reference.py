"""`/docs`: the HTTP API, drawn from its OpenAPI document."""

import re
from typing import Any

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from cascade_rdf.drawing.markup import tag

from ..context import public_url
from .pages import page, render

router = APIRouter()


@page(router, "/docs")
def reference(request: Request) -> Response:
    document = request.app.openapi()
    groups: dict[str, list[tuple[str, str, Any]]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            group = operation.get("tags", ["Other"])[0]
            groups.setdefault(group, []).append((method.upper(), path, operation))
    return render(
        request,
        "reference.html",
        document=document,
        groups=groups,
        endpoint=public_url(request, "/sparql"),
        type_of=_type_of,
        prose=_prose,
    )


def _type_of(schema: dict[str, Any]) -> Markup:
    """A JSON Schema in a few words, with links to those that have names."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return tag("a", name, href=f"#schema-{name}")
    if "anyOf" in schema:
        return Markup(" or ").join(map(_type_of, schema["anyOf"]))
    if "enum" in schema:
        return Markup(" | ").join(tag("code", value) for value in schema["enum"])
    if "const" in schema:
        return tag("code", schema["const"])
    if "items" in schema:
        return Markup("list of ") + _type_of(schema["items"])
    kind = schema.get("type", "any")
    return Markup(" or ").join([kind] if isinstance(kind, str) else kind)


def _prose(text: str) -> Markup:
    """Backticks as code."""
    parts = enumerate(re.split("`(.*?)`", text))
    return Markup().join(tag("code", part) if at % 2 else part for at, part in parts)
