"""`/sparql`: the query operation of the SPARQL 1.1 Protocol."""

from functools import lru_cache
from urllib.parse import parse_qs

import mimeparse
from fastapi import HTTPException, Request, Response
from starlette.types import Receive, Scope, Send

from cascade_rdf.limits import KB
from cascade_rdf.querying.diagnosis import READ_ONLY
from cascade_rdf.querying.errors import QueryError, RefusedError, limit_of
from cascade_rdf.querying.evaluation import Question
from cascade_rdf.querying.formats import RDF_FORMATS, RESULT_FORMATS

from .answers import respond
from .context import service_of
from .description import service_description
from .errors import EXPECTED, error_response
from .negotiation import preferred
from .receiving import read_body

DIRECT = "application/sparql-query"
FORM = "application/x-www-form-urlencoded"
UPDATE = "application/sparql-update"
_FORM_GROWTH = 4  # three characters for each escaped byte, and room for the other fields

PATHS = "/sparql", "/sparql/"
METHODS = "GET", "HEAD", "POST"


async def endpoint(scope: Scope, receive: Receive, send: Send) -> None:
    """The ASGI application behind `PATHS`."""
    request = Request(scope, receive)
    try:
        response = await _answer(request)
    except Exception as error:
        await (await error_response(request, error))(scope, receive, send)
        if not isinstance(error, EXPECTED):
            raise
    else:
        await response(scope, receive, send)


async def _answer(request: Request) -> Response:
    if request.method not in METHODS:
        raise HTTPException(405, headers={"Allow": ", ".join(METHODS)})
    fields = await _fields(request)
    if "update" in fields:
        raise RefusedError(READ_ONLY)
    queries = fields.get("query", [])
    if not queries and request.method != "POST":
        return await service_description(request)
    if not queries:
        raise QueryError(f"the form has no field `query`; send a bare query as {DIRECT}")
    if len(queries) > 1:
        raise QueryError(f"a request must hold one query, not {len(queries)}")
    question = Question(
        queries[0],
        preferred(request, RESULT_FORMATS),
        preferred(request, RDF_FORMATS),
        # HTML forms send their empty fields too.
        tuple(filter(None, fields.get("default-graph-uri", ()))),
        tuple(filter(None, fields.get("named-graph-uri", ()))),
    )
    engine = service_of(request).engine
    return await respond(request, question, lambda: engine.answer_async(question))


async def _fields(request: Request) -> dict[str, list[str]]:
    """The parameters of the URL and of the body together."""
    encoded, direct = request.scope["query_string"], []
    try:
        if request.method == "POST":
            is_form = _media_type(request.headers.get("content-type", "").lower()) == FORM
            limits = service_of(request).limits
            most_bytes = limits.query_kb * KB * (_FORM_GROWTH if is_form else 1)
            body = await read_body(request, most_bytes, limit_of(limits, "query_kb"))
            if is_form:
                encoded += b"&" + body
            else:
                direct = [body.decode()]
        fields = parse_qs(encoded.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise QueryError("the request is not UTF-8") from None
    return fields | {"query": fields.get("query", []) + direct}


@lru_cache(maxsize=16)
def _media_type(header: str) -> str:
    media_type = header.partition(";")[0].strip()
    if media_type == UPDATE:
        raise RefusedError(READ_ONLY)
    if media_type not in (DIRECT, FORM):
        raise HTTPException(415, f"the Content-Type of a query must be {DIRECT} or {FORM}")
    # Some clients label a form as Latin-1 whatever is escaped in it.
    charset = mimeparse.parse_mime_type(header)[2].get("charset", "utf-8")
    if media_type == DIRECT and charset not in ("utf-8", "utf8", "us-ascii"):
        raise HTTPException(415, "the charset of a query must be UTF-8")
    return media_type
