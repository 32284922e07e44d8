"""From a number in the paper's statistics to the clips that hold what it counts."""

from cascade_rdf.analysis.browsing.directory import Directory
from cascade_rdf.analysis.browsing.facets import DEPTH, Choice
from cascade_rdf.analysis.statistics import Row, Section

#: The facets that count the same things as a section. A row may stand for a class with its
#: subclasses, or without them.
_FACETS = {
    "values": (),
    "agent-types": ("agent", "annotated"),
    "environment-types": ("environment", "annotated"),
    "conditions": ("condition", "annotated"),
    "action-targets": ("targeted", "annotated-targeted"),
    "link-sources": ("source",),
    "influences": ("influence",),
}


def lead(directory: Directory, section: Section, row: Row) -> Choice | None:
    """The choice that counts exactly what the row does, if there is one."""
    if section.name == "chain-depths":
        return Choice(DEPTH, row.label) if row.values[0] else None
    facets = _FACETS.get(section.name, ("has", "annotated"))
    return _counting(directory, sum(row.values), [Choice(one, row.term or "") for one in facets])


def cell_leads(directory: Directory, section: Section) -> list[list[Choice | None]]:
    """The same for each cell of the matrix of causes and actions."""
    named = {label: name for name, label in directory.classes.labels.items()}
    return [
        [
            _counting(directory, count, [Choice("link", f"{named.get(action)} {row.term}")])
            for action, count in zip(section.columns, row.values, strict=True)
        ]
        for row in section.rows
    ]


def _counting(directory: Directory, count: int, choices: list[Choice]) -> Choice | None:
    return next((one for one in choices if 0 < count == directory.holding(one).things), None)
