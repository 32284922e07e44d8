"""Calls to peers whose failure the engine would hide.

Under EXISTS, MINUS and OFFSET, Oxigraph takes a peer's error for a row, or for none, and gives a
wrong answer as a right one. With several peers it does not say which could not be reached. Such a
query's SERVICE clauses are run one by one first, and replaced by their rows. The meaning is the
same, because a peer is sent no local bindings either way.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

import pyoxigraph as ox

from cascade_rdf.names import PREFIXES
from cascade_rdf.querying.diagnosis import peer_error
from cascade_rdf.querying.guards import refuse_service
from cascade_rdf.querying.tokens import Token, called_endpoints, first_keyword, tokenize

#: VALUES cannot hold a blank node, so one is written as a literal of this type, which is also the
#: name of the function that turns it back.
BLANK = ox.NamedNode("urn:cascade-rdf:blank")

_HIDES_ERRORS = re.compile("exists|minus|offset", re.IGNORECASE)


def blank(term: Any) -> Any:
    is_blank = isinstance(term, ox.Literal) and term.datatype == BLANK
    return ox.BlankNode(term.value) if is_blank else term


def fetch_risky_clauses(query: str, peers: Collection[str], base: str) -> str:
    """The query, with rows in place of its SERVICE clauses if the engine cannot be trusted."""
    tokens = tokenize(query)
    if len(called_endpoints(tokens)) == 1 and not _HIDES_ERRORS.search(query):
        return query  # the engine streams the rows, and can stop at a LIMIT
    prologue = query[: first_keyword(tokens).start]
    for start, peer, end in reversed(list(_clauses(tokens))):
        alone = f"{prologue} SELECT * {{ {query[start:end]} }}"
        refuse_service(alone, peers)
        try:
            solutions: Any = ox.Store().query(alone, prefixes=PREFIXES, base_iri=base)
            variables, rows = solutions.variables, [tuple(row) for row in solutions]
        except (SyntaxError, OSError, RuntimeError, ValueError) as error:
            raise peer_error([peer], error) from None
        query = query[:start] + _subquery(variables, rows, f"peer{start}") + query[end:]
    return query


def _clauses(tokens: list[Token]) -> Iterator[tuple[int, str, int]]:
    """Where each outermost clause starts and ends, and its peer. SILENT ones may fail."""
    local = [token for token in tokens if not token.remote]
    for keyword, peer, closing in zip(local, local[1:], local[3:], strict=False):
        if keyword.key == "SERVICE" and peer.iri:
            yield keyword.start, peer.iri, closing.end


def _subquery(variables: list[ox.Variable], rows: list[tuple[Any, ...]], scope: str) -> str:
    def written(term: Any) -> str:
        if isinstance(term, ox.BlankNode):
            return str(ox.Literal(f"{scope}_{term.value}", datatype=BLANK))
        if isinstance(term, ox.Triple):
            return f"<<( {term} )>>"
        return "UNDEF" if term is None else str(term)

    columns, projection = [], []
    for position, variable in enumerate(variables):
        has_blank = any(isinstance(row[position], ox.BlankNode) for row in rows)
        columns.append(f"?{scope}_{position}" if has_blank else str(variable))
        projection.append(f"({BLANK}({columns[-1]}) AS {variable})" if has_blank else columns[-1])
    values = "".join(f"({' '.join(map(written, row))})" for row in rows)
    selected = " ".join(projection) or "*"
    return f"{{ SELECT {selected} {{ VALUES ({' '.join(columns)}) {{ {values} }} }} }}"
