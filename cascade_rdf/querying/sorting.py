"""Quicker ORDER BY.

Oxigraph reads both IRIs or strings from disk again for every comparison, but keeps a computed
string in memory. So a variable that decides the order gives way to keys that sort the same way.
"""

from collections.abc import Iterator

from cascade_rdf.querying.tokens import Token

_KEYS = (
    # SPARQL leaves the order of strings and numbers open, so an IRI's text has to be kept from
    # meeting a literal. Unbound is an error here, and errors come first.
    "!isIRI({0}) && !isBlank({0})",
    # The NUL makes a string that the disk lacks. CONCAT refuses blank nodes, numbers and dates.
    r'IF(isIRI({0}), CONCAT(STR({0}), "\u0000"), COALESCE(CONCAT({0}, "\u0000", LANG({0})), {0}))',
)


def with_sort_keys(query: str, tokens: list[Token]) -> str:
    """The query with keys in its ORDER BY clauses. What is sent to peers stays as it is."""
    for condition in reversed(list(_deciding(tokens))):
        variable = next(token.text for token in condition if token.kind == "variable")
        direction = condition[0].key or "ASC"
        keys = "".join(f" {direction}({key.format(variable)})" for key in _KEYS)
        query = query[: condition[0].start] + keys + query[condition[-1].end :]
    return query


def _deciding(tokens: list[Token]) -> Iterator[list[Token]]:
    """Each clause's conditions up to the first that is not in DESC( ), where counts often tie.

    Later ones are seldom compared, so their keys would cost more than they save.
    """
    for position in [n for n, token in enumerate(tokens) if token.key == "BY" and not token.remote]:
        if tokens[position - 1].key != "ORDER":
            continue
        position += 1
        while _shape(condition := tokens[position : position + 4]) in ("ASC(?)", "DESC(?)"):
            yield condition
            position += 4
        if _shape(condition := tokens[position : position + 1]) == "?":
            yield condition


def _shape(tokens: list[Token]) -> str:
    return "".join("?" if token.kind == "variable" else token.key or "_" for token in tokens)
