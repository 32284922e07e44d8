"""RDF by URL: graphs by the Graph Store Protocol, clips and their records, and ontology terms."""

from collections.abc import Callable
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Query, Request, Response

from cascade_rdf.errors import UsageError
from cascade_rdf.names import ONTOLOGY_GRAPH, clip_iri
from cascade_rdf.querying.formats import RDF_FORMATS, RDF_NAMES, Answer
from cascade_rdf.querying.graphs import read_clip, read_graph, read_term

from .answers import respond
from .context import Served, service_of
from .negotiation import negotiate

router = APIRouter(tags=["RDF"])


def readable(path: str) -> Callable[[Callable[..., Any]], Any]:
    """A route that answers GET and HEAD with RDF."""
    rdf: dict[int | str, Any] = {200: {"content": {media_type: {} for media_type in RDF_FORMATS}}}
    get = router.get(path, response_class=Response, responses=rdf)
    head = router.head(path, include_in_schema=False)
    return lambda route: head(get(route))


async def _media_type(
    request: Request,
    syntax: Annotated[
        Literal["turtle", "ntriples", "jsonld", "rdfxml"] | None,
        Query(alias="format", description="In place of an Accept header."),
    ] = None,
) -> str:
    return RDF_NAMES[syntax] if syntax else negotiate(request, RDF_FORMATS)


MediaType = Annotated[str, Depends(_media_type)]


@readable("/store")
async def graph(
    request: Request,
    media_type: MediaType,
    graph: Annotated[str | None, Query(description="The IRI of a named graph.")] = None,
    default: Annotated[str | None, Query(description="Asks for the union of all graphs.")] = None,
) -> Response:
    """A graph, by the SPARQL 1.1 Graph Store Protocol."""
    if (graph is None) == (default is None):
        raise UsageError("name one graph: ?graph=IRI, or ?default for the union of all")
    return await _read(request, read_graph, media_type, graph)


@readable("/data/{clip_id:path}")
async def clip(
    request: Request,
    service: Served,
    media_type: MediaType,
    clip_id: str,
    derived: Annotated[bool, Query(description="Add the inferred triples.")] = False,
) -> Response:
    """A clip's graph. With more path after the clip's id, the one record that has that IRI."""
    # Only the raw path tells a slash in the id from one after it.
    written = quote(request.scope["raw_path"], safe="%/:@!$&'()*+,;=")
    name, slash, key = written.removeprefix("/data/").partition("/")
    iri = clip_iri(unquote(name), service.store.base)
    return await _read(
        request, read_clip, media_type, iri, iri + slash + key if key else None, derived
    )


@readable("/terms")
async def ontology(request: Request, media_type: MediaType) -> Response:
    """The whole ontology."""
    return await _read(request, read_graph, media_type, ONTOLOGY_GRAPH)


@readable("/terms/{name}")
async def term(request: Request, media_type: MediaType, name: str) -> Response:
    """What the ontology says of one `cascade:` term."""
    return await _read(request, read_term, media_type, quote(name))


async def _read(
    request: Request, read: Callable[..., Answer], media_type: str, *what: object
) -> Response:
    engine = service_of(request).engine
    arguments = engine.directory, media_type, engine.limits, *what
    return await respond(
        request, (read.__name__, arguments), lambda: engine.pool.run_async(read, *arguments)
    )
