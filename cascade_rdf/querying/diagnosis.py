"""Messages that say what is wrong with a query, in place of the engine's own or of silence."""

import re
from collections.abc import Iterable
from itertools import pairwise

import pyoxigraph as ox

from cascade_rdf.names import CASCADE, ONTOLOGY_GRAPH
from cascade_rdf.querying.errors import PeerError, QueryError, RefusedError
from cascade_rdf.querying.tokens import Token, first_keyword

READ_ONLY = (
    "updates are refused: SPARQL access is read-only; change a store with `load` or `remove`"
)

_UPDATES = {"ADD", "CLEAR", "COPY", "CREATE", "DELETE", "DROP", "INSERT", "LOAD", "MOVE", "WITH"}
_EXCERPT = 60  # characters on each side of an error
# Among the hundreds of things that the engine "expected", its few sentences are worth showing.
_SENTENCE = re.compile(r"(?:of|,|expected)\s([A-Z][A-Za-z]*(?:\s[A-Za-z*'-]+){3,})")


def syntax_error(query: str, tokens: list[Token], error: SyntaxError) -> QueryError:
    """The engine's error with its place shown and, where it can be told, its cause."""
    if not tokens:
        return QueryError("the query is empty")
    if first_keyword(tokens).key in _UPDATES:
        return RefusedError(READ_ONLY)
    for before, token in pairwise(tokens):
        if token.kind == "name" and token.iri is None and before.key != "PREFIX":
            prefix = token.text.partition(":")[0]
            cause = f"the prefix {prefix}: is not declared; add PREFIX {prefix}: <…>"
            return _error_at(query, token.start, cause)
        if token.text[0] in "\u00a0\u2018\u2019\u201c\u201d":
            cause = "a typographic quote or no-break space stands where SPARQL needs a plain one"
            return _error_at(query, token.start, cause)
    place = re.search(r"error at (\d+):(\d+)", str(error))
    if not place:
        return QueryError(f"syntax error: {error}")
    lines_before = query.split("\n")[: int(place[1]) - 1]
    offset = sum(len(line) + 1 for line in lines_before) + int(place[2]) - 1
    sentence = _SENTENCE.search(str(error))
    cause = (
        " ".join(sentence[1].split()) if sentence else "the query goes wrong here or just before"
    )
    return _error_at(query, offset, cause)


def _error_at(query: str, offset: int, cause: str) -> QueryError:
    line = query.count("\n", 0, offset) + 1
    before = query[:offset].rpartition("\n")[2]
    shown = before[-_EXCERPT:] + query[offset : offset + _EXCERPT].partition("\n")[0]
    shown = "".join(character if character.isprintable() else " " for character in shown)
    return QueryError(
        f"syntax error at line {line}, column {len(before) + 1}: {cause}\n"
        f"  {shown.rstrip()}\n  {' ' * min(len(before), _EXCERPT)}^"
    )


class Terms:
    """The `cascade:` terms that one version of the index knows."""

    def __init__(self, index: ox.Store) -> None:
        self._index = index
        self._seen = {CASCADE}

    def check(self, tokens: list[Token]) -> None:
        """Raise `QueryError` if a token is a `cascade:` term that could match nothing."""
        for before, token in pairwise(tokens):
            iri = token.iri
            is_new = iri and iri.startswith(CASCADE) and iri not in self._seen
            if iri and is_new and not (token.kind == "iri" and before.text.endswith(":")):
                if not self._occurs(iri):
                    raise QueryError(self.unknown(iri.removeprefix(CASCADE)))
                self._seen.add(iri)

    def unknown(self, name: str) -> str:
        """A message for a term that does not exist, with the nearest that does."""
        from difflib import get_close_matches

        quads = self._index.quads_for_pattern(None, None, None, ox.NamedNode(ONTOLOGY_GRAPH))
        iris = {quad.subject.value for quad in quads if isinstance(quad.subject, ox.NamedNode)}
        names = sorted(iri.removeprefix(CASCADE) for iri in iris if iri.startswith(CASCADE))
        same_letters = [known for known in names if known.lower() == name.lower()]
        nearest = same_letters or get_close_matches(name, names, n=1, cutoff=0)
        hint = f"; the nearest is cascade:{nearest[0]}" if nearest else ""
        return f"cascade:{name} is not a term of the ontology{hint}"

    def _occurs(self, iri: str) -> bool:
        """Anywhere at all: users' rules and attached graphs may add terms of their own."""
        try:
            term = ox.NamedNode(iri)
        except ValueError:
            return True  # escaped or malformed, which is for the parser to settle
        patterns = [(term, None, None), (None, term, None), (None, None, term)]
        return any(next(self._index.quads_for_pattern(*p), None) is not None for p in patterns)


def peer_error(peers: list[str], error: Exception) -> PeerError:
    """Names the peer and the kind of failure. The engine's own text has the peer's body in it."""
    if status := re.match(r"Error (\d{3})\b", str(error)):
        failure = f"answered with status {status[1]}"
    elif isinstance(error, OSError):
        failure = "could not be reached, or broke off"
    else:
        failure = "gave no readable SPARQL result"
    return PeerError(f"the peer {either(peers)} {failure}")


def either(peers: Iterable[str]) -> str:
    return " or ".join(f"<{peer}>" for peer in peers)
