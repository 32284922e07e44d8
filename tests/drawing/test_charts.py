"""Charts, read back as XML."""

from decimal import Decimal
from xml.etree import ElementTree

import pytest

from cascade_rdf.drawing.charts import bar_chart, matrix_chart


def bars(drawing):
    entries = (e for e in ElementTree.fromstring(drawing.svg()) if e.get("class") == "entry")
    return [part for entry in entries for part in entry if "series" in part.get("class", "")]


def test_bars_are_in_proportion_across_series():
    chart = bar_chart(["a", "b"], {"ego": [10, 40], "agent": [Decimal(20), 0]})
    widths = [float(bar.get("width")) for bar in bars(chart)]
    assert [4 * width / widths[2] for width in widths] == pytest.approx([1, 2, 4, 0], abs=0.01)


@pytest.mark.parametrize(
    "values", [[], [0], [-5, 3], [None, float("nan"), float("inf")], [1e308, -1e308], [1e-9]]
)
def test_any_values_stay_inside_the_chart(values):
    chart = bar_chart(["x" * 500] * len(values), values)
    assert len(bars(chart)) == len(values)
    for bar in bars(chart):
        assert (
            0 < float(bar.get("x")) <= float(bar.get("x")) + float(bar.get("width")) < chart.width
        )


def test_a_row_can_be_a_link_and_its_label_stays_text():
    chart = bar_chart(["<b>\x07", "plain"], [1, 2], links=['/clips?a=1&b="2"', None])
    (link,) = ElementTree.fromstring(chart.svg()).findall("{*}a")
    assert link.get("href") == '/clips?a=1&b="2"'
    assert link.find("{*}text").text == "<b>\ufffd"


def test_a_larger_count_is_a_darker_cell():
    chart = matrix_chart(["r", "s"], ["c", "d"], [[1, 0], [1200, 30]])
    least, most, middle = (float(cell.get("fill-opacity")) for cell in bars(chart))
    assert 0 < least < middle < most
    assert "s → c: 1,200" in chart.svg()
