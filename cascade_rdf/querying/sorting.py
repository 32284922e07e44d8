"""Quicker ORDER BY.

Oxigraph reads both IRIs or strings from disk again for every comparison, but keeps a computed
string in memory. So a variable that decides the order gives way to a key that sorts the same way.
"""

from collections.abc import Iterator

from cascade_rdf.querying.tokens import Token

# As SPARQL has it, unbound and blank come first, then IRIs, then literals. Numbers and dates are
# left as they are: CONCAT refuses them.
_KEY = (
    r'(IF(isIRI({0}), CONCAT("\u0000", STR({0})), '
    r'COALESCE(CONCAT("\u0001", {0}, "\u0000", LANG({0})), {0})))'
)


def with_sort_keys(query: str, tokens: list[Token]) -> str:
    """The query with keys in its ORDER BY clauses. What is sent to peers stays as it is."""
    for variable in reversed(list(_deciding(tokens))):
        query = query[: variable.start] + _KEY.format(variable.text) + query[variable.end :]
    return query


def _deciding(tokens: list[Token]) -> Iterator[Token]:
    """Each clause's variables up to the first that is not in DESC( ), where counts often tie.

    Later ones are seldom compared, so their keys would cost more than they save.
    """
    for position in [n for n, token in enumerate(tokens) if token.key == "BY" and not token.remote]:
        if tokens[position - 1].key != "ORDER":
            continue
        position += 1
        while _shape(tokens[position : position + 4]) in ("ASC(?)", "DESC(?)"):
            yield tokens[position + 2]
            position += 4
        if _shape(tokens[position : position + 1]) == "?":
            yield tokens[position]


def _shape(tokens: list[Token]) -> str:
    return "".join("?" if token.kind == "variable" else token.key or "_" for token in tokens)
