"""Bar charts and matrix charts."""

import math
from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup

from cascade_rdf.drawing.markup import Drawing, fitted, tag, text_width

_MARGIN_PX = 12
_WIDEST_LABEL_PX = 230
_SERIES_COLORS = 4
_CELL_WIDTH_PX, _CELL_HEIGHT_PX = 42, 24
_SLANT = math.sqrt(0.5)  # column headings stand at 45 degrees


def bar_chart(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float | None]] | Sequence[float | None],
    *,
    title: str = "",
    links: Sequence[str | None] = (),
    width: int = 560,
) -> Drawing:
    """Horizontal bars: for each label one value, or one from each named series.

    A label with an address in `links` is a link. None, like a value that is not finite, has no bar.
    """
    named = series if isinstance(series, Mapping) else {"": series}
    values = [value for column in named.values() for value in column if _is_number(value)]
    low, high = (float(pick([0, *filter(None, values)])) for pick in (min, max))
    left = _MARGIN_PX + _widest(labels, width * 0.42) + 8
    room = width - _MARGIN_PX - left - _widest([number(value) for value in values], 120) - 6
    span = (high / 2 - low / 2) or 1  # halved, so that it cannot overflow

    def x(value: float) -> float:
        return left + room * ((float(value) / 2 - low / 2) / span)

    grouped = len(named) > 1
    thickness = 12 if grouped else 16
    pitch = (thickness + 1) * len(named) + 7
    top = _MARGIN_PX + 24 * grouped
    parts = list(_series_legend(list(named), left, width)) if grouped else []
    for row, label in enumerate(labels):
        y = top + row * pitch
        heading = fitted(label, left - _MARGIN_PX - 8 + 0.1)
        entry = [
            tag("title", label),
            tag("rect", class_="target", x=4, y=y - 3, width=width - 8, height=pitch - 1, rx=4),
            tag("text", heading, class_="end", x=left - 8, y=y + (pitch - 8) / 2 + 4),
        ]
        for position, column in enumerate(named.values()):
            value, bar_top = column[row], y + position * (thickness + 1)
            start, end = sorted((x(0), x(value or 0))) if _is_number(value) else (x(0), x(0))
            length = max(end - start, 1.5) if end > start else 0
            color = f"series-{position % _SERIES_COLORS}"
            entry += (
                tag("rect", class_=color, x=start, y=bar_top, width=length, height=thickness, rx=2),
                tag(
                    "text",
                    number(value) if value or not grouped else "",
                    class_="quiet small",
                    x=start + length + 5,
                    y=bar_top + thickness / 2 + 4,
                ),
            )
        parts.append(_entry(entry, links[row] if links else None))
    height = top + len(labels) * pitch + _MARGIN_PX - 6
    parts.append(tag("line", class_="rule", x1=x(0), x2=x(0), y1=top - 3, y2=height - 10))
    return Drawing(title, width, height, Markup().join(parts), {"class": "cascade-drawing chart"})


def matrix_chart(
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float | None]],
    *,
    title: str = "",
    links: Sequence[Sequence[str | None]] = (),
) -> Drawing:
    """A grid of counts, `values[row][column]`, shaded by size. A cell in `links` is a link."""
    left = _MARGIN_PX + _widest(rows, _WIDEST_LABEL_PX) + 8
    reach = _widest(columns, 170) * _SLANT
    top = _MARGIN_PX + reach + 12
    counts = [value for row in values for value in row if value and _is_number(value)]
    most = max(map(abs, counts), default=1)
    pitch = max(_CELL_WIDTH_PX, _widest([number(count) for count in counts], 120) + 10)
    parts = []
    for position, column in enumerate(columns):
        place = f"translate({left + (position + 0.4) * pitch:.1f} {top - 7:.1f}) rotate(-45)"
        parts.append(tag("text", fitted(column, 170), tag("title", column), transform=place))
    for row, label in enumerate(rows):
        y = top + row * _CELL_HEIGHT_PX
        heading = fitted(label, _WIDEST_LABEL_PX)
        parts.append(tag("text", heading, tag("title", label), class_="end", x=left - 8, y=y + 15))
        for position, value in enumerate(values[row]):
            x = left + position * pitch
            box = {"x": x, "y": y, "width": pitch - 2, "height": _CELL_HEIGHT_PX - 2, "rx": 3}
            if not value or not _is_number(value):
                parts.append(tag("rect", class_="empty", **box))
                continue
            # The root keeps rare pairs visible; the cap keeps the figure on top readable.
            shade = 0.12 + 0.58 * math.sqrt(abs(value) / most)
            cell = [
                tag("title", f"{label} → {columns[position]}: {number(value)}"),
                tag("rect", class_="series-0", fill_opacity=shade, **box),
                tag("text", number(value), class_="middle small", x=x + pitch / 2 - 1, y=y + 15),
            ]
            parts.append(_entry(cell, links[row][position] if links else None))
    width = left + len(columns) * pitch + max(reach - pitch / 2, 0) + _MARGIN_PX
    height = top + len(rows) * _CELL_HEIGHT_PX + _MARGIN_PX
    return Drawing(title, width, height, Markup().join(parts), {"class": "cascade-drawing chart"})


def number(value: float | None) -> str:
    """A value as charts and tables write it.

    >>> number(12345), number(0.123456), number(None)
    ('12,345', '0.1235', '')
    """
    if value is None:
        return ""
    if not _is_number(value) or abs(value) >= 1e15:
        return f"{float(value):.4g}"
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 1000 else f"{float(value):.4g}"


def _is_number(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def _widest(texts: Sequence[str], most: float) -> float:
    return max((text_width(fitted(text, most)) for text in texts), default=0)


def _entry(parts: list[Markup], link: str | None) -> Markup:
    return tag("a" if link else "g", *parts, class_="entry", href=link)


def _series_legend(names: list[str], x: float, width: float) -> Iterator[Markup]:
    room = (width - x) / len(names) - 24
    for position, name in enumerate(fitted(name, room) for name in names):
        color = f"series-{position % _SERIES_COLORS}"
        yield tag("rect", class_=color, x=x, y=_MARGIN_PX, width=10, height=10, rx=2)
        yield tag("text", name, class_="quiet", x=x + 15, y=_MARGIN_PX + 9.5)
        x += 24 + text_width(name)
