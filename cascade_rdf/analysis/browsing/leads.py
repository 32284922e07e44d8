"""From a row of the paper's statistics to the clips that hold what it counts."""

from cascade_rdf.analysis.browsing.directory import Directory
from cascade_rdf.analysis.browsing.facets import DEPTH, Choice
from cascade_rdf.analysis.statistics import Row, Section

#: The facet that counts the same things as a section. The others count records, like `has`.
_FACETS = {
    "agent-types": "agent",
    "environment-types": "environment",
    "conditions": "condition",
    "action-targets": "targeted",
    "link-sources": "source",
    "causes-and-effects": "direct-cause",
    "influences": "influence",
}
_OWNED = {"ego action": "EgoAction", "agent action": "AgentAction"}


def lead(directory: Directory, section: Section, row: Row) -> Choice | None:
    """The choice that counts exactly what the row does, if there is one.

    A class brings its subclasses, and a row may leave some out; such a row leads nowhere.
    """
    if section.name == "chain-depths":
        return Choice(DEPTH, row.label) if row.values[0] else None
    if not row.term or section.name == "values":
        return None
    choice = Choice(_FACETS.get(section.name, "has"), _OWNED.get(row.label, row.term))
    return choice if 0 < sum(row.values) == directory.holding(choice).things else None
