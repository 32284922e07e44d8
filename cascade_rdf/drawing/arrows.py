"""Routes for a timeline's arrows that keep clear of the labels and of one another."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from cascade_rdf.drawing.markup import text_width
from cascade_rdf.drawing.rows import BAR_PX, ROW_PX, Bar

COLUMN_PX = 8
HEAD_PX = 7
_GUTTER_PX = (ROW_PX - BAR_PX) / 2
#: What a route pays for each label that it crosses, and for running on or beside another arrow.
#: It pays 1 for each column that it lies after the start of the effect.
_LABEL_COST, _SHARED_COST, _BESIDE_COST, _DETOUR_COST = 36, 400, 12, 50


class Route(NamedTuple):
    """An arrow's corners, from the edge of its cause to the edge of its effect."""

    points: list[tuple[float, float]]

    def line(self) -> str:
        """SVG path data, up to the head."""
        *before, (x, y) = self.points
        points = [*before, (x, y - self._heading() * (HEAD_PX - 1))]
        return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)

    def head(self) -> str:
        x, y = self.points[-1]
        return f"M{x:.1f} {y:.1f}l-3.5 {-self._heading() * HEAD_PX}h7z"

    def _heading(self) -> int:
        return 1 if self.points[-1][1] > self.points[-2][1] else -1


class Router:
    """Gives each arrow a vertical column. What is in a column is a bit for each row."""

    def __init__(self, bars: Iterable[Bar]) -> None:
        self._labels: dict[int, int] = defaultdict(int)
        self._arrows: dict[int, int] = defaultdict(int)
        for bar in bars:
            if bar.shown:
                right = bar.text_left + text_width(bar.shown)
                for column in _columns(bar.text_left - 2, right + 2):
                    self._labels[column] |= 1 << bar.row

    def route(self, cause: Bar, effect: Bar) -> Route:
        if cause.row == effect.row:
            return _along_the_row(cause, effect)
        down = cause.row < effect.row
        upper, lower = sorted((cause.row, effect.row))
        gaps = (1 << lower) - (1 << upper)  # the gap under each row that the arrow spans
        crossed = gaps & ~(1 << upper)
        first, last = _inset(cause)

        def cost(column: int) -> float:
            x = column * COLUMN_PX
            detour = max(first - x, x - last, 0) / COLUMN_PX
            beside = self._arrows[column - 1] | self._arrows[column + 1]
            return (
                column
                + (_DETOUR_COST + 2 * detour) * (detour > 0)
                + _LABEL_COST * (self._labels[column] & crossed).bit_count()
                + _SHARED_COST * bool(self._arrows[column] & gaps)
                + _BESIDE_COST * bool(beside & gaps)
            )

        x = (effect.left + effect.right) / 2
        if columns := _columns(*_inset(effect)):
            x = min(columns, key=cost) * COLUMN_PX
        self._arrows[round(x / COLUMN_PX)] |= gaps
        sign = 1 if down else -1
        start = cause.top + BAR_PX * down
        # The head reaches into the bar, which leaves some line to see between adjacent rows.
        end = (x, effect.top + BAR_PX * (not down) + 2 * sign)
        if cause.left <= x <= cause.right:
            return Route([(x, start), end])
        source, gutter = min(max(x, first), last), start + sign * (_GUTTER_PX - 0.5)
        return Route([(source, start), (source, gutter), (x, gutter), end])


def _along_the_row(cause: Bar, effect: Bar) -> Route:
    """Under the row, between the nearer ends. A record may even be its own cause."""
    forward = cause.left < effect.left
    source, target = _inset(cause)[forward], _inset(effect)[not forward]
    bottom = cause.top + BAR_PX
    gutter = bottom + _GUTTER_PX + 1.5
    return Route([(source, bottom), (source, gutter), (target, gutter), (target, bottom - 3)])


def _inset(bar: Bar) -> tuple[float, float]:
    margin = min(6, (bar.right - bar.left) / 2)
    return bar.left + margin, bar.right - margin


def _columns(left: float, right: float) -> range:
    return range(-int(-left // COLUMN_PX), int(right // COLUMN_PX) + 1)
