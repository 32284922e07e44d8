"""Uvicorn's HTTP connection, with this service's error format and fewer packets."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from .errors import problem

_LONGEST_URL = 2**16 - 1  # what the HTTP parser can take


class Connection(HttpToolsProtocol):
    def connection_made(self, transport: Any) -> None:
        pairing: Any = _Pairing(transport)
        super().connection_made(pairing)

    def send_400_response(self, msg: str) -> None:
        """For a request that the parser refuses, and the application never sees."""
        if len(getattr(self, "url", b"")) > _LONGEST_URL:
            response = problem(414, f"the URL is over {_LONGEST_URL:,} bytes; POST a long query")
        else:
            response = problem(400, "the request is not valid HTTP; is the URL percent-encoded?")
        fields = [*response.raw_headers, (b"connection", b"close")]
        head = b"".join(b"%s: %s\r\n" % field for field in fields)
        self.transport.write(STATUS_LINE[response.status_code] + head + b"\r\n" + response.body)
        self.transport.close()


class _Pairing:
    """A transport that holds a write back until the next, or the event loop's next turn.

    A response's head and body, written apart, would wake the client twice. That takes longer than
    a small query does.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._loop = asyncio.get_running_loop()
        self._held: list[bytes] = []

    def write(self, data: bytes) -> None:
        self._held.append(data)
        if len(self._held) == 1:
            self._loop.call_soon(self._flush)
        else:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        held, self._held = self._held, []
        if held and not self._transport.is_closing():
            self._transport.writelines(held)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)
