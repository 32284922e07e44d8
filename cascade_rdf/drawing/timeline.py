"""A clip as a timeline: a row for each track, grouped by entity, with causal arrows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from markupsafe import Markup

from cascade_rdf.annotation.model import ENTITIES, PLACEHOLDERS, Annotation, Record, Word
from cascade_rdf.drawing.arrows import Route, Router
from cascade_rdf.drawing.labels import CAUSAL_LINKS, when
from cascade_rdf.drawing.markup import Drawing, fitted_name, tag, text_width
from cascade_rdf.drawing.rows import (
    BAR_PX,
    GROUP_GAP_PX,
    HEADINGS_PX,
    MARGIN_PX,
    NAME_PX,
    ROW_PX,
    Bar,
    Group,
    Layout,
    Scale,
    axis_seconds,
)

_TOP_PX = 42
_BASELINE_PX = 14
_LINK_LEGEND = {"becauseOf": "causes", "influencer": "influences", "actionTarget": "is target of"}
#: Each kind of mark with its badge, the gravest first. Color is never the only sign.
_BADGES = {"violation": "!", "missed": "\N{MINUS SIGN}", "extra": "+", "warning": "?", "match": ""}


class Mark(NamedTuple):
    """Calls attention to the record with this key, or to the nearest drawn record around it."""

    key: str
    kind: Literal["violation", "missed", "extra", "warning", "match"]
    note: str = ""


@dataclass(frozen=True, repr=False)
class Timeline(Drawing):
    scale: Scale


def timeline(
    annotation: Annotation,
    *,
    marks: Iterable[Mark] = (),
    cursor_s: float | Decimal | None = None,
    seconds: float | None = None,
    width: int = 1040,
) -> Timeline:
    """Draw any annotation, however faulty. Give two the same `seconds` to share an axis.

    For scripts: each `.record` has `data-key`, `data-start`, `data-end` and `data-owner`; each
    `.arrow` has `data-link`, `data-cause` and `data-effect`; and the root has the scale, as
    `data-left`, `data-right` and `data-seconds`.
    """
    marks = list(marks)
    scale = Scale(HEADINGS_PX, width - MARGIN_PX, seconds or axis_seconds(annotation))
    layout = Layout(annotation, scale, _TOP_PX, {mark.key for mark in marks})
    marked = _by_bar(marks, layout)
    x = scale.x(float(cursor_s or 0))
    content = Markup().join(
        [
            *_axis(scale, layout.bottom),
            *(_group(group, layout, marked) for group in layout.groups),
            *_arrows(layout),
            tag(
                "line",
                class_="cursor" + " idle" * (cursor_s is None),
                x1=x,
                x2=x,
                y1=_TOP_PX - 12,
                y2=layout.bottom,
            ),
            *_legend(layout, {mark.kind for found in marked.values() for mark in found}),
        ]
    )
    attributes: dict[str, object] = {
        "class": "cascade-drawing timeline",
        "data-left": scale.left,
        "data-right": scale.right,
        "data-seconds": str(scale.seconds),
    }
    title = f"Timeline of {annotation.clip_id}"
    return Timeline(title, width, layout.bottom + 36, content, attributes, scale)


def _by_bar(marks: list[Mark], layout: Layout) -> dict[Bar, list[Mark]]:
    records = layout.annotation.records
    linked = [target for record in records for to in record.links.values() for target in to]
    by_key = {record.key: record for record in [*linked, *records]}
    marked = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: list(_BADGES).index(mark.kind)):
        key = mark.key
        while key and key not in by_key:  # a bad value or a track lies under its record's key
            key = key.rpartition("/")[0]
        if bar := layout.bar_of(by_key.get(key)):
            marked[bar].append(mark)
    return marked


def _axis(scale: Scale, bottom: float) -> Iterator[Markup]:
    least = scale.seconds * 64 / (scale.right - scale.left)
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    for tick in range(int(scale.seconds / step + 1e-9) + 1):
        x = scale.x(tick * step)
        yield tag("line", class_="grid", x1=x, x2=x, y1=_TOP_PX - 12, y2=bottom)
        yield tag("text", f"{tick * step:g} s", class_="quiet middle", x=x, y=_TOP_PX - 19)


def _group(group: Group, layout: Layout, marked: dict[Bar, list[Mark]]) -> Markup:
    top, bottom = group.rows[0].top, group.rows[-1].top + BAR_PX
    rule = top - (ROW_PX - BAR_PX + GROUP_GAP_PX) / 2
    parts = [
        tag("line", class_="rule", x1=MARGIN_PX, x2=layout.scale.right, y1=rule, y2=rule),
        tag("rect", class_="stripe", x=MARGIN_PX, y=top, width=3, height=bottom - top, rx=1.5),
    ]
    for row in group.rows:
        x = MARGIN_PX + 11
        if row.heading:
            parts.append(
                tag(
                    "text",
                    fitted_name(row.heading, NAME_PX),
                    tag("title", row.heading),
                    class_="name" if row.names_entity else "quiet",
                    x=x,
                    y=row.top + _BASELINE_PX,
                )
            )
        parts += [_bar(bar, layout, marked.get(bar, [])) for bar in row.bars]
    return tag("g", *parts, class_=f"group {group.category}")


def _bar(bar: Bar, layout: Layout, marks: list[Mark]) -> Markup:
    record = bar.record
    classes = ["record", *_appearance(record)]
    classes += ["faulty"] * bar.faulty + [mark.kind for mark in marks[:1]]
    about = record if record.category in ENTITIES else record.owner
    name = layout.labels(about) if about else ""
    is_named = not about or (about is record and bar.text.startswith(name))
    said = bar.text if is_named else f"{name}: {bar.text}"
    if record.start is not None and not bar.faulty:
        said += f" ({when(record)})"
    notes = (f"{mark.kind}: {mark.note}" if mark.note else mark.kind for mark in marks)
    width = bar.right - bar.left - 1.5  # neighbours do not touch
    return tag(
        "g",
        tag("title", "; ".join([said, *notes])),
        tag("rect", class_="bar", x=bar.left + 0.75, y=bar.top, width=width, height=BAR_PX, rx=4),
        tag("text", bar.shown, x=bar.text_left, y=bar.top + _BASELINE_PX) if bar.shown else None,
        _badge(marks[0].kind, bar.right - 4, bar.top) if marks else None,
        class_=" ".join(classes),
        data_key=record.key,
        data_owner=record.owner and record.owner.key,
        data_start=record.start,
        data_end=record.end,
    )


def _appearance(record: Record) -> Iterator[str]:
    if record.category in ENTITIES:
        yield "entity"
    elif record.category in PLACEHOLDERS:
        yield "placeholder"
    else:
        yield from ("segment", record.category)
    if record.category == "LightState":
        yield "unlit" if record.get("lightMode", Word) == "OffMode" else record.type
    if record.get("illegal", bool):
        yield "illegal"


def _badge(kind: str, x: float, y: float) -> Markup | None:
    if not _BADGES[kind]:
        return None
    symbol = tag("text", _BADGES[kind], class_="middle", x=x, y=y + 4)
    return tag("g", tag("circle", cx=x, cy=y, r=7), symbol, class_=f"badge {kind}")


def _arrows(layout: Layout) -> Iterator[Markup]:
    """Because-of links choose their columns first."""
    router = Router(layout.bars.values())
    order = list(CAUSAL_LINKS)
    for cause, link, effect in sorted(layout.links, key=lambda found: order.index(found[1])):
        source, target = layout.bar_of(cause), layout.bar_of(effect)
        if source and target:
            route = router.route(source, target)
            yield _arrow(route, link, data_link=link, data_cause=cause.key, data_effect=effect.key)


def _arrow(route: Route, link: str, **attributes: str) -> Markup:
    (x, y), line = route.points[0], route.line()
    return tag(
        "g",
        tag("path", class_="halo", d=line),  # sets it off from all that it crosses
        tag("path", class_="line", d=line),
        tag("circle", cx=x, cy=y, r=2.5),
        tag("path", class_="head", d=route.head()),
        class_=f"arrow {link}",
        **attributes,
    )


def _legend(layout: Layout, kinds: set[str]) -> Iterator[Markup]:
    x, y = float(HEADINGS_PX), layout.bottom + 15
    drawn = {link for _, link, _ in layout.links}
    for link, meaning in _LINK_LEGEND.items():
        if link in drawn:
            yield tag(
                "g",
                tag("path", class_="line", d=f"M{x:.1f} {y}h26"),
                tag("circle", cx=x + 1, cy=y, r=2.5),
                tag("path", class_="head", d=f"M{x + 32:.1f} {y}l-7 -3.5v7z"),
                class_=f"key {link}",
            )
            yield tag("text", meaning, class_="quiet", x=x + 38, y=y + 4)
            x += 62 + text_width(meaning)
    for kind in _BADGES:
        if kind in kinds and (badge := _badge(kind, x + 7, y)):
            yield badge
            yield tag("text", kind, class_="quiet", x=x + 19, y=y + 4)
            x += 40 + text_width(kind)
