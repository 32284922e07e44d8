"""Answering one query. This runs in a worker: even parsing can exhaust time, memory or stack."""

from typing import Any, NamedTuple

import pyoxigraph as ox

from cascade_rdf.errors import StorageError
from cascade_rdf.limits import Limits
from cascade_rdf.names import DEFAULT_BASE, PREFIXES
from cascade_rdf.querying import diagnosis, formats, guards
from cascade_rdf.querying.arithmetic import PRODUCT, mend_products, product
from cascade_rdf.querying.errors import QueryError
from cascade_rdf.querying.federation import BLANK, blank, fetch_risky_clauses
from cascade_rdf.querying.formats import Answer
from cascade_rdf.querying.index import newest_index
from cascade_rdf.querying.sorting import with_sort_keys
from cascade_rdf.querying.tokens import Token, called_endpoints, endpoints, tokenize

#: With one of these, the same query on the same data can give another answer.
_UNREPEATABLE = frozenset({"BNODE", "NOW", "RAND", "SERVICE", "STRUUID", "UUID"})


class Question(NamedTuple):
    """A query, with the media types to answer it in: one for each kind of result, or None."""

    text: str
    results_type: str | None = formats.JSON
    graph_type: str | None = formats.TURTLE
    #: The SPARQL Protocol's dataset, which overrides the query's own.
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()
    base: str = DEFAULT_BASE


def evaluate(directory: str, question: Question, limits: Limits, peers: tuple[str, ...]) -> Answer:
    index = newest_index(directory)
    written = question.text.removeprefix("\ufeff")
    tokens = tokenize(written)
    keys = {token.key for token in tokens}
    called = called_endpoints(tokens)
    index.terms.check(tokens)
    dataset = _dataset(question, names_its_own="FROM" in keys)
    text = _runnable(written, tokens, peers, question.base)
    try:
        result = index.quads.query(
            text,
            base_iri=question.base,
            prefixes=PREFIXES,
            custom_functions={PRODUCT: product, BLANK: blank},
            **dataset,
        )
        if isinstance(result, ox.QueryTriples):
            media_type = question.graph_type
            body = formats.write_triples(result, media_type, limits)
        else:
            media_type = question.results_type
            body = formats.write_results(result, media_type, limits)
    except (SyntaxError, OSError, RuntimeError, ValueError) as error:
        if isinstance(error, SyntaxError) and (own := guards.parse_error(written, peers)):
            raise diagnosis.syntax_error(written, tokens, own) from None
        if called and not str(error).startswith("The custom function"):
            raise diagnosis.peer_error(called, error) from None
        if isinstance(error, OSError):
            raise StorageError(f"the result could not be read or written: {error}") from None
        raise QueryError(str(error)) from None
    return Answer(body, str(media_type), None if keys & _UNREPEATABLE else index.version)


def _runnable(written: str, tokens: list[Token], peers: tuple[str, ...], base: str) -> str:
    """The text to give the engine."""
    federated = any(endpoints(tokens))
    text = guards.spell_out_peers(written, tokens, peers) if federated else written
    guards.refuse_service(text, peers)  # before any rewriting, which would misplace errors
    rewritten = text
    for rewrite in (mend_products, with_sort_keys):
        rewritten = rewrite(rewritten, tokens if rewritten == written else tokenize(rewritten))
    if federated:
        rewritten = fetch_risky_clauses(rewritten, peers, base)
    if rewritten != text:
        guards.refuse_service(rewritten, peers)  # what runs is what was checked
    return rewritten


def _dataset(question: Question, *, names_its_own: bool) -> dict[str, Any]:
    if not (question.default_graphs or question.named_graphs):
        # The engine lets the union override FROM.
        return {"use_default_graph_as_union": not names_its_own}
    return {
        "default_graph": [graph_name(iri) for iri in dict.fromkeys(question.default_graphs)],
        "named_graphs": [graph_name(iri) for iri in dict.fromkeys(question.named_graphs)],
    }


def graph_name(iri: str) -> ox.NamedNode:
    try:
        return ox.NamedNode(iri)
    except ValueError as error:
        raise QueryError(f"{iri!r} cannot name a graph: {error}") from None
