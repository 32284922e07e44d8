"""A table or figure as data, and as text, HTML and a chart."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from markupsafe import Markup

from cascade_rdf.drawing import report
from cascade_rdf.drawing.charts import bar_chart, matrix_chart
from cascade_rdf.drawing.markup import Drawing, tag


class Row(NamedTuple):
    label: str
    values: tuple[int, ...]  # one for each column
    term: str | None = None  # the class whose members it counts, where there is one


@dataclass(frozen=True, repr=False)
class Section:
    """One of the paper's tables, or one panel of a figure."""

    name: str  # such as `agent-types`
    source: str  # such as `Figure 7`
    title: str
    note: str
    form: Literal["table", "bars", "matrix"]
    heading: str  # of the rows' labels
    columns: tuple[str, ...]
    rows: tuple[Row, ...]

    def __repr__(self) -> str:
        return self.text()

    def total(self, row: str | None = None, column: str | None = None) -> int:
        """The sum of a row, of a column, of their one cell, or of all. A row goes by its label
        or its term, and one that is not there is 0."""
        rows = [one for one in self.rows if row is None or row in (one.label, one.term)]
        if column is None:
            return sum(sum(one.values) for one in rows)
        return sum(one.values[self.columns.index(column)] for one in rows)

    def chart(self, link: Callable[[Row], str | None] = lambda row: None) -> Drawing:
        """As bars or as a matrix. `link` gives the address that a row leads to."""
        labels, links = [row.label for row in self.rows], [link(row) for row in self.rows]
        if self.form == "matrix":
            values = [row.values for row in self.rows]
            cells = [[address] * len(self.columns) for address in links]
            return matrix_chart(labels, self.columns, values, title=self.title, links=cells)
        series = {
            column: [row.values[position] for row in self.rows]
            for position, column in enumerate(self.columns)
        }
        return bar_chart(labels, series, title=self.title, links=links, width=478)

    def text(self) -> str:
        from tabulate import tabulate

        table = tabulate(self._cells(), [self.heading, *self.columns], intfmt=",")
        return f"{self.source}: {self.title}\n\n{table if self.rows else '(none)'}"

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {**row._asdict(), "values": dict(zip(self.columns, row.values, strict=True))}
            for row in self.rows
        ]
        return {**vars(self), "columns": list(self.columns), "rows": rows}

    def __html__(self) -> Markup:
        table = report.table([self.heading, *self.columns], self._cells())
        if not self.rows:
            content = [tag("p", "None in this store.")]
        elif self.form == "table":
            content = [table]
        else:
            as_table = tag("details", tag("summary", "As a table"), table)
            content = [report.figure(self.chart()), as_table]
        note = f"{self.source}. {self.note}"
        return report.section(self.title, *content, note=note, anchor=self.name)

    def _repr_html_(self) -> str:
        return report.fragment(self)

    def _cells(self) -> list[list[str | int]]:
        return [[row.label, *row.values] for row in self.rows]
