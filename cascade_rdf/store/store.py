"""A store as its users see it."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace as changed
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pyoxigraph as ox

from cascade_rdf.annotation.documents import Document
from cascade_rdf.annotation.model import Annotation
from cascade_rdf.annotation.rdf_files import read_rdf_file
from cascade_rdf.annotation.sources import Source, read_documents
from cascade_rdf.errors import NotFoundError, StoreBusyError, UsageError
from cascade_rdf.limits import DEFAULT_LIMITS, Limits
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import (
    ALIGNMENTS_GRAPH,
    AXIOMS_GRAPH,
    ONTOLOGY_GRAPH,
    checked_base,
    checked_iri,
)
from cascade_rdf.shards import Progress, Recipe, no_progress
from cascade_rdf.store.catalogue import Catalogue, Kept
from cascade_rdf.store.knowledge import Files, Knowledge
from cascade_rdf.store.loading import Loading, LoadReport
from cascade_rdf.store.writer import Workers, Writer

if TYPE_CHECKING:
    from cascade_rdf.querying.engine import Engine
    from cascade_rdf.querying.results import Result
    from cascade_rdf.validation import Finding


class Store:
    """Clips in one folder, validated, inferred and indexed for SPARQL.

    Any number of threads and processes may read it while one writes. Each write is whole or
    absent. `base` names the clips of a new store; `peers` are the endpoints that queries may call.
    """

    def __init__(
        self,
        directory: str | PathLike[str],
        create: bool = False,
        base: str | None = None,
        limits: Limits = DEFAULT_LIMITS,
        peers: Iterable[str] = (),
    ) -> None:
        self.directory = Path(directory).expanduser().absolute()
        self.limits, self.peers = limits, tuple(peers)
        wanted = checked_base(base)
        self.catalogue = Catalogue(self.directory, create)
        self.writer = Writer(self.directory, self.catalogue, limits)
        if base is not None and wanted != self.base:
            if self.catalogue.value("SELECT 1 FROM documents"):
                raise UsageError(f"{directory} names its clips under {self.base}, not {wanted}")
            with self.writer.write() as write:
                write.learn(changed(write.knowledge, base=wanted))
        self.catch_up()

    def __repr__(self) -> str:
        return f"<Store of {len(self.clip_ids())} clips in {self.directory}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if "engine" in vars(self):
            self.engine.close()
            del self.engine
        self.writer.close()
        self.catalogue.close()

    @property
    def knowledge(self) -> Knowledge:
        """The base, the profile, and the user's own shapes, waivers, rules and axioms."""
        return self.writer.knowledge()

    @property
    def base(self) -> str:
        return self.knowledge.base

    @property
    def recipe(self) -> Recipe:
        return self.knowledge.recipe(self.limits)

    @property
    def version(self) -> str:
        """Changes whenever the data does."""
        return self.writer.checkpoints.current() or ""

    # Writing

    def load(
        self,
        *sources: Source,
        replace: bool = False,
        strict: bool = False,
        profile: str | None = None,
        shapes: Files = (),
        ignore: Iterable[str] = (),
        rules: Files = (),
        ontology: Files = (),
        forget: Iterable[str] = (),
        clip_id: str | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: Progress = no_progress,
    ) -> LoadReport:
        """Load files, folders, dicts, annotations or rdflib graphs. Bad ones stop nothing.

        The store remembers `profile`, `shapes`, `ignore`, `rules` and `ontology`, and applies
        them to every clip until told to `forget`. `strict` refuses clips with violations;
        `replace` lets human-made and reviewed annotations be replaced. `clip_id` names the clip
        of an editor's export.
        """
        with self.writer.write(Workers(jobs, executor, progress)) as write:
            knowledge = write.knowledge
            for name in [forget] if isinstance(forget, str) else forget:
                knowledge = knowledge.without(name)
            write.learn(knowledge.extended(profile, ignore, shapes, rules, ontology))
            loading = Loading(write, replace, strict)
            loading.run(read_documents(sources, self.limits, clip_id))
        report = loading.report
        report.clips = len(self.clip_ids())
        report.clips_with_violations = self.catalogue.clips_with("violation")
        report.clips_with_warnings = self.catalogue.clips_with("warning")
        return report

    def remove(self, *clip_ids: str) -> None:
        """Stop serving these clips, or none if one is not here. Their `history` stays."""
        with self.writer.write() as write:
            for clip_id in dict.fromkeys(clip_ids):
                self.document(clip_id)
                write.remove(clip_id)

    def attach(self, files: Files, graph: str) -> int:
        """Make other people's RDF the named graph `graph`. Gives the number of its triples."""
        own = graph in (ONTOLOGY_GRAPH, AXIOMS_GRAPH, ALIGNMENTS_GRAPH)
        if own or checked_iri(graph).startswith(self.base):
            raise UsageError(f"{graph} is a name for the store's own graphs; choose another")
        paths = [files] if isinstance(files, str | PathLike) else files
        triples = "".join(read_rdf_file(Path(path), base=graph) for path in paths)
        with self.writer.write() as write:
            write.attach(graph, triples)
        return len(set(triples.split("\n")[:-1]))

    def detach(self, graph: str) -> None:
        with self.writer.write() as write:
            if graph not in self.catalogue.attached():
                raise NotFoundError(f"no graph {graph} is attached")
            write.attach(graph, None)

    def catch_up(self) -> None:
        """Bring the index in step with the catalogue, as after a crash or an upgrade."""
        if self.writer.is_behind():
            try:
                with self.writer.write():
                    pass
            except StoreBusyError:  # that writer is doing it
                if not self.version:
                    raise

    # Reading

    def query(self, text: str) -> "Result":
        """Answer SPARQL over the union of all graphs, within the limits."""
        return self.engine.query(text)

    @cached_property
    def engine(self) -> "Engine":
        from cascade_rdf.querying.engine import Engine

        return Engine(self.directory, self.limits, self.peers, base=self.base)

    @contextmanager
    def quads(self) -> Iterator[ox.Store]:
        """The index as it is now, read-only, in this process and under no limit."""
        with self.writer.checkpoints.open() as (_, quads):
            yield quads

    def clip_ids(self) -> list[str]:
        return self.catalogue.clip_ids()

    def find(self, prefix: str) -> str:
        """The id of the one clip whose id is, or starts with, `prefix`."""
        matches = self.catalogue.clip_ids(prefix)
        if prefix in matches or len(matches) == 1:
            return matches[0]
        if not matches:
            raise NotFoundError(f"no clip's id starts with {prefix!r}")
        some = ", ".join(matches[:5]) + (", ..." if matches[5:] else "")
        raise NotFoundError(f"the ids of {len(matches)} clips start with {prefix!r}: {some}")

    def document(self, clip_id: str) -> Document:
        """The document that a clip is served from, as it was given."""
        if document := self.catalogue.document(clip_id):
            return document
        raise NotFoundError(f"there is no clip {clip_id!r} in the store")

    def history(self, clip_id: str) -> list[Kept]:
        """Every document that the store has kept for a clip, oldest first."""
        return self.catalogue.history(clip_id)

    def clip(self, clip_id: str) -> Clip:
        return Clip.read(self.document(clip_id), self.base, self.limits.for_stored_clips())

    def annotation(self, clip_id: str) -> Annotation:
        return self.clip(clip_id).annotation

    def findings(self, clip_id: str) -> list["Finding"]:
        """What validation found in a served clip. An empty list means that it conforms."""
        self.document(clip_id)
        return self.catalogue.findings(clip_id)
