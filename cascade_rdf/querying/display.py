"""Results for people: in a terminal, and in a spreadsheet."""

import csv
import io
import re
from functools import cache
from typing import Any

import pyoxigraph as ox

from cascade_rdf.names import prefixed
from cascade_rdf.querying.results import Result
from cascade_rdf.terminal import visible

_FORMULA = re.compile(r"(?![+-](?:[0-9.]+(?:[eE][+-]?[0-9]+)?|INF)\Z)[=+\-@\t\r]")
_MAY_HOLD_FORMULA = re.compile(rb'[,\n]"?[=+\-@\t\r]')


def as_table(result: Result, base: str) -> str:
    """Aligned columns. IRIs are shortened to a prefixed name, or to their part after `base`."""
    if result.boolean is not None:
        return str(result.boolean).lower()

    @cache
    def cell(term: Any) -> str:
        if isinstance(term, ox.NamedNode):
            return prefixed(term.value) or f"<{term.value.removeprefix(base)}>"
        return visible(term.value if isinstance(term, ox.Literal) else str(term or ""))

    rows = [list(map(cell, row)) for row in result.terms()]
    # Plain padding: tabulate takes several times as long as a large query does.
    widths = [max(map(len, column)) for column in zip(result.variables, *rows, strict=True)]
    lines = [result.variables, ["-" * width for width in widths], *rows]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def for_spreadsheets(table: bytes) -> bytes:
    r"""CSV with an apostrophe before any text that a spreadsheet would run as a formula.

    >>> for_spreadsheets(b"a,b\r\n=1+1,-2.5\r\n")
    b"a,b\r\n'=1+1,-2.5\r\n"
    """
    if not _MAY_HOLD_FORMULA.search(table):
        return table
    csv.field_size_limit(max(csv.field_size_limit(), len(table)))
    output = io.StringIO(newline="")
    csv.writer(output).writerows(
        ["'" + cell if _FORMULA.match(cell) else cell for cell in row]
        for row in csv.reader(io.StringIO(table.decode(), newline=""))
    )
    return output.getvalue().encode()
