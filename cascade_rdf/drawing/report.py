"""The frame of an HTML report that needs no other file, and the pieces that go in it."""

from collections.abc import Container, Iterable, Sequence
from numbers import Number

from markupsafe import Markup

from cascade_rdf.drawing.charts import number
from cascade_rdf.drawing.markup import Drawing, style, tag

_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def page(title: str, *content: object) -> str:
    """A whole HTML document. Content is markup, drawings, or text that gets escaped."""
    head = tag("head", _HEAD, tag("title", title), style())
    body = tag("body", tag("main", tag("h1", title), *content), class_="cascade-report")
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def fragment(*content: object) -> str:
    """The same content for a notebook's `_repr_html_`. Its styles touch nothing around it."""
    return str(tag("div", style(), tag("main", *content), class_="cascade-report"))


def section(title: str, *content: object, note: str = "", anchor: str | None = None) -> Markup:
    remark = tag("p", note, class_="note") if note else None
    return tag("section", tag("h2", title), remark, *content, id=anchor)


def figure(drawing: Drawing, caption: str = "") -> Markup:
    """A drawing that scrolls sideways on a narrow screen, where shrinking would blur it."""
    return tag("figure", tag("figcaption", caption) if caption else None, drawing)


def table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], right: Container[str] = ()
) -> Markup:
    """Columns of numbers, and those named in `right`, are set right. None is an empty cell."""
    rows = list(rows)
    sides = [
        "number" if name in right or any(isinstance(row[at], Number) for row in rows) else None
        for at, name in enumerate(columns)
    ]

    def line(name: str, cells: Sequence[object]) -> Markup:
        written = (number(cell) if isinstance(cell, int | float) else cell for cell in cells)
        pairs = zip(written, sides, strict=True)
        return tag("tr", *(tag(name, cell, class_=side) for cell, side in pairs))

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", line("th", columns)), body), class_="scrolls")


def headline(figures: Iterable[tuple[str, object]]) -> Markup:
    """A row of large figures, each with its name."""
    tiles = (
        tag("div", tag("dt", name), tag("dd", number(n) if isinstance(n, int | float) else n))
        for name, n in figures
    )
    return tag("dl", *tiles, class_="headline")
