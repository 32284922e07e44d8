"""A query's result as Python values."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from cascade_rdf.errors import UsageError
from cascade_rdf.names import XSD
from cascade_rdf.querying.formats import TSV, Answer

if TYPE_CHECKING:
    import pandas as pd
    import rdflib

_READERS: dict[str, Callable[[str], Any]] = {
    XSD + "boolean": {"true": True, "false": False}.__getitem__,
    XSD + "date": date.fromisoformat,
    XSD + "dateTime": datetime.fromisoformat,
    XSD + "decimal": float,
    XSD + "double": float,
    XSD + "float": float,
    XSD + "integer": int,
}


def python_value(term: Any) -> Any:
    """An IRI as its text, a literal as the nearest Python value, and None as itself."""
    if isinstance(term, ox.Literal):
        if read := _READERS.get(term.datatype.value):
            with suppress(KeyError, ValueError):  # an ill-typed literal stays text
                return read(term.value)
        return term.value
    if isinstance(term, ox.NamedNode):
        return term.value
    return None if term is None else str(term)


class Result:
    """The rows of a SELECT, the triples of a CONSTRUCT or DESCRIBE, or the truth of an ASK.

    Iterating gives a dict for each row. IRIs and text are `str`, numbers `int` or `float`, and
    unbound variables None. Triples are rows of `subject`, `predicate` and `object`. A result is
    true if it has a row, or if its ASK holds.
    """

    def __init__(self, answer: Answer) -> None:
        self._body = answer.body
        self._is_graph = answer.media_type != TSV
        is_ask = not self._is_graph and answer.body in (b"true", b"false")
        #: The answer to an ASK; otherwise None.
        self.boolean: bool | None = answer.body == b"true" if is_ask else None

    @cached_property
    def variables(self) -> list[str]:
        """The names of the columns."""
        if self._is_graph:
            return ["subject", "predicate", "object"]
        if self.boolean is not None:
            return ["boolean"]
        return [name[1:] for name in self._body[: self._body.index(b"\n")].decode().split()]

    @cached_property
    def rows(self) -> list[tuple[Any, ...]]:
        """Each row as a tuple of Python values."""
        if self._is_graph or self.boolean is not None or not self.variables:
            return [tuple(map(python_value, row)) for row in self.terms()]
        # Cells repeat, and an IRI is plain to see, so only the distinct others are parsed.
        cells = self._body.decode().partition("\n")[2].replace("\t", "\n").split("\n")[:-1]
        values: dict[str, Any] = {cell: cell[1:-1] for cell in set(cells)}
        others = [cell for cell in values if cell[:1] != "<" or cell[:2] == "<<"]
        parsed: Any = ox.parse_query_results(
            "\n".join(["?cell", *others, ""]), ox.QueryResultsFormat.TSV
        )
        values.update(zip(others, (python_value(row[0]) for row in parsed), strict=True))
        return list(zip(*[map(values.__getitem__, cells)] * len(self.variables), strict=True))

    def terms(self) -> list[tuple[Any, ...]]:
        """Each row as pyoxigraph terms, which keep datatypes, languages and every digit."""
        if self._is_graph:
            quads = ox.parse(self._body, ox.RdfFormat.N_TRIPLES, lenient=True)
            return list(dict.fromkeys((q.subject, q.predicate, q.object) for q in quads))
        if self.boolean is not None:
            return [(ox.Literal(self.boolean),)]
        solutions: Any = ox.parse_query_results(self._body, ox.QueryResultsFormat.TSV)
        return [tuple(solution) for solution in solutions]

    def to_pandas(self) -> "pd.DataFrame":
        """A data frame with a column for each variable."""
        import pandas as pd

        return pd.DataFrame(self.rows, columns=self.variables)

    def to_rdflib(self) -> "rdflib.Graph":
        """The graph that a CONSTRUCT or DESCRIBE made."""
        import rdflib

        if not self._is_graph:
            raise UsageError("only CONSTRUCT and DESCRIBE give a graph")
        return rdflib.Graph().parse(data=self._body, format="nt")

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.variables, row, strict=True)) for row in self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __bool__(self) -> bool:
        return bool(self.rows) if self.boolean is None else self.boolean

    def __repr__(self) -> str:
        if self.boolean is not None:
            return f"<Result {self.boolean}>"
        return f"<Result of {len(self)} rows: {', '.join(self.variables)}>"

    def _repr_html_(self) -> str:
        """The table that a notebook shows."""
        return self.to_pandas().to_html(max_rows=20, show_dimensions=True)
