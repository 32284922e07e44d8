"""What keeps SPARQL from calling out. Apply it to every query that a user wrote."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import pairwise
from os import urandom

import pyoxigraph as ox

from cascade_rdf.errors import UsageError
from cascade_rdf.names import DEFAULT_BASE, PREFIXES
from cascade_rdf.querying.diagnosis import syntax_error
from cascade_rdf.querying.errors import RefusedError
from cascade_rdf.querying.tokens import Token, endpoints, tokenize
from cascade_rdf.web import is_web_address

_SERVICE = re.compile("service", re.IGNORECASE)
_CLAUSE = re.compile(r"service(?:([ \t\r\n]*)(silent))?(?=[ \t\r\n]*<([^<>]*)>)", re.IGNORECASE)


def checked_peers(peers: Iterable[str]) -> tuple[str, ...]:
    """The peers' URLs, each known to be one that `SERVICE` can call."""
    urls = (peers,) if isinstance(peers, str) else tuple(peers)
    for url in urls:
        if not is_web_address(url):
            raise UsageError(f"a peer must be a full http:// or https:// URL, not {url!r}")
    return urls


def refuse_service(
    query: str, peers: Collection[str] = (), prefixes: Mapping[str, str] = PREFIXES
) -> None:
    """Return only if running `query` can call no endpoint but `peers`. Makes no connection.

    The engine's own parser decides, so no spelling escapes. A query that has the word "service"
    in it is tried on an empty store, which a hostile one can make slow: call this in a worker if
    the query came from the network. Raises `RefusedError`, or `QueryError` if it is malformed.

    >>> refuse_service("ASK { ?service ?p 'SERVICE <x> {}' }")
    """
    if not _SERVICE.search(query):
        return
    if error := parse_error(query, peers, prefixes):
        tokens = tokenize(query, prefixes)
        for endpoint in endpoints(tokens):
            if endpoint.iri not in peers:
                raise _refusal(endpoint)
        raise syntax_error(query, tokens, error)


def parse_error(
    query: str, peers: Collection[str] = (), prefixes: Mapping[str, str] = PREFIXES
) -> SyntaxError | None:
    """What the engine objects to in a copy of the query that cannot call out, if anything.

    In the copy a call to a peer is a GRAPH clause, and any other "service" is an unguessable word:
    that is harmless in a name or a string, and an error as a keyword. Only letters change, so
    comments end, and errors lie, where they did.
    """

    def approved(clause: re.Match[str]) -> str:
        if clause[3] not in peers:
            return clause[0]
        return "GRAPH  " + (clause[1] + " " * len("SILENT") if clause[2] else "")

    words: defaultdict[str, str] = defaultdict(_random_word)

    def masked(text: str) -> str:
        return _SERVICE.sub(lambda word: words[word[0]], text)

    copy = masked(_CLAUSE.sub(approved, query))
    declared = {masked(prefix): iri for prefix, iri in prefixes.items()}
    try:
        with suppress(RuntimeError):  # it parsed, and has a function that the engine lacks
            ox.Store().query(copy, prefixes=declared, base_iri=DEFAULT_BASE)
    except SyntaxError as error:
        return error
    return None


def _random_word() -> str:
    """As long as "service", and of letters that cannot spell it or any other keyword."""
    return "".join("hjkqwxyzHJKQWXYZ"[byte % 16] for byte in urandom(len("service")))


def spell_out_peers(query: str, tokens: list[Token], peers: Collection[str]) -> str:
    """The query with each call to a peer in the one spelling that `refuse_service` accepts."""
    keywords = {after.start: before for before, after in pairwise(tokens)}
    for endpoint in reversed(list(endpoints(tokens))):
        if endpoint.iri not in peers:
            raise _refusal(endpoint)
        query = f"{query[: keywords[endpoint.start].end]} <{endpoint.iri}>{query[endpoint.end :]}"
    return query


def _refusal(endpoint: Token) -> RefusedError:
    if endpoint.kind == "variable":
        return RefusedError(f"SERVICE {endpoint.text} is refused: write the peer's URL in full")
    name = f"<{endpoint.iri}>" if endpoint.iri is not None else endpoint.text
    return RefusedError(f"SERVICE {name} is refused: it is not an endpoint given with --peer")
