"""Scores as an HTML report: the tables, confusion matrices and the worst clips' timelines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import TYPE_CHECKING

from markupsafe import Markup

from cascade_rdf.drawing import report
from cascade_rdf.drawing.charts import matrix_chart
from cascade_rdf.drawing.markup import tag
from cascade_rdf.drawing.rows import axis_seconds
from cascade_rdf.drawing.timeline import Mark, timeline
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.scoring import tables
from cascade_rdf.scoring.results import BadClip
from cascade_rdf.scoring.tables import Table, written
from cascade_rdf.scoring.tally import NO_PARTNER, ScoredClip
from cascade_rdf.scoring.verdicts import RIGHT
from cascade_rdf.scoring.wording import describe

if TYPE_CHECKING:
    from cascade_rdf.scoring.comparison import Comparison
    from cascade_rdf.scoring.scores import Scores

_MOST_TYPES = 40
_MOST_MISSES = 100
_MOST_DRAWN_LINKS = 2000
_OTHER_TYPES = "(other types)"
_UNFOLDED = ("agent", "action")
_CREDIT = "These metrics are cascade-rdf's own. The CASCADE paper defines none."


def of_scores(scores: "Scores") -> str:
    return report.page("Scores", tag("p", _CREDIT, class_="note"), *_content(scores))


def of_comparison(comparison: "Comparison") -> str:
    content = [tag("p", _CREDIT, class_="note"), _section(tables.of_comparison(comparison))]
    for name, scores in comparison.named():
        content += [tag("h1", name), *_content(scores)]
    return report.page("Two predictions compared", *content)


def notebook(shown: Iterable[Table]) -> str:
    return report.fragment(*map(_section, shown))


def _content(scores: "Scores") -> Iterator[Markup]:
    headline = {
        "F1": scores.overall.f1,
        "Precision": scores.overall.precision,
        "Recall": scores.overall.recall,
        "F1 on causal chains": scores.causal.overall.f1,
        "Root causes": scores.root_causes.share,
        "Conforming": scores.conformance.share,
    }
    yield report.headline((name, written(value)) for name, value in headline.items())
    yield from map(_section, tables.of_scores(scores))
    if scores.confusion:
        yield report.section(
            "Confusion matrices",
            *(_confusion(kind, matrix) for kind, matrix in scores.confusion.items()),
            note="Rows are true types and columns predicted types. The first row was invented and "
            "the first column missed. The diagonal includes the right type at the wrong time.",
        )
    for position, clip in enumerate(scores.worst, 1):
        yield _bad_clip(position, clip, scores)


def _section(table: Table) -> Markup:
    return report.section(table.title, _table(table), note=table.note)


def _table(table: Table) -> Markup:
    right = list(compress(table.columns, tables.holds_numbers(table)))
    return report.table(table.columns, ([*map(written, row)] for row in table.rows), right)


def _confusion(kind: str, matrix: dict[str, dict[str, int]]) -> Markup:
    cells = [(true, said, count) for true, row in matrix.items() for said, count in row.items()]
    uses: Counter[str] = Counter()
    for true, said, count in cells:
        uses.update({true: count} | {said: count})
    del uses[NO_PARTNER]
    names = [NO_PARTNER, *(name for name, _ in uses.most_common(_MOST_TYPES))]
    names += [_OTHER_TYPES] * (len(uses) > _MOST_TYPES)
    place = {name: position for position, name in enumerate(names)}
    values = [[0] * len(names) for _ in names]
    for true, said, count in cells:
        values[place.get(true, -1)][place.get(said, -1)] += count
    chart = report.figure(matrix_chart(names, names, values, title=f"Confusion of {kind} types"))
    return tag("details", tag("summary", kind), chart, open="" if kind in _UNFOLDED else None)


def _bad_clip(position: int, clip: BadClip, scores: "Scores") -> Markup:
    f1, _, clip_id = clip.rank
    truth, prediction = (
        Clip.read(document, limits=scores.limits).annotation
        for document in (clip.truth, clip.prediction)
    )
    scored = ScoredClip(truth, prediction, scores.criteria)
    wrong = [verdict for verdict in scored.verdicts if verdict.outcome != RIGHT]
    missed = [
        Mark(true.record.key, "missed", f"{outcome}: {describe(true)}")
        for _, outcome, true, _, _ in wrong[:_MOST_DRAWN_LINKS]
        if true
    ]
    extra = [
        Mark(said.record.key, "extra", f"{outcome}: {describe(said)}")
        for _, outcome, _, said, _ in wrong[:_MOST_DRAWN_LINKS]
        if said
    ]
    seconds = max(axis_seconds(truth), axis_seconds(prediction))
    sides = ("Truth", scored.truth, missed), ("Prediction", scored.prediction, extra)
    drawn = (
        report.figure(timeline(scene.annotation, marks=marks, seconds=seconds), name)
        if len(scene.links) <= _MOST_DRAWN_LINKS
        else tag("p", f"{name}: {len(scene.links):,} links, which are too many to draw.")
        for name, scene, marks in sides
    )
    misses = tables.of_misses(scored.misses(clip_id), _MOST_MISSES)
    listed = tag("details", tag("summary", f"Its misses ({len(wrong):,})"), _table(misses))
    title = f"Worst clip {position}: {clip_id}"
    note = f"F1 {written(f1)}. A badge marks a record that is wrong, or that has a wrong link."
    return report.section(title, tag("p", truth.description), *drawn, listed, note=note)
