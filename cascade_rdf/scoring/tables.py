"""Scores as titled tables: the one layout behind the terminal's output and the HTML report."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import fill
from typing import TYPE_CHECKING, NamedTuple

from tabulate import tabulate

from cascade_rdf.drawing.markup import printable
from cascade_rdf.scoring.figures import Figures, Interval, Share
from cascade_rdf.scoring.tally import Miss
from cascade_rdf.terminal import counted

if TYPE_CHECKING:
    from cascade_rdf.scoring.comparison import Comparison
    from cascade_rdf.scoring.scores import Scores

_LISTED = 10
_PROSE_WIDTH = 40
_FIGURES = ("Truth", "Predicted", "Correct", "Precision", "Recall", "F1", "95% interval")

Cell = str | float | None


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


def of_scores(scores: "Scores") -> list[Table]:
    criteria = scores.criteria
    kinds = [("overall", scores.overall), *scores.kinds.items()]
    views = {
        **{f"IoU {least}": summary for least, summary in scores.thresholds.items()},
        "Partial credit": scores.partial,
        "On a causal chain": scores.causal,
    }
    tables = [
        Table(
            "Exact matches",
            ("Kind", *_FIGURES),
            [_figures(kind, figures) for kind, figures in kinds],
            f"{counted(len(scores.clip_ids), 'clip')}, profile {criteria.profile}, "
            f"IoU at least {criteria.iou:g}. The interval is that of F1.",
        ),
        Table(
            "F1 by other criteria",
            ("Kind", *views),
            [
                [kind, *(view.kinds.get(kind, view.overall).f1 for view in views.values())]
                for kind, figures in kinds
                if figures.f1 is not None
            ],
        ),
        Table(
            "Causal links by direction",
            ("Cause to affected", *_FIGURES),
            [
                _figures(name.replace("_", " "), figures)
                for name, figures in scores.directions.items()
                if figures.f1 is not None
            ],
        ),
        Table("Shares", ("What", "Right", "Of", "Share", "95% interval"), list(_shares(scores))),
        _baseline(scores),
        Table("Misses by class", ("Class", "Count"), [*filter(all, scores.miss_counts.items())]),
        of_misses(scores.misses),
        Table("Input that was not scored", ("Input", "Count", "Which"), list(_left_out(scores))),
    ]
    return [table for table in tables if table.rows]


def of_misses(misses: Sequence[Miss], most: int = _LISTED) -> Table:
    rest = f"The first {most} of {len(misses):,}; the JSON format lists them all."
    return Table(
        "Misses",
        ("Clip", "Kind", "Miss", "Truth", "Prediction"),
        [miss[:5] for miss in misses[:most]],
        rest if len(misses) > most else "",
    )


def of_comparison(comparison: "Comparison") -> Table:
    first, second = comparison.names
    columns = "Kind", "First", "Second", "Difference", "95% interval", "p"
    return Table(
        "Paired comparison of F1",
        (*columns, "Clips better", "Worse", "Equal"),
        [
            [
                *(kind, one.first, one.second, one.difference, _interval(one.interval)),
                *(one.p_value, one.clips_better, one.clips_worse, one.clips_equal),
            ]
            for kind, one in [("overall", comparison.overall), *comparison.kinds.items()]
        ],
        f"First: {first}. Second: {second}. A positive difference favours the second.",
    )


def as_text(tables: Iterable[Table]) -> str:
    return "\n".join(map(_text, tables))


def written(cell: Cell) -> str:
    """Ratios have three decimals, and round to 1 only if they are 1."""
    if isinstance(cell, float):
        return f"{min(cell, 0.999) if cell < 1 else cell:.3f}"
    return "-" if cell is None else printable(cell) if isinstance(cell, str) else f"{cell:,}"


def holds_numbers(table: Table) -> list[bool]:
    columns = zip(*table.rows, strict=True)
    return [any(isinstance(cell, int | float) for cell in column) for column in columns]


def _text(table: Table) -> str:
    rows = [[*map(written, row)] for row in table.rows]
    if not any(holds_numbers(table)[2:]):  # tabulate's own wrapping takes "1,000" for an int
        rows = [[fill(cell, _PROSE_WIDTH) for cell in row] for row in rows]
    body = tabulate(
        rows,
        table.columns,
        disable_numparse=True,
        colalign=["right" if numbers else "left" for numbers in holds_numbers(table)],
    )
    return "".join(f"{part}\n" for part in (table.title, printable(table.note), body) if part)


def _figures(name: str, figures: Figures) -> list[Cell]:
    counts = figures.truth, figures.predicted, figures.correct
    ratios = figures.precision, figures.recall, figures.f1
    return [name, *counts, *ratios, _interval(figures.intervals["f1"])]


def _interval(interval: Interval | None) -> str | None:
    return " to ".join(map(written, interval)) if interval else None


def _shares(scores: "Scores") -> Iterator[list[Cell]]:
    shares: dict[str, Share] = {
        **{f"action frames, {actors}": share for actors, share in scores.frames.items()},
        **{
            f"whole chains, {'all' if depth == 'all' else 'depth ' + depth}": share
            for depth, share in scores.chains.items()
        },
        "actions with the right root causes": scores.root_causes,
        "clips whose prediction conforms": scores.conformance,
    }
    for name, share in shares.items():
        if share.total:
            yield [name, share.right, share.total, share.share, _interval(share.interval)]


def _baseline(scores: "Scores") -> Table:
    baseline, action = scores.baseline, scores.kinds.get("action")
    rows: list[list[Cell]] = [
        ["overall F1", scores.overall.f1, baseline.overall.f1],
        ["action F1", action.f1 if action else None, baseline.action.f1],
        ["action frames, ego", scores.frames["ego"].share, baseline.ego_frames.share],
    ]
    return Table(
        "Against a trivial baseline",
        ("Figure", "Prediction", "Baseline"),
        [row for row in rows if baseline.ego_action and row[1] is not None],
        f"The baseline gives the ego one action, {baseline.ego_action}, throughout every clip.",
    )


def _left_out(scores: "Scores") -> Iterator[list[Cell]]:
    lists: dict[str, Sequence[object]] = {
        "clips with no readable prediction, counted as empty": scores.missing,
        "unreadable predictions": scores.unreadable_predictions,
        "predictions with no truth, left out": scores.without_truth,
        "unreadable truth, left out": scores.unreadable_truth,
        "second documents, left out": scores.repeated,
    }
    for name, items in lists.items():
        if items:
            more = f"; and {len(items) - _LISTED:,} more" * (len(items) > _LISTED)
            yield [name, len(items), "; ".join(map(str, items[:_LISTED])) + more]
