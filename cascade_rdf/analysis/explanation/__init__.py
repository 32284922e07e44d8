"""What happened in a clip, and why: its trace, attributions, scenes, scenarios and timeline."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from cascade_rdf.analysis.explanation.evidence import Evidence, evidence, stored_labels
from cascade_rdf.analysis.explanation.presentation import Outline, Presented, plain
from cascade_rdf.analysis.explanation.scene import Scene, moment_of
from cascade_rdf.analysis.explanation.sentences import Fact, Narrator, sentence
from cascade_rdf.analysis.explanation.trace import Attribution, Trace
from cascade_rdf.annotation.documents import Problem
from cascade_rdf.annotation.model import Annotation
from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.drawing import report
from cascade_rdf.drawing.markup import printable
from cascade_rdf.drawing.timeline import Mark, Timeline, timeline
from cascade_rdf.errors import DataError, NotFoundError, UsageError
from cascade_rdf.limits import DEFAULT_LIMITS
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import local_name
from cascade_rdf.shards import Recipe

if TYPE_CHECKING:
    from cascade_rdf.store.store import Store

__all__ = ["Attribution", "Evidence", "Explanation", "Fact", "Scene", "Trace", "explain"]


class Explanation(Presented):
    """One clip, explained. Each part is worked out when it is first asked for."""

    def __init__(
        self, clip: Clip, recipe: Recipe, stored: list[tuple[str, str]] | None = None
    ) -> None:
        self.clip, self.annotation, self._recipe = clip, clip.annotation, recipe
        self._narrator, self._stored = Narrator(clip.annotation), stored

    @cached_property
    def trace(self) -> Trace:
        return Trace.of(self.annotation, self._narrator)

    @property
    def attributions(self) -> tuple[Attribution, ...]:
        return self.trace.attributions

    @cached_property
    def scenario_labels(self) -> tuple[tuple[str, Fact], ...]:
        """Each scenario's name with the record that has it, in order of time."""
        if self._stored is None:
            return tuple((match.name, match.focus) for match in self.scenarios)
        records, whole = self.clip.by_iri, self.annotation.clip
        labels = [
            (local_name(scenario), self._narrator.fact(records.get(bearer, whole)))
            for scenario, bearer in self._stored
        ]
        return tuple(sorted(labels, key=lambda one: (one[1].start_s or 0, one[1].key, one[0])))

    @cached_property
    def scenarios(self) -> tuple[Evidence, ...]:
        """The evidence for every label. This runs the rules that the labels rest on again."""
        among = None if self._stored is None else {scenario for scenario, _ in self._stored}
        return evidence(self.clip, self._recipe, self._narrator, among)

    def scenario(self, name: str) -> "ScenarioEvidence":
        """The evidence for one label, given as its class's name or IRI, or in words."""

        def folded(text: str) -> str:
            return "".join(filter(str.isalnum, text.removeprefix("cascade:"))).casefold()

        matches = tuple(
            match
            for match in self.scenarios
            if folded(name) in map(folded, (match.name, match.label, match.scenario))
        )
        if not matches:
            has = ", ".join(dict.fromkeys(match.name for match in self.scenarios)) or "none"
            raise NotFoundError(f"the clip has no scenario {name!r}; it has {has}")
        return ScenarioEvidence(self.annotation.clip_id, matches)

    def scene(
        self, at_s: float | Decimal | str | None = None, *, frame: int | None = None
    ) -> Scene:
        """The scene graph at a time, in seconds or as `0:5.4`, or at a frame."""
        return Scene.of(self.annotation, self._narrator, *moment_of(self.annotation, at_s, frame))

    def timeline(self, marks: Iterable[Mark] = (), cursor_s: Decimal | None = None) -> Timeline:
        return timeline(self.annotation, marks=marks, cursor_s=cursor_s)

    def title(self) -> str:
        return self.annotation.clip_id

    def outline(self) -> Outline:
        trace = self.trace
        parts = {
            "Description": [printable(self.annotation.description)],
            "What the ego does, and why": [line for tree in trace.actions for line in tree.lines()]
            or ["No action is annotated."],
            "Direct causes": [str(attribution) for attribution in self.attributions],
            "The ego's effects on others": [
                line for tree in trace.effects for line in tree.lines(forward=True)
            ],
            "Influences": [sentence(influence.text) for influence in trace.influences],
            "Scenarios": [f"{name}: {bearer}" for name, bearer in self.scenario_labels],
        }
        return {heading: lines for heading, lines in parts.items() if any(lines)}

    def to_dict(self) -> dict[str, Any]:
        return {
            "clip_id": self.annotation.clip_id,
            "iri": self.clip.iri,
            "description": self.annotation.description,
            "trace": plain(self.trace),
            "attributions": plain(self.attributions),
            "scenarios": plain(self.scenarios),
        }

    def _repr_svg_(self) -> str:
        return self.timeline().svg()

    def _content(self) -> list[Markup]:
        return [report.figure(self.timeline()), *super()._content()]


@dataclass(frozen=True, repr=False)
class ScenarioEvidence(Presented):
    clip_id: str
    matches: tuple[Evidence, ...]

    def marks(self) -> list[Mark]:
        """For a timeline: the records that the rule matched."""
        facts = (fact for match in self.matches for fact in (match.focus, *match.records))
        return [Mark(fact.key, "match", self.matches[0].label) for fact in dict.fromkeys(facts)]

    def title(self) -> str:
        return self.clip_id

    def outline(self) -> Outline:
        headed: Outline = {}
        for match in self.matches:
            headed.setdefault(match.summary(), []).extend(match.lines())
        return headed


def explain(source: "Store | Annotation", clip: str | None = None) -> Explanation:
    """Explain an annotation, or a store's clip whose id is, or starts with, `clip`."""
    if isinstance(source, Annotation):
        limits = DEFAULT_LIMITS.for_stored_clips()  # it has been read once, under the caller's
        (document,) = read_documents([source], limits)
        if isinstance(document, Problem):
            raise DataError(document.cause)
        return Explanation(Clip.read(document, limits=limits), Recipe(limits=limits))
    if clip is None:
        raise UsageError("explain takes a store and a clip's id, or an annotation from `read`")
    found = source.clip(source.find(clip))
    with source.quads() as quads:
        return Explanation(found, source.recipe, stored_labels(quads, found))
