"""OWL 2 DL consistency of clips with the ontology, as HermiT judges it."""

import io
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pyoxigraph as ox

from cascade_rdf.annotation.documents import Document, Problem
from cascade_rdf.annotation.rdf_files import read_rdf_file
from cascade_rdf.annotation.sources import Source, read_documents
from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.limits import DEFAULT_LIMITS, Limits
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import ONTOLOGY_GRAPH, OWL, PREFIXES, RDF, clip_iri
from cascade_rdf.reasoning.knowledge import knowledge
from cascade_rdf.shards import Progress, Recipe, Shard, batches, map_shards, no_progress

# owlready2 would fetch an import, and run a module that one of its own annotations names.
_ACTED_ON = (f"<{OWL}imports>", "<http://www.lesfleursdunormal.fr/")
#: Starting Java and classifying the ontology cost as much as two ordinary shards do.
_SHARD_SCALE = 4


@dataclass(frozen=True)
class Contradiction:
    """A clip that cannot be true. `facts`, if asked for, cannot all be, and none is spare."""

    name: str
    clip_id: str
    facts: tuple[ox.Triple, ...] = ()


@dataclass
class ConsistencyReport:
    clips: int = 0
    contradictions: list[Contradiction] = field(default_factory=list)
    #: The IRIs of the classes that can have no instance.
    unsatisfiable: list[str] = field(default_factory=list)
    #: Input that could not be read, or that HermiT refused.
    problems: list[Problem] = field(default_factory=list)

    @property
    def consistent(self) -> bool:
        return not (self.contradictions or self.unsatisfiable or self.problems)

    def text(self) -> str:
        lines = [f"unsatisfiable class: {iri}" for iri in self.unsatisfiable]
        for found in self.contradictions:
            lines.append(f"inconsistent: {found.name}")
            names = {f"<{clip_iri(found.clip_id)}/": "<", f"<{RDF}type>": "a"}
            lines += [f"    {_shortened(str(fact), names)}" for fact in found.facts]
        lines.append(
            f"clips checked: {self.clips}; inconsistent: {len(self.contradictions)}; "
            f"unsatisfiable classes: {len(self.unsatisfiable)}"
        )
        return "\n".join(lines)


def _shortened(fact: str, names: dict[str, str]) -> str:
    for long, short in names.items():
        fact = fact.replace(long, short)
    for prefix, namespace in PREFIXES.items():
        fact = re.sub(f"<{re.escape(namespace)}(\\w+)>", rf"{prefix}:\1", fact)
    return fact


def check_consistency(
    *sources: Source,
    ontology: Iterable[str | Path] = (),
    explain: bool = False,
    limits: Limits = DEFAULT_LIMITS,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> ConsistencyReport:
    """Check the ontology, with any files of axioms in `ontology`, and each clip against it.

    `explain` finds the facts behind each contradiction, at the price of many more runs of HermiT.
    Raises `UsageError` without Java, and `DataError` if the axioms contradict themselves.
    """
    hermit = Hermit(tuple(read_rdf_file(Path(path)) for path in ontology))
    unsatisfiable = hermit.unsatisfiable_classes("")
    if unsatisfiable is None:
        raise DataError("the ontology is inconsistent by itself, before any clip")
    report = ConsistencyReport(unsatisfiable=unsatisfiable)
    work = partial(_check_shard, hermit=hermit, explain=explain, limits=limits)
    for part in map_shards(work, batches(read_documents(sources, limits), _SHARD_SCALE), jobs):
        report.clips += part.clips
        report.contradictions += part.contradictions
        report.problems += part.problems
        progress(part.clips + len(part.problems))
    return report


def _check_shard(
    batch: list[Document | Problem], hermit: "Hermit", explain: bool, limits: Limits
) -> ConsistencyReport:
    shard = Shard.read(batch, Recipe(limits=limits))
    report = ConsistencyReport(len(shard.clips), problems=shard.problems)
    for clip, refusal in _faulty(shard.clips, hermit):
        if refusal:
            report.clips -= 1
            report.problems.append(Problem(clip.document.name, str(refusal)))
        else:
            facts = hermit.conflict(clip.triples) if explain else ()
            found = Contradiction(clip.document.name, clip.annotation.clip_id, facts)
            report.contradictions.append(found)
    return report


def _faulty(clips: list[Clip], hermit: "Hermit") -> Iterator[tuple[Clip, DataError | None]]:
    """Java is slow to start, so clips are tried together, and halved only if that fails."""
    refusal = None
    try:
        if not clips or hermit.is_consistent("".join(clip.triples for clip in clips)):
            return
    except DataError as error:
        refusal = error
    if len(clips) == 1:
        yield clips[0], refusal
    else:
        yield from _faulty(clips[: len(clips) // 2], hermit)
        yield from _faulty(clips[len(clips) // 2 :], hermit)


class Hermit:
    """HermiT with the ontology and a user's axioms. Each question starts Java anew."""

    def __init__(self, axioms: tuple[str, ...] = ()) -> None:
        if not shutil.which("java"):
            raise UsageError("HermiT needs Java, and there is no `java` on the PATH; install a JRE")
        self._ontology = "".join(f"{quad.triple} .\n" for quad in knowledge(axioms).quads)

    def is_consistent(self, triples: str) -> bool:
        return self.unsatisfiable_classes(triples) is not None

    def unsatisfiable_classes(self, triples: str) -> list[str] | None:
        """Of the ontology with these N-Triples; None if together they are inconsistent."""
        import owlready2

        lines = (self._ontology + triples).split("\n")[:-1]
        text = f"<{ONTOLOGY_GRAPH}> <{RDF}type> <{OWL}Ontology> .\n" + "".join(
            f"{line}\n" for line in lines if not line.split(" ", 2)[1].startswith(_ACTED_ON)
        )
        world = owlready2.World()
        try:
            loaded = world.get_ontology(ONTOLOGY_GRAPH)
            loaded.load(fileobj=io.BytesIO(text.encode()), format="ntriples")
            owlready2.sync_reasoner_hermit(world, debug=0)
            return sorted({one.iri for one in world.inconsistent_classes()} - {OWL + "Nothing"})
        except owlready2.OwlReadyInconsistentOntologyError:
            return None
        except (owlready2.OwlReadyError, ValueError) as error:
            raise DataError(f"HermiT cannot judge it: {_cause(error)}") from None
        finally:
            world.close()

    def conflict(self, triples: str) -> tuple[ox.Triple, ...]:
        """Of inconsistent N-Triples, an inconsistent part from which none can be taken."""
        lines = sorted(f"{line}\n" for line in triples.split("\n")[:-1])
        needed = _minimal([], lines, lambda some: not self.is_consistent("".join(some)))
        return tuple(quad.triple for quad in ox.parse("".join(needed), ox.RdfFormat.N_TRIPLES))


def _minimal(kept: list[str], rest: list[str], fails: Callable[[Sequence[str]], bool]) -> list[str]:
    """A minimal part of `rest` that fails with `kept`, given that all of it does (QuickXplain)."""
    if len(rest) == 1:
        return rest
    first, second = rest[: len(rest) // 2], rest[len(rest) // 2 :]
    if fails(kept + first):
        return _minimal(kept, first, fails)
    of_second = _minimal(kept + first, second, fails)
    if fails(kept + of_second):
        return of_second
    return _minimal(kept + of_second, first, fails) + of_second


def _cause(error: Exception) -> str:
    """The message without Java's stack trace."""
    message = str(error.__cause__ or error).partition("\n\tat ")[0]
    return " ".join(re.sub(r"(?s).*(Exception|Error): ", "", message).split())
