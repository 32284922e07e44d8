"""A client of the SPARQL 1.1 Graph Store HTTP Protocol, which uses none of its extensions."""

import random
import re
import threading
from typing import Any

import httpx
import pyoxigraph as ox

from cascade_rdf.errors import UsageError
from cascade_rdf.replication.credentials import ADVICE, Credentials
from cascade_rdf.web import is_web_address, transport_to

FIRST_PAUSE_S = 0.5
LONGEST_PAUSE_S = 60.0
_TIMEOUT = httpx.Timeout(120, connect=10)
_TRANSIENT = {408, 429, 500, 502, 503, 504}
_TURTLE = "text/turtle"  # the one that every server takes; N-Triples is a subset of it
_RDF_TYPES = (_TURTLE, "application/n-triples", "application/x-turtle")
#: For GET alone: Virtuoso refuses a PUT whose sender would not accept HTML. N-Triples comes
#: first because its Turtle writes whole decimals as integers.
_ACCEPT = {"Accept": f"application/n-triples, {_TURTLE};q=0.9"}
_CHECK_URL = "check that the URL is the server's Graph Store address, not its query endpoint"


class ServerError(UsageError):
    """The server cannot be reached, refuses, or is no Graph Store."""


class RejectedError(ServerError):
    """The server does not take one graph's content."""


class InternalError(ServerError):
    """Status 500: the server is in trouble or, as Virtuoso uses it, a graph's content is."""


class TooLargeError(ServerError):
    """A graph on the server is larger than the caller would read."""


class GraphStore:
    """Threads may share it. Every request is idempotent, so any can be tried again."""

    def __init__(self, url: str, credentials: Credentials, retries: int) -> None:
        self._url = _checked(url)
        #: For messages: without the query, which may hold a key.
        self.name = str(self._url.copy_with(query=None, fragment=None))
        self.address = str(self._url)
        self._credentials, self._retries = credentials, retries
        self._local, self._stopped = threading.local(), threading.Event()
        bearer = {"Authorization": f"Bearer {credentials.token}"} if credentials.token else {}
        transport = transport_to(self.address, httpx.Limits())
        self._http = httpx.Client(headers=bearer, timeout=_TIMEOUT, transport=transport)

    def stop_retrying(self) -> None:
        self._stopped.set()

    def close(self) -> None:
        self._http.close()

    def get(self, graph: str, most_bytes: int) -> list[ox.Quad]:
        """A graph's triples; none if it is absent."""
        response, body = self._ask("GET", graph, most_bytes, headers=_ACCEPT)
        if response.status_code in (204, 404):
            return []
        if response.headers.get("content-type", "").startswith(_RDF_TYPES):
            if len(body) > most_bytes:
                raise TooLargeError(f"{self.name} gave too much for <{graph}>; {_CHECK_URL}")
            try:
                return list(ox.parse(body, ox.RdfFormat.TURTLE, base_iri=graph, lenient=True))
            except SyntaxError:
                pass
        raise self.no_graph_store()

    def put(self, graph: str, ntriples: bytes) -> None:
        self._ask("PUT", graph, content=ntriples, headers={"Content-Type": _TURTLE})

    def delete(self, graph: str) -> None:
        self._ask("DELETE", graph)

    def no_graph_store(self) -> ServerError:
        return ServerError(f"{self.name} does not answer as a Graph Store does; {_CHECK_URL}")

    def _ask(
        self, method: str, graph: str, most_bytes: int = 10_000, **request: Any
    ) -> tuple[httpx.Response, bytes]:
        url = self._url.copy_merge_params({"graph": graph})
        for attempt in range(self._retries + 1):
            pause = FIRST_PAUSE_S * 2 ** min(attempt, 10) * random.uniform(0.5, 1)
            try:
                response, body = self._exchange(method, url, most_bytes, request)
            except httpx.HTTPError as error:
                quotes_traffic = isinstance(error, httpx.ProtocolError)  # and so perhaps a secret
                cause = "no whole HTTP reply" if quotes_traffic else str(error) or repr(error)
                failure = ServerError(f"no answer from {self.name}: {cause}")
            else:
                if response.is_success or (response.status_code == 404 and method != "PUT"):
                    return response, body
                failure = self._failure(response, graph)
                if response.status_code not in _TRANSIENT:
                    break
                if (asked := response.headers.get("retry-after", "")).isdecimal():
                    pause = int(asked)
            if attempt == self._retries or self._stopped.wait(min(pause, LONGEST_PAUSE_S)):
                break
        raise failure

    def _exchange(
        self, method: str, url: httpx.URL, most_bytes: int, request: dict[str, Any]
    ) -> tuple[httpx.Response, bytes]:
        """The password waits for a challenge, so that a Digest server never gets it in clear."""
        auth = getattr(self._local, "auth", None)  # Digest counts requests, so threads do not share
        body = bytearray()
        with self._http.stream(method, url, auth=auth, **request) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > most_bytes:
                    break
        user, password = self._credentials.user, self._credentials.password
        if response.status_code == 401 and user and auth is None:
            challenges = response.headers.get("www-authenticate", "")
            for scheme, kind in (("Digest", httpx.DigestAuth), ("Basic", httpx.BasicAuth)):
                if re.search(rf"(?i)(^|,)\s*{scheme}\b", challenges):
                    self._local.auth = kind(user, password)
                    return self._exchange(method, url, most_bytes, request)
        return response, bytes(body)

    def _failure(self, response: httpx.Response, graph: str) -> ServerError:
        """The server's own words are left out: they can echo a request's credentials."""
        status, method = response.status_code, response.request.method
        said = f"{self.name} answered {status} {httpx.codes.get_reason_phrase(status)}"
        if status in (401, 403):
            return ServerError(f"{said}; for an account that may write there, {ADVICE}")
        if status in _TRANSIENT:
            kind = InternalError if status == 500 else ServerError
            return kind(f"{said} to {method} of <{graph}>; publish again to resume")
        if status in (400, 413, 422) and method == "PUT":
            return RejectedError(said)
        return ServerError(f"{said}; {_CHECK_URL}")


def _checked(url: str) -> httpx.URL:
    if "@" in url:  # anywhere, as a slash in a password makes it look like a path
        raise UsageError(f"the URL must not hold credentials (write any other @ as %40); {ADVICE}")
    try:
        parsed = httpx.URL(url if is_web_address(url) else "")
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if not parsed.host or {"graph", "default"} & parsed.params.keys():
        raise UsageError("the URL must be like http://127.0.0.1:7878/store, and name no graph")
    return parsed
