"""Submitting and reviewing over HTTP."""

import time
from collections.abc import Iterator
from typing import Any, Self

import httpx

from cascade_rdf.annotation.documents import Document, decode
from cascade_rdf.errors import CascadeError, DataError, NotFoundError, UsageError
from cascade_rdf.review.errors import ConflictError, InvalidError, NotAllowedError, TokenError
from cascade_rdf.review.media_types import MEDIA_TYPES
from cascade_rdf.web import is_web_address, transport_to

#: How long to keep asking a server that says it is busy.
PATIENCE_S = 30.0
_TIMEOUT = httpx.Timeout(300, connect=10)
_RETRY_AFTER_S = 2
#: The server closes a connection after 5 idle seconds; a request sent just then would be lost.
CONNECTIONS = httpx.Limits(keepalive_expiry=3)
_PAGE = 1000
_ERRORS: dict[int, type[CascadeError]] = {
    400: UsageError,
    401: TokenError,
    403: NotAllowedError,
    404: NotFoundError,
    409: ConflictError,
    413: DataError,
    422: DataError,
    504: DataError,
}


class ReviewClient:
    """The server at `url`, for the holder of `token`. Answers are the HTTP API's JSON."""

    def __init__(self, url: str, token: str, patience_s: float = PATIENCE_S) -> None:
        self.url, self._patience_s = url.rstrip("/").removesuffix("/sparql"), patience_s
        if not is_web_address(self.url):
            raise UsageError(f"the URL must be like http://127.0.0.1:8000, not {url!r}")
        token = token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise TokenError("that is not a token; `cascade-rdf token add` makes one")
        headers = {"Authorization": f"Bearer {token}"}
        self._http = httpx.Client(
            base_url=self.url,
            headers=headers,
            timeout=_TIMEOUT,
            limits=CONNECTIONS,
            transport=transport_to(self.url, CONNECTIONS),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def submit(
        self, document: Document, stage: int = 1, against: int | None = None, again: bool = False
    ) -> dict[str, Any]:
        """Raises InvalidError, which holds the report, if the shapes refuse the document."""
        given = _given(stage=stage, clip_id=document.clip_id, against=against, again=again)
        headers = {"Content-Type": MEDIA_TYPES[document.syntax]}
        return self._json(
            "POST", "/submissions", params=given, headers=headers, content=document.content
        )

    def submissions(self, **filters: Any) -> Iterator[dict[str, Any]]:
        """All that match `state`, `clip_id`, `stage`, `annotator` and `reviewer`, oldest first."""
        given = _given(**filters, limit=_PAGE)
        while True:
            page = self._json("GET", "/submissions", params=given)
            yield from page["submissions"]
            if not page["next"]:
                return
            given["after"] = page["submissions"][-1]["id"]

    def csv(self, **filters: Any) -> bytes:
        return self._ask("GET", "/submissions", params=_given(**filters, format="csv")).content

    def submission(self, submission_id: int) -> dict[str, Any]:
        return self._json("GET", f"/submissions/{submission_id:d}")

    def document(self, submission_id: int, corrected: bool = False) -> bytes:
        path = f"/submissions/{submission_id:d}/document"
        return self._ask("GET", path, params=_given(corrected=corrected)).content

    def review(
        self,
        submission_id: int,
        decision: str,
        comment: str | None = None,
        correction: Document | None = None,
    ) -> dict[str, Any]:
        body = {"decision": decision, "comment": comment}
        if correction:
            body["document"] = decode(correction.content)
            body["media_type"] = MEDIA_TYPES[correction.syntax]
        return self._json("POST", f"/submissions/{submission_id:d}/review", json=body)

    def _json(self, method: str, path: str, **request: Any) -> dict[str, Any]:
        response = self._ask(method, path, **request)
        if not response.headers.get("content-type", "").startswith("application/json"):
            raise self._stranger(response)
        return dict(response.json())

    def _ask(self, method: str, path: str, **request: Any) -> httpx.Response:
        deadline = time.monotonic() + self._patience_s
        while True:
            try:
                response = self._http.request(method, path, **request)
            except httpx.HTTPError as error:
                cause = str(error) or type(error).__name__
                raise UsageError(f"no answer from {self.url}: {cause}") from None
            except UnicodeError:
                raise UsageError("an argument is not valid Unicode") from None
            if response.is_success:
                return response
            if response.status_code != 503 or time.monotonic() + _RETRY_AFTER_S > deadline:
                raise self._failure(response)
            time.sleep(_RETRY_AFTER_S)

    def _failure(self, response: httpx.Response) -> CascadeError:
        if not response.headers.get("content-type", "").startswith("application/problem+json"):
            return self._stranger(response)
        problem = response.json()
        detail = str(problem.get("detail"))
        if "files" in problem:
            return InvalidError(detail, problem)
        return _ERRORS.get(response.status_code, CascadeError)(detail)

    def _stranger(self, response: httpx.Response) -> UsageError:
        """Redirects are not followed: they would drop the token, or turn a POST into a GET."""
        moved = f", pointing to {response.headers.get('location')}" * response.is_redirect
        return UsageError(
            f"{self.url} answered {response.status_code}{moved}, and not as cascade-rdf does; "
            "check the URL"
        )


def _given(**parameters: Any) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if value not in (None, False)}
