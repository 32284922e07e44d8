"""The answer to a GET of `/sparql` with no query."""

import asyncio
from contextlib import suppress

from fastapi import Request, Response

from cascade_rdf.limits import DEFAULT_LIMITS
from cascade_rdf.querying.description import Census, describe_service, take_census
from cascade_rdf.querying.errors import LimitError
from cascade_rdf.querying.formats import RDF_FORMATS, Answer, write_triples

from .answers import respond
from .context import Service, public_url
from .negotiation import negotiate


class Descriptions:
    """Takes the census once for each version of the data: federating clients ask every time."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._lock = asyncio.Lock()
        self._version: str | None = None
        self._census: Census | None = None

    async def write(self, root: str, media_type: str) -> Answer:
        store, engine = self._service.store, self._service.engine
        async with self._lock:
            if (version := store.version) != self._version:
                census = None
                with suppress(LimitError):  # then the description goes without statistics
                    census = await engine.pool.run_async(take_census, engine.directory)
                self._version, self._census = version, census
        triples = describe_service(
            f"{root}/sparql",
            f"{root}/store?default",
            store.base,
            self._census,
            federates=bool(engine.peers),
        )
        return Answer(write_triples(triples, media_type, DEFAULT_LIMITS), media_type, version)


async def service_description(request: Request) -> Response:
    descriptions: Descriptions = request.app.state.descriptions
    asked = public_url(request), negotiate(request, RDF_FORMATS)
    return await respond(request, asked, lambda: descriptions.write(*asked))
