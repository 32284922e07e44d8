"""The one error format: RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from cascade_rdf import errors
from cascade_rdf.querying import errors as query_errors
from cascade_rdf.review import errors as review_errors

MEDIA_TYPE = "application/problem+json"
RETRY_AFTER_S = 2

#: An error takes the status of its nearest class here.
STATUSES: dict[type[Exception], int] = {
    errors.CascadeError: 500,
    errors.DataError: 422,
    errors.NotFoundError: 404,
    errors.StorageError: 507,
    errors.StoreBusyError: 503,
    errors.UsageError: 400,
    query_errors.BusyError: 503,
    query_errors.FormatError: 406,
    query_errors.LimitError: 422,
    query_errors.PeerError: 502,
    query_errors.RefusedError: 403,
    query_errors.TimeLimitError: 504,
    query_errors.TooLongError: 413,
    review_errors.ConflictError: 409,
    review_errors.NotAllowedError: 403,
}
#: Any other error is a fault of the server, and is logged.
EXPECTED = (errors.CascadeError, HTTPException, RequestValidationError, ClientDisconnect)


class Problem(BaseModel):
    """Any failure."""

    title: str
    status: int
    detail: str


#: For OpenAPI.
RESPONSES: dict[int | str, dict[str, Any]] = {
    "default": {
        "description": "A failure, as RFC 9457 problem details.",
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
}


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, **members: Any
) -> JSONResponse:
    """An error response. Routes usually raise a `CascadeError` or an `HTTPException` instead."""
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail).model_dump()
    retry = {"Retry-After": str(RETRY_AFTER_S)} if status == 503 else {}
    return JSONResponse(body | members, status, {**retry, **(headers or {})}, MEDIA_TYPE)


def status_of(error: Exception) -> int:
    return next((STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES), 500)


async def error_response(request: Request, error: Exception) -> JSONResponse:
    match error:
        case errors.CascadeError():
            return problem(status_of(error), str(error))
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            return problem(400, "; ".join(faults))
        case ClientDisconnect():
            return problem(400, "the client left before the answer was ready")
    return problem(500, "an unexpected failure, which the server has logged")


def handle_errors(app: FastAPI) -> None:
    for kind in (*EXPECTED, Exception):
        app.add_exception_handler(kind, error_response)
