"""A query as tokens that know where they stand. Oxigraph's Python API gives no syntax tree.

Nothing about safety rests on this module: `guards` asks the engine's own parser.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from cascade_rdf.names import PREFIXES

_LETTER = r"[^\x00-/:-@\[-^`{-\xb6]"  # by exclusion, since a wide range is slow to compile
_LOCAL = rf"(?:{_LETTER}|[:%]|\\.)"
# The grammar lets these touch the next word, as in `FILTERregex(` and `ASKFROM<g>`.
_KEYWORD = "(?i:ASK|DESCRIBE|DISTINCT|FALSE|FILTER|FROM|NAMED|PREFIX|SELECT|SERVICE|SILENT|TRUE)"
_TOKEN = re.compile(
    rf"""(?:[ \t\r\n]+|\#[^\r\n]*)*+
    (?: (?P<variable> [?$]{_LETTER}+ )
      | (?P<iri> <(?:[^<>"{{}}|^`\x00-\x20])*+> )
      | (?P<string> \"\"\"(?:[^"\\]|\\.|"(?!""))*+(?:\"\"\")? | "(?:[^"\\\r\n]|\\.)*+"?
                  | '''(?:[^'\\]|\\.|'(?!''))*+(?:''')? | '(?:[^'\\\r\n]|\\.)*+'? )
      | (?P<number> (?:[0-9]+\.[0-9]*|\.?[0-9]+)[eE][+-]?[0-9]+ | [0-9]*\.[0-9]+ | [0-9]+ )
      | (?P<blank> _:{_LETTER}(?:[.-]*{_LETTER})* )
      | (?P<name> (?:{_LETTER}(?:{_LETTER}|[.-]){{0,200}}+)?:(?:{_LOCAL}(?:\.*(?:{_LOCAL}|-))*)? )
      | (?P<word> {_KEYWORD} | [A-Za-z][A-Za-z0-9_]* )
      | (?P<language> @[A-Za-z]+(?:--?[A-Za-z0-9]+)* )
      | (?P<mark> \^\^ | != | <<(?=\() | . )
    )""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = re.compile(f"({_KEYWORD}){_KEYWORD}*")
_VALUES = frozenset({"variable", "iri", "string", "number", "name", "language"})


class Token(NamedTuple):
    kind: str  # a group of `_TOKEN`
    text: str
    start: int
    key: str  # a word in capitals, or a mark; otherwise empty
    iri: str | None  # for an IRI, and for a name whose prefix is declared
    in_expression: bool  # brackets count as outside what they enclose
    remote: bool  # inside a SERVICE block

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def ends_value(self) -> bool:
        return self.kind in _VALUES or self.key in (")", "}", "TRUE", "FALSE")


@dataclass
class _Brackets:
    holds: Literal["query", "pattern", "expression"]
    remote: bool = False


_NOTHING = Token("mark", "", 0, "", None, False, False)


def tokenize(query: str, prefixes: Mapping[str, str] = PREFIXES) -> list[Token]:
    """The tokens of any text, without white space and comments.

    >>> [t.text for t in tokenize("ASK { ?a <p>/<q> ?b FILTER(?a<1/2&&?b>0) }") if t.in_expression]
    ['?a', '<', '1', '/', '2', '&', '&', '?b', '>', '0']
    """
    declared = dict(prefixes)
    tokens = [_NOTHING] * 3
    stack = [_Brackets("query")]
    position = 0
    while match := _TOKEN.match(query, position):
        kind = str(match.lastgroup)
        text, start = match[kind], match.start(kind)
        here, last, iri = stack[-1], tokens[-1], None
        if kind == "iri" and here.holds == "expression" and last.ends_value:
            kind, text = "mark", "<"
        elif kind == "iri":
            iri = text[1:-1]
            if tokens[-2].key == "PREFIX":
                declared[last.text[:-1]] = iri
        elif kind == "name" and last.key != "PREFIX":
            prefix, _, local = text.partition(":")
            if prefix in declared:
                iri = declared[prefix] + local.replace("\\", "")
            elif (glued := _KEYWORDS.match(prefix)) and (
                prefix[glued.end() :] in declared or glued[0].upper() == "PREFIX"
            ):
                kind, text = "word", glued[1]
        key = text.upper() if kind in ("word", "mark") else ""
        if key == "(":
            stack.append(_Brackets(_after_parenthesis(here, tokens), here.remote))
        elif key == "{":
            called = tokens[-2].key in ("SERVICE", "SILENT")
            stack.append(_Brackets("pattern", here.remote or called))
        elif key in (")", "}") and len(stack) > 1:
            stack.pop()
            here = stack[-1]
        elif key == "SELECT":
            here.holds = "query"
        tokens.append(Token(kind, text, start, key, iri, here.holds == "expression", here.remote))
        position = start + len(text)
    return tokens[3:]


def _after_parenthesis(here: _Brackets, before: list[Token]) -> Literal["pattern", "expression"]:
    """Among triple patterns a parenthesis opens a path or a list, unless FILTER or BIND owns it."""
    last = before[-1]
    if here.holds != "pattern":
        return "pattern" if last.key == "<<" else "expression"
    is_call = before[-2].key == "FILTER" and last.kind != "mark"
    return "expression" if is_call or last.key in ("FILTER", "BIND") else "pattern"


def endpoints(tokens: list[Token]) -> Iterator[Token]:
    """The token that names the endpoint of each SERVICE clause."""
    for keyword, token in pairwise(tokens):
        if keyword.key in ("SERVICE", "SILENT") and token.key != "SILENT":
            yield token


def called_endpoints(tokens: list[Token]) -> list[str]:
    """The distinct endpoints that the engine itself would call."""
    return list(dict.fromkeys(t.iri for t in endpoints(tokens) if t.iri and not t.remote))


def first_keyword(tokens: list[Token]) -> Token:
    """The word that ends the prologue, and says what the query or update does."""
    words = (t for t in tokens if t.kind == "word" and t.key not in ("BASE", "PREFIX", "VERSION"))
    return next(words, _NOTHING)
