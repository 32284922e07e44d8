"""A search for clips: its results, the choices that would narrow it, and its SPARQL."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from textwrap import indent
from typing import NamedTuple

import pyoxigraph as ox

from cascade_rdf.analysis.browsing.directory import CLIPS, TOO_GENERAL, Directory, Entry
from cascade_rdf.analysis.browsing.facets import (
    CAUSING,
    CONFORMANCE,
    DEPTH,
    FACETS,
    REACTION,
    RULE,
    STANDINGS,
    Choice,
    Facet,
)
from cascade_rdf.errors import UsageError
from cascade_rdf.limits import DEFAULT_LIMITS, KB, Limits
from cascade_rdf.names import CASCADE
from cascade_rdf.querying.errors import limit_of

MOST_WORDS = 20


class Option(NamedTuple):
    """A choice, with the number of clips that would be left."""

    choice: Choice
    label: str
    clips: int
    chosen: bool
    children: tuple["Option", ...] = ()

    @property
    def holds_chosen(self) -> bool:
        return self.chosen or any(child.holds_chosen for child in self.children)


class Listed(NamedTuple):
    """A clip in a list."""

    entry: Entry
    scenarios: list[Choice]
    depth: str
    standing: str  # `conforms`, `warning` or `violation`


@dataclass(frozen=True)
class Search:
    """The clips that meet every choice, and have every word in their id or description."""

    directory: Directory
    choices: tuple[Choice, ...] = ()
    text: str = ""

    def __post_init__(self) -> None:
        if len(self.words) > MOST_WORDS:
            raise UsageError(f"a search takes at most {MOST_WORDS} words")
        for choice in self.choices:
            self._terms(choice)

    @cached_property
    def words(self) -> list[str]:
        """A phrase in quotation marks is one word."""
        found = re.findall(r'["“”]([^"“”]+)["“”](?!\S)|(\S+)', self.text.lower())
        return list(dict.fromkeys(phrase or word for phrase, word in found))

    @cached_property
    def clips(self) -> int:
        """As bits."""
        clips = self.directory.everything
        for choice in self.choices:
            clips &= self.directory.holding(choice).clips
        for word in self.words:
            texts = enumerate(self.directory.texts)
            clips &= self.directory.bits([at for at, text in texts if word in text])
        return clips

    @property
    def total(self) -> int:
        return self.clips.bit_count()

    @property
    def counted(self) -> tuple[int, str] | None:
        """For a single choice, how many things of its kind the clips hold: `(23, "agent")`."""
        if len(self.choices) != 1 or self.words or not FACETS[self.choices[0].facet].counted:
            return None
        return self.directory.holding(self.choices[0]).things, FACETS[self.choices[0].facet].counted

    def listed(self, start: int, stop: int) -> list[Listed]:
        scenarios = [option.choice for option in flattened(self.options(FACETS["scenario"]))]
        depths = [option.choice for option in self.options(FACETS[DEPTH])]
        standings = [Choice(CONFORMANCE, standing) for standing in reversed(STANDINGS)]

        def met(choices: list[Choice], position: int) -> list[Choice]:
            bit = 1 << position
            return [choice for choice in choices if self.directory.holding(choice).clips & bit]

        return [
            Listed(
                self.directory.entries[position],
                met(scenarios, position),
                next((choice.value for choice in met(depths, position)), ""),
                met(standings, position)[0].value,
            )
            for position in islice(_positions(self.clips), start, stop)
        ]

    # Narrowing it

    def facets(self) -> Iterator[tuple[Facet, tuple[Option, ...]]]:
        """Each facet that has something to offer."""
        return ((facet, some) for facet in FACETS.values() if (some := self.options(facet)))

    def options(self, facet: Facet) -> tuple[Option, ...]:
        """Classes come in their hierarchy, the most common first. None leads to no clip."""
        values = self.directory.holdings[facet.name]
        if facet.name == DEPTH:
            return self._options(facet, sorted(filter(str.isdecimal, values), key=int))
        if facet.name == CONFORMANCE:
            return self._options(facet, STANDINGS)
        if facet.name == RULE:
            return _common_first(self._options(facet, sorted(values)))
        children = self.directory.classes.children
        roots = [
            name
            for root in facet.roots
            for name in (children[root] if facet.name.endswith(root.lower()) else [root])
        ]
        return _common_first(self._options(facet, roots, above=()))

    def reactions(self) -> tuple[tuple[Option, ...], tuple[Option, ...]]:
        """The actions of the ego that have a cause or a target, and the entities that are one."""
        pairs = [value.split() for value in self.directory.holdings[REACTION]]
        everything = Search(self.directory)

        def among(options: Iterable[Option], names: set[str]) -> tuple[Option, ...]:
            kept = (option for option in options if option.choice.value in names)
            return tuple(one._replace(children=among(one.children, names)) for one in kept)

        entities = everything._options(FACETS["has"], CAUSING, above=())
        return (
            among(everything.options(FACETS["ego-action"]), {pair[0] for pair in pairs}),
            among(entities, {pair[-1] for pair in pairs}),
        )

    @property
    def reaction(self) -> Choice | None:
        """The choice that a form of `reactions` shows, and replaces when it is sent."""
        last = {choice.facet: choice for choice in self.choices}
        return last.get(REACTION) or last.get("ego-action")

    def label(self, choice: Choice) -> str:
        if choice.facet in (DEPTH, RULE):
            return choice.value
        if choice.facet == CONFORMANCE:
            return STANDINGS[choice.value]
        labels = self.directory.classes.labels
        return " ← ".join(labels[name] for name in choice.value.split())

    def _options(
        self, facet: Facet, values: Iterable[str], above: tuple[str, ...] | None = None
    ) -> tuple[Option, ...]:
        """With `above`, the values are classes under those: users' axioms may form a cycle."""
        options = []
        for value in values:
            choice = Choice(facet.name, value)
            clips = (self.directory.holding(choice).clips & self.clips).bit_count()
            if (clips or choice in self.choices) and value not in (above or ()):
                below = self.directory.classes.children.get(value, [])
                under = () if above is None else self._options(facet, below, (*above, value))
                chosen = choice in self.choices
                options.append(
                    Option(choice, self.label(choice), clips, chosen, _common_first(under))
                )
        return tuple(options)

    # As SPARQL

    def sparql(self, limits: Limits = DEFAULT_LIMITS) -> str:
        """A query that gives the same clips, in the same order, and that the limits allow.

        Findings are not in the graph, so it names the clips that they select: among all, so that
        the rest of it can be edited, or if those are too many, among the clips of that rest.
        """
        in_graph = tuple(choice for choice in self.choices if FACETS[choice.facet].pattern)
        rest = [CLIPS, *map(self._pattern, in_graph), *map(_containing, self.words)]
        for among in (Search(self.directory), replace(self, choices=in_graph)):
            query = _selecting([*rest, *self._naming(among)])
            if len(query.encode()) <= limits.query_kb * KB:
                return query
        raise UsageError(
            "findings are not in the graph, so this query would name the clips one by one, and "
            f"pass {limit_of(limits, 'query_kb')}; add a filter or a word to narrow the list"
        )

    def _pattern(self, choice: Choice) -> str:
        pattern = FACETS[choice.facet].filled(*self._terms(choice))
        return f"{self._comment(choice)}\n{_subquery(pattern)}"

    def _naming(self, among: "Search") -> Iterator[str]:
        """The clips of `among` that the choices of findings select, or the others if fewer."""
        choices = tuple(choice for choice in self.choices if not FACETS[choice.facet].pattern)
        if not choices:
            return
        inside = among.clips & Search(self.directory, choices).clips
        fewer = min(inside, among.clips & ~inside, key=int.bit_count)
        ids = (ox.Literal(self.directory.entries[at].clip_id) for at in _positions(fewer))
        values = "VALUES ?id {\n" + "".join(f"  {clip_id}\n" for clip_id in ids) + "}"
        which, pattern = (
            ("these", values) if fewer == inside else ("the other", f"MINUS {{ {values} }}")
        )
        lines = [*map(self._comment, choices)]
        lines.append(f"# Findings are not in the graph, so {which} clips are named.")
        if among.choices or among.words:
            lines.append("# Only those that meet the conditions above are named.")
        yield "\n".join([*lines, pattern])

    def _comment(self, choice: Choice) -> str:
        text = f"# {FACETS[choice.facet].title}: {self.label(choice)}"
        return " ".join(text.replace("\\", "").split())

    def _terms(self, choice: Choice) -> list[str]:
        """Its values as SPARQL. Raises UsageError unless each is one that its facet can have."""
        facet, values = FACETS[choice.facet], choice.value.split(" ")
        classes = self.directory.classes
        if facet.name == DEPTH:
            is_known = bool(re.fullmatch("0|[1-9][0-9]{0,8}", choice.value))
        elif facet.name == CONFORMANCE:
            is_known = choice.value in STANDINGS
        else:
            known = (name in classes.labels and name not in TOO_GENERAL for name in values)
            is_known = facet.name == RULE or (len(values) == len(facet.slots) and all(known))
        if not is_known:
            raise UsageError(f"{choice.value!r} is not a value of the filter “{facet.title}”")
        return values if facet.name == DEPTH else list(map(classes.written, values))


