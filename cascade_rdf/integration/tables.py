"""The alignments as a Markdown page: `python -m cascade_rdf.integration.tables`."""

from collections import Counter
from collections.abc import Iterable, Iterator

from cascade_rdf.integration.alignments import Alignment, alignments
from cascade_rdf.vocabulary import vocabulary

#: The classes whose kinds another vocabulary could be expected to have.
KINDS = (
    "Actor",
    "TrafficObject",
    "Environment",
    "Condition",
    "Action",
    "ActorProperty",
    "LightState",
    "Scenario",
)
#: Terms that stand alone.
STRUCTURE = (
    "Clip",
    "TrafficLight",
    "SignalHead",
    "Influence",
    "Containment",
    "becauseOf",
    "actionTarget",
)
_OPENING = """\
# Alignment tables

<!-- Generated: python -m cascade_rdf.integration.tables > docs/alignment-tables.md -->

Every mapping in `ontology/alignments/`, and the CASCADE terms that have no counterpart.
[Alignments](alignments.md) says how to read and use them. A *broad* match is broader than the
CASCADE term, and a *narrow* one narrower; a *related* one is no counterpart. Legacy and catch-all
terms are not listed as gaps."""


def page() -> str:
    """For each target, what is mapped and what has no counterpart."""
    sections = (part for alignment in alignments().values() for part in _section(alignment))
    return "\n\n".join([_OPENING, *sections])


def _section(alignment: Alignment) -> Iterator[str]:
    counts = Counter(mapping.match for mapping in alignment.mappings)
    tally = ", ".join(f"{count} {match}" for match, count in counts.most_common())
    yield f"## {alignment.title}"
    yield alignment.description
    yield f"`{alignment.path.name}` has {counts.total()} mappings: {tally}."
    yield f"### Mapped to {alignment.title}"
    yield _table(("CASCADE", "Match", "Counterpart", "Label", "Note"), _mapped(alignment))
    yield f"### No counterpart in {alignment.title}"
    yield _table(("Kind", "No counterpart", "Only through a superclass"), _gaps(alignment))


def _mapped(alignment: Alignment) -> Iterator[tuple[str, ...]]:
    for mapping in alignment.mappings:
        other = f"`{mapping.curie}`" + " (second-hand)" * mapping.second_hand
        yield f"`{mapping.term}`", mapping.match, other, mapping.label, mapping.comment


def _gaps(alignment: Alignment) -> Iterator[tuple[str, str, str]]:
    known = vocabulary()
    mapped = {mapping.term for mapping in alignment.mappings if mapping.match != "related"}
    passed_down = {mapping.term for mapping in alignment.mappings if mapping.carries_over}
    for kind in KINDS:
        without: list[str] = []
        inherited: list[str] = []
        for name in known.descendants(kind):
            term = known.terms[name]
            is_used = term.wire_string or not known.children(name)
            if is_used and not (name in mapped or term.deprecated or term.needs_description):
                # That every action is an activity, say, tells nothing about one action.
                above = set(known.ancestors(name)) - set(known.ancestors(kind)) - {"Agent"}
                (inherited if above & passed_down else without).append(name)
        if without or inherited:
            yield f"`{kind}`", _names(without), _names(inherited)
    yield "Structure", _names(name for name in STRUCTURE if name not in mapped), ""


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _table(columns: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [columns, ("---",) * len(columns), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


if __name__ == "__main__":
    print(page())
