"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from . import errors, explorer, graphs, health, sparql, submissions
from .context import Service
from .description import Descriptions
from .explorer.pages import not_found
from .explorer.summaries import Summaries

ROUTERS = [health.router, graphs.router, submissions.router, explorer.router]


class _Application(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        routes, summaries = super().build_middleware_stack(), self.state.summaries

        async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
            """FastAPI's own layers take longer than a small query does."""
            if scope.get("path") not in sparql.PATHS:
                return await routes(scope, receive, send)
            summaries.give_way()
            return await sparql.endpoint(scope, receive, send)

        # Outermost, so that unexpected errors carry CORS headers too. Authorization is not among
        # the allowed headers: other sites' pages can read, and cannot write.
        return CORSMiddleware(
            GZipMiddleware(dispatch, minimum_size=1000, compresslevel=1),
            allow_origins=self.state.service.cors_origins,
            allow_methods=["GET", "HEAD", "POST"],
            allow_headers=["Cache-Control", "If-None-Match", "User-Agent", "X-Requested-With"],
            expose_headers=["ETag", "Retry-After"],
        )


def create_app(service: Service) -> FastAPI:
    app = _Application(
        title="cascade-rdf",
        version=version("cascade-rdf"),
        description="`/sparql` follows the SPARQL 1.1 Protocol, and describes itself.",
        servers=[{"url": service.public_url}] if service.public_url else None,
        responses=errors.RESPONSES,
        docs_url=None,  # FastAPI's pages load their scripts from other sites
        redoc_url=None,
        redirect_slashes=False,  # its redirects would leave out the public URL
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.service = service
    app.state.descriptions = Descriptions(service)
    app.state.summaries = Summaries(service)
    errors.handle_errors(app)
    app.add_exception_handler(404, not_found)
    for router in ROUTERS:
        app.include_router(router)
    return app
