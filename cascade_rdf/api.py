"""Reading and converting annotations from Python, with no store."""

from collections.abc import Iterator
from concurrent.futures import Executor
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from cascade_rdf.annotation.documents import Problem
from cascade_rdf.annotation.model import Annotation
from cascade_rdf.annotation.sources import Source, read_documents
from cascade_rdf.conversion.clips import ConversionReport, write_clips
from cascade_rdf.conversion.outputs import Output
from cascade_rdf.errors import DataError
from cascade_rdf.limits import DEFAULT_LIMITS, Limits
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import PREFIXES, checked_base
from cascade_rdf.shards import Progress, Recipe, no_progress

if TYPE_CHECKING:
    import rdflib


def read(
    source: Source, *, clip_id: str | None = None, limits: Limits = DEFAULT_LIMITS
) -> Annotation:
    """The one annotation in a file, dict or rdflib graph. `clip_id` names an editor's export.

    >>> annotation = read({"ego_vehicle": {"actions": [{"type": "oxd:Stop"}]}}, clip_id="c1")
    >>> [action.type for action in annotation.all("Action")]
    ['Stop']
    """
    clips = list(_clips([source], None, limits, clip_id))
    if len(clips) != 1:
        raise DataError(f"the input holds {len(clips)} clips; `read_all` reads any number")
    return clips[0].annotation


def read_all(*sources: Source, limits: Limits = DEFAULT_LIMITS) -> Iterator[Annotation]:
    """Every annotation in files, folders, dicts and graphs. Raises DataError at a bad one."""
    return (clip.annotation for clip in _clips(sources, None, limits, None))


def to_graph(
    *sources: Source, base: str | None = None, limits: Limits = DEFAULT_LIMITS
) -> "rdflib.Graph":
    """The asserted triples of annotations, or of anything that `read_all` takes."""
    import rdflib

    graph = rdflib.Graph()
    for prefix in ("cascade", "time"):
        graph.bind(prefix, PREFIXES[prefix])
    first: dict[str, Clip] = {}
    for clip in _clips(sources, base, limits, None):
        if (other := first.setdefault(clip.iri, clip)) is not clip:
            raise DataError(f"{other.document.name} and {clip.document.name} are the same clip")
        graph.parse(data=clip.triples, format="nt")
    return graph


def convert(
    *sources: Source,
    to: str,
    output: Output = None,
    base: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> ConversionReport:
    """Write asserted content to a path or a binary stream; by default, to standard output.

    `to` is nquads, trig, turtle, ntriples, jsonld, json or openlabel. Bad input stops nothing.
    """
    recipe = Recipe(checked_base(base), limits=limits)
    target = Path(output).expanduser() if isinstance(output, str | PathLike) else None
    documents = read_documents(sources, limits, output=target)
    return write_clips(
        documents, to, output, recipe, jobs=jobs, executor=executor, progress=progress
    )


def _clips(
    sources: Source, base: str | None, limits: Limits, clip_id: str | None
) -> Iterator[Clip]:
    for item in read_documents([sources], limits, clip_id):
        if isinstance(item, Problem):
            raise DataError(str(item))
        try:
            yield Clip.read(item, checked_base(base), limits)
        except DataError as error:
            raise DataError(f"{item.name}: {error}") from None