def flattened(options: Iterable[Option]) -> Iterator[Option]:
    for option in options:
        yield option
        yield from flattened(option.children)


def _common_first(options: Iterable[Option]) -> tuple[Option, ...]:
    return tuple(sorted(options, key=lambda option: (-option.clips, option.label)))


def _positions(bits: int) -> Iterator[int]:
    return (one.start() for one in re.finditer("1", f"{bits:b}"[::-1]))


def _selecting(patterns: list[str]) -> str:
    body = indent("\n\n".join(patterns), "  ")
    return (
        f"PREFIX cascade: <{CASCADE}>\n\nSELECT ?clip (SAMPLE(?said) AS ?description)\n"
        f"WHERE {{\n{body}\n\n  OPTIONAL {{ ?clip cascade:briefDescription ?said }}\n}}\n"
        "GROUP BY ?clip ?id\nORDER BY ?id\n"
    )


def _subquery(pattern: str) -> str:
    return f"{{ SELECT DISTINCT ?clip {{\n{indent(pattern, '  ')}\n}} }}"


def _containing(word: str) -> str:
    return "# A word of the id or the description\n" + _subquery(
        "?clip cascade:clipId|cascade:briefDescription ?text .\n"
        f"FILTER CONTAINS(LCASE(STR(?text)), {ox.Literal(word)})"
    )
