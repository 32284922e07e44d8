"""Running the application on uvicorn, and stopping it cleanly."""

import socket

import uvicorn

from .app import create_app
from .connections import Connection
from .context import Service

_GRACE_S = 5  # for responses that are on their way out


class _Server(uvicorn.Server):
    def __init__(self, service: Service) -> None:
        self._service = service
        config = uvicorn.Config(
            create_app(service),
            loop="uvloop",
            http=Connection,
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_S,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.engine.close()  # running queries get their 503 at once
        await super().shutdown(sockets)


def serve(service: Service, listener: socket.socket) -> None:
    """Serve until SIGINT or SIGTERM, which is then raised again."""
    _Server(service).run([listener])
