"""The formats of answers, and writing them within the size limit."""

import io
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import pyoxigraph as ox

from cascade_rdf.limits import MB, Limits
from cascade_rdf.names import PREFIXES
from cascade_rdf.querying.errors import FormatError, LimitError, QueryError, limit_of

CSV = "text/csv"
JSON = "application/sparql-results+json"
TSV = "text/tab-separated-values"
XML = "application/sparql-results+xml"
JSON_LD = "application/ld+json"
N_TRIPLES = "application/n-triples"
RDF_XML = "application/rdf+xml"
TURTLE = "text/turtle"

#: For SELECT and ASK, by media type, the most preferred first.
RESULT_FORMATS = {
    JSON: ox.QueryResultsFormat.JSON,
    XML: ox.QueryResultsFormat.XML,
    TSV: ox.QueryResultsFormat.TSV,
    CSV: ox.QueryResultsFormat.CSV,
    "application/json": ox.QueryResultsFormat.JSON,
    "application/xml": ox.QueryResultsFormat.XML,
}
#: For CONSTRUCT, DESCRIBE and whole graphs.
RDF_FORMATS = {
    TURTLE: ox.RdfFormat.TURTLE,
    N_TRIPLES: ox.RdfFormat.N_TRIPLES,
    JSON_LD: ox.RdfFormat.JSON_LD,
    RDF_XML: ox.RdfFormat.RDF_XML,
    "application/n-quads": ox.RdfFormat.N_QUADS,
    "application/trig": ox.RdfFormat.TRIG,
    "text/n3": ox.RdfFormat.N3,
    "application/json": ox.RdfFormat.JSON_LD,
    "application/xml": ox.RdfFormat.RDF_XML,
}
#: The usual names of RDF formats, for flags and links.
RDF_NAMES = {"turtle": TURTLE, "ntriples": N_TRIPLES, "jsonld": JSON_LD, "rdfxml": RDF_XML}

_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")


class Answer(NamedTuple):
    """A whole result, never a part of one."""

    body: bytes
    media_type: str
    #: The version of the data, if the same request will get the same answer while that lasts.
    version: str | None


class _Capped(io.BytesIO):
    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._limits.result_mb * MB:
            raise LimitError(f"the result is larger than {limit_of(self._limits, 'result_mb')}")
        return super().write(data)


def write_results(
    results: ox.QuerySolutions | ox.QueryBoolean, media_type: str | None, limits: Limits
) -> bytes:
    if media_type is None:
        raise FormatError(f"SELECT and ASK are answered in: {', '.join(RESULT_FORMATS)}")
    output = _Capped(limits)
    results.serialize(output, RESULT_FORMATS[media_type])
    return _well_formed(output.getvalue(), media_type)


def write_triples(triples: Iterable[ox.Triple], media_type: str | None, limits: Limits) -> bytes:
    if media_type is None:
        raise FormatError(f"graphs are answered in: {', '.join(RDF_FORMATS)}")
    output, rdf_format = _Capped(limits), RDF_FORMATS[media_type]
    if isinstance(triples, ox.QueryTriples) and media_type != TURTLE:
        triples.serialize(output, rdf_format)  # makes no Python objects, but takes no prefixes
    else:
        ox.serialize(triples, output, rdf_format, prefixes=PREFIXES)
    return _well_formed(output.getvalue(), media_type)


def _well_formed(body: bytes, media_type: str) -> bytes:
    """The engine writes control characters into XML, which no parser would then read."""
    if media_type.endswith("xml") and _NOT_IN_XML.search(body):
        raise QueryError("the result has a control character, which XML cannot hold; ask for JSON")
    return body
