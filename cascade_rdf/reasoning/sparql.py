"""What has to be known of a rule's SPARQL: its parts, and the topics that it names."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cascade_rdf.errors import UsageError
from cascade_rdf.querying.tokens import Token, first_keyword
from cascade_rdf.reasoning.rules import ANY_TYPE, ANYTHING, Topic

_TERMS = frozenset({"variable", "iri", "name", "blank"})
_LITERAL_STARTS = frozenset({"[", "(", "+", "-", "TRUE", "FALSE"})
_REFUSED = {
    **dict.fromkeys(("FROM", "GRAPH", "SERVICE"), "a rule sees only its clip and the ontology"),
    **dict.fromkeys(
        ("NOW", "RAND", "UUID", "STRUUID"), "a clip must give the same triples at every load"
    ),
}


class Construct(NamedTuple):
    prologue: str
    template: str
    pattern: str
    modifiers: str
    reads: frozenset[Topic]
    writes: frozenset[Topic]


def split_construct(query: str, tokens: list[Token]) -> Construct:
    """The parts of a query that is known to parse."""
    form = _form(tokens, "CONSTRUCT")
    template = _group(tokens, form)
    pattern = template if tokens[form + 1].key == "WHERE" else _group(tokens, template.stop)
    bound = {"this", *_variables(tokens[pattern.start :])}
    if unbound := _variables(tokens[template]) - bound:
        raise UsageError(f"its template has ?{min(unbound)}, which nothing in its pattern binds")
    return Construct(
        query[: tokens[form].start],
        query[tokens[template.start].end : tokens[template.stop - 1].start],
        query[tokens[pattern.start].end : tokens[pattern.stop - 1].start],
        query[tokens[pattern.stop - 1].end :].rstrip(),
        topics(tokens[pattern]),
        topics(tokens[template]),
    )


def as_subquery(query: str, tokens: list[Token]) -> str:
    """A SELECT in braces, with its names written out, as it cannot take its prefixes along.

    >>> from cascade_rdf.querying.tokens import tokenize
    >>> query = "PREFIX u: <urn:> SELECT * { ?x a u:A }"
    >>> as_subquery(query, tokenize(query))
    '{ SELECT * { ?x a <urn:A> } }'
    """
    body = tokens[_form(tokens, "SELECT") :]
    text = query[: body[-1].end]
    for token in reversed(body):
        if token.iri is not None:
            text = f"{text[: token.start]}<{token.iri}>{text[token.end :]}"
    return f"{{ {text[body[0].start :]} }}"


def _form(tokens: list[Token], expected: str) -> int:
    """Where the prologue ends."""
    form = first_keyword(tokens)
    if form.key != expected:
        raise UsageError(f"sh:{expected.lower()} must hold a {expected} query, not {form.key}")
    return tokens.index(form)


def _variables(tokens: list[Token]) -> set[str]:
    return {token.text[1:] for token in tokens if token.kind == "variable"}


def _group(tokens: list[Token], after: int) -> slice:
    """The next pair of braces, with all between them."""
    start = next(at for at in range(after, len(tokens)) if tokens[at].key == "{")
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at].key == "{") - (tokens[at].key == "}")
        if not depth:
            break
    return slice(start, at + 1)


def topics(tokens: Sequence[Token]) -> frozenset[Topic]:
    """All that a group in braces could match, and perhaps more.

    >>> from cascade_rdf.querying.tokens import tokenize
    >>> sorted(topics(tokenize("{ ?x a <urn:A>; <urn:p> ?y }"))), topics(tokenize("{ ?x ?p 1 }"))
    (['<urn:A>', '<urn:p>'], frozenset({'*'}))
    """
    return frozenset(_topics(tokens))


def _topics(tokens: Sequence[Token]) -> Iterator[Topic]:
    listing = False  # among the variables after SELECT or GROUP BY
    for at, token in enumerate(tokens[:-1]):
        before, after = tokens[at - 1], tokens[at + 1]
        listing = token.key in ("SELECT", "BY") or (listing and token.key not in ("{", "}"))
        if token.in_expression:
            continue
        if token.text == "a" or f"<{token.iri}>" == ANY_TYPE:
            if not _names_its_classes(tokens, at):
                yield ANY_TYPE
        elif token.iri is not None:  # a relative IRI could be any
            yield f"<{token.iri}>" if ":" in token.iri and "\\" not in token.iri else ANYTHING
        elif token.key == "!":
            yield ANYTHING
        elif token.kind == "variable" and not listing:
            follows_subject = before.kind in _TERMS or before.key in (";", "[", "]")
            has_object = after.kind in {*_TERMS, "string", "number"} or after.key in _LITERAL_STARTS
            if follows_subject and has_object:
                yield ANYTHING


def _names_its_classes(tokens: Sequence[Token], at: int) -> bool:
    """Whether `a` is followed by IRIs alone, and is not part of a path."""
    if tokens[at - 1].key in ("^", "!", "|", "("):
        return False
    while tokens[at + 1].iri is not None:
        if tokens[at + 2].key != ",":
            return True
        at += 2
    return False


def check_allowed(tokens: list[Token]) -> None:
    """Refuse what would make a rule depend on more than its clip, or mean what it does not say."""
    for at, token in enumerate(tokens):
        if token.key in _REFUSED:
            raise UsageError(f"{token.key} is refused: {_REFUSED[token.key]}")
        if token.key == "SELECT" and at and tokens[at - 1].key == "{":
            body = _group(tokens, at)
            selected = tokens[at : body.start]
            selects_all = any(one.key == "*" and not one.in_expression for one in selected)
            if "this" in _variables(tokens[body]) - _variables(selected) and not selects_all:
                raise UsageError("a subquery that uses $this must also select it")
