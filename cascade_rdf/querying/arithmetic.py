"""Multiplication and division that do not lose rows.

Oxigraph leaves `0.0/2.5` and `5.3/20.1*0.5` unbound, so a FILTER silently drops the row. Each
product in a query is therefore rewritten to call `product`, which gives the value that SPARQL
defines, cut like the engine's own decimals to 18 places.
"""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import pyoxigraph as ox

from cascade_rdf.names import XSD
from cascade_rdf.querying.tokens import Token

PRODUCT = ox.NamedNode("urn:cascade-rdf:product")

# In order of promotion.
_TYPES = [ox.NamedNode(XSD + name) for name in ("integer", "decimal", "float", "double")]
_RANKS = {datatype: rank for rank, datatype in enumerate(_TYPES)}
_INTEGER, _DECIMAL, _FLOAT, _DOUBLE = range(4)
_PLACES = 18
_ONE = 10**_PLACES
#: What the engine can hold, in units of the last place.
_RANGE = {_INTEGER: 2**63 * _ONE, _DECIMAL: 2**127}
_EXACT_FORM = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)\.?([0-9]*)")

# Over the roles of an expression's parts. A leading sign may stay outside: -(a*b) is (-a)*b.
_CHAIN = re.compile(r"!?[vV](?:[*/][-+!]*[vV])+")


@dataclass
class _Level:
    """The parts between one pair of brackets: a role, and text with the space before it.

    The roles are the operators themselves, `v` for a value, `V` for one that must not be
    written twice, `f` for a word that may name a function, and `x` for the rest.
    """

    opening: str = ""
    is_expression: bool = False
    roles: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def add(self, role: str, text: str, *, joined: bool = False) -> None:
        if joined and self.roles:
            self.roles.pop()
            text = self.texts.pop() + text
        self.roles.append(role)
        self.texts.append(text)

    def close(self) -> tuple[str, str]:
        """The role and the rewritten text of the whole."""
        roles, texts = "".join(self.roles), self.texts
        chains = list(_CHAIN.finditer(roles)) if self.is_expression else []
        for chain in reversed(chains):
            texts[chain.start() : chain.end()] = [_call(chain[0], texts[slice(*chain.span())])]
        return "V" if chains or "V" in roles else "v", self.opening + "".join(texts)


def _call(roles: str, texts: list[str]) -> str:
    operators = "".join(role for role in roles if role in "*/")
    operands = "".join(
        text[:-1] + "," if role in "*/" else text for role, text in zip(roles, texts, strict=True)
    )
    call = f'{PRODUCT}("{operators}",{operands})'
    # The engine is quicker and, when it gives a value at all, right. Only innermost products try
    # it first, or the text would double at each level.
    return f" ({call})" if "V" in roles else f" COALESCE({''.join(texts)},{call})"


def mend_products(query: str, tokens: list[Token]) -> str:
    """The query with its products rewritten. Paths, and what is sent to peers, stay as they are."""
    if not any(token.key in ("*", "/") and token.in_expression for token in tokens):
        return query
    stack, position, last = [_Level()], 0, ""
    for token in tokens:
        text, position = query[position : token.end], token.end
        level = stack[-1]
        if token.key in ("(", "{"):
            stack.append(_Level(text))
        elif token.key in (")", "}") and len(stack) > 1:
            role, inner = stack.pop().close()
            outer = stack[-1]
            is_call = outer.roles[-1:] in (["f"], ["v"])
            # A second RAND() would differ, and a pattern's blank nodes may be named only once.
            if token.key == "}" or (is_call and outer.texts[-1].upper().endswith("RAND")):
                role = "V"
            outer.add(role, inner + text, joined=is_call)
        else:
            level.is_expression = token.in_expression and not token.remote
            is_suffix = token.kind == "language" or "^^" in (token.key, last)
            level.add("v" if is_suffix else _role(token), text, joined=is_suffix)
        last = token.key
    if len(stack) > 1:
        return query  # unbalanced: the engine will say where
    return stack[0].close()[1] + query[position:]


def _role(token: Token) -> str:
    if token.ends_value:
        return "v"
    if token.kind == "word":
        return "x" if token.key in ("DISTINCT", "IN") else "f"
    return token.key if token.key in ("*", "/", "+", "-", "!") else "x"


def product(operators: ox.Literal, first: Any, *others: Any) -> ox.Literal | None:
    """`first`, multiplied or divided by each of `others` in turn. None is SPARQL's error.

    An integer or decimal too large for the engine becomes a double.

    >>> number = lambda text: ox.Literal(text, datatype=_TYPES[_DECIMAL])
    >>> product(ox.Literal("/*"), number("5.3"), number("20.1"), number("0.5")).value
    '0.131840796019900497'
    """
    try:
        rank, value = _number(first)
        for operator, other in zip(operators.value, others, strict=True):
            rank, value = _apply(operator, rank, value, *_number(other))
    except (AttributeError, KeyError, ValueError, ZeroDivisionError):
        return None
    if rank >= _FLOAT:
        text = {"inf": "INF", "-inf": "-INF", "nan": "NaN"}.get(repr(value), repr(value))
    else:
        whole, fraction = divmod(abs(value), _ONE)
        text = f"{'-' * (value < 0)}{whole}" + f".{fraction:018}".rstrip("0").rstrip(".")
    return ox.Literal(text, datatype=_TYPES[rank])


def _number(term: ox.Literal) -> tuple[int, Any]:
    """A rank with a float or, for the exact types, a count of the last decimal place."""
    rank = _RANKS[term.datatype]
    if rank >= _FLOAT:
        return rank, float(term.value)
    if not (form := _EXACT_FORM.fullmatch(term.value)) or (rank == _INTEGER and "." in form[0]):
        raise ValueError(term.value)
    return rank, int(form[1] + form[2] + form[3][:_PLACES].ljust(_PLACES, "0"))


def _apply(
    operator: str, left_rank: int, left: Any, right_rank: int, right: Any
) -> tuple[int, Any]:
    rank = max(left_rank, right_rank, _DECIMAL if operator == "/" else _INTEGER)
    if rank < _FLOAT:
        above, below = (left * right, _ONE) if operator == "*" else (left * _ONE, right)
        value = abs(above) // abs(below) * (1 if (above < 0) == (below < 0) else -1)
        return (rank, value) if abs(value) < _RANGE[rank] else (_DOUBLE, value / _ONE)
    left = left / _ONE if left_rank < _FLOAT else left
    right = right / _ONE if right_rank < _FLOAT else right
    if operator == "*":
        return rank, left * right
    return rank, left / right if right else left * math.copysign(math.inf, right)
