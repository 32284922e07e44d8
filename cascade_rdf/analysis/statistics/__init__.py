"""The paper's tables and figures, computed for a store."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from cascade_rdf.analysis.statistics.census import Census
from cascade_rdf.analysis.statistics.figures import sections
from cascade_rdf.analysis.statistics.paper import Comparison, compare
from cascade_rdf.analysis.statistics.sections import Row, Section
from cascade_rdf.drawing import report
from cascade_rdf.drawing.charts import number
from cascade_rdf.drawing.markup import tag

if TYPE_CHECKING:
    from cascade_rdf.store.store import Store

__all__ = ["Comparison", "Row", "Section", "Statistics", "statistics"]

_COMPARED = ("Source", "Quantity", "Paper", "Store", "Difference")
_WIDE = ("action-targets", "causes-and-effects")  # these need a page's whole width


@dataclass(frozen=True, repr=False)
class Statistics:
    """Sections in the paper's order. Index it by a section's name: `stats["agent-types"]`."""

    sections: tuple[Section, ...]

    def __repr__(self) -> str:
        return f"<Statistics of {self.totals['clips']} clips>"

    def __iter__(self) -> Iterator[Section]:
        return iter(self.sections)

    def __getitem__(self, name: str) -> Section:
        return {section.name: section for section in self}[name]

    @property
    def totals(self) -> dict[str, int]:
        return {
            "clips": self["chain-depths"].total(column="Clips"),
            "agents": self["agent-types"].total(),
            "actions": self["actions"].total(),
            "causal links": self["link-sources"].total(),
            "populated values": self["values"].total(),
        }

    def compare_paper(self) -> tuple[Comparison, ...]:
        """Each number that the paper's text and tables give, with this store's."""
        return compare({section.name: section for section in self})

    def text(self, compare_paper: bool = False) -> str:
        """All sections as tables or, with `compare_paper`, the comparison alone."""
        if not compare_paper:
            totals = ", ".join(f"{number(n)} {name}" for name, n in self.totals.items())
            return "\n\n\n".join([totals, *(section.text() for section in self)])
        from tabulate import tabulate

        compared = self.compare_paper()
        rows, sides = [one.cells() for one in compared], ["left"] * 2 + ["right"] * 3
        table = tabulate(rows, _COMPARED, disable_numparse=True, colalign=sides)
        return f"{table}\n\n{_agreement(compared)}"

    def to_dict(self, compare_paper: bool = False) -> dict[str, Any]:
        data = {"totals": self.totals, "sections": [section.to_dict() for section in self]}
        if compare_paper:
            data["paper"] = [{**c._asdict(), "agrees": c.agrees} for c in self.compare_paper()]
        return data

    def json(self, compare_paper: bool = False) -> str:
        return json.dumps(self.to_dict(compare_paper), indent=2, ensure_ascii=False)

    def html(self, compare_paper: bool = False) -> str:
        """One self-contained page, with charts."""
        headline, *rest = self._content()
        compared = self._comparison() if compare_paper else None
        return report.page("Statistics of the store", headline, compared, *rest)

    def _repr_html_(self) -> str:
        return report.fragment(*self._content())

    def _content(self) -> list[object]:
        narrow = [section for section in self if section.name not in _WIDE]
        return [
            report.headline(self.totals.items()),
            tag("div", *narrow, class_="columns"),
            *(self[name] for name in _WIDE),
        ]

    def _comparison(self) -> Markup:
        compared = self.compare_paper()
        table = report.table(_COMPARED, (one.cells() for one in compared), right=_COMPARED[2:])
        return report.section("Beside the paper", table, note=_agreement(compared), anchor="paper")


def statistics(store: "Store") -> Statistics:
    """Count what the store's clips assert, in one version of its data."""
    with store.quads() as quads:
        return Statistics(sections(Census.of(quads)))


def _agreement(compared: tuple[Comparison, ...]) -> str:
    return (
        f"{sum(one.agrees for one in compared)} of {len(compared)} numbers agree. The paper "
        "describes the 2,066 train and validation clips of Stage 1; other clips will differ."
    )
