"""`validate`: any sources, a shard at a time, to one report."""

from collections.abc import Iterable
from concurrent.futures import Executor
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from pyoxigraph import Literal

from cascade_rdf.annotation.documents import Document, Problem
from cascade_rdf.annotation.rdf_files import read_rdf_file
from cascade_rdf.annotation.sources import Source, read_documents
from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.limits import DEFAULT_LIMITS, Limits
from cascade_rdf.names import PROFILES, checked_base
from cascade_rdf.shards import Progress, Recipe, Shard, batches, map_shards, no_progress
from cascade_rdf.validation.checks import check, check_recipe
from cascade_rdf.validation.lab import lab_shapes
from cascade_rdf.validation.report import Details, FileReport, Finding, Report, standalone_result
from cascade_rdf.validation.rulebook import rulebook
from cascade_rdf.validation.terms import UNREADABLE

if TYPE_CHECKING:
    import rdflib

Shapes: TypeAlias = "str | PathLike[str] | rdflib.Graph"


def validate(
    *sources: Source,
    profile: str = PROFILES[0],
    shapes: "Shapes | Iterable[Shapes]" = (),
    ignore: str | Iterable[str] = (),
    base: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> Report:
    """Check files, folders, parsed JSON, rdflib graphs or uploaded bytes against a profile.

    `shapes` adds your own, as files or graphs, and `ignore` waives rules by name. Input that
    cannot be read is a finding like any other; only a wrong call raises UsageError.

    >>> report = validate({"video": {"clip_id": "c1"}, "annotation": {"eventful": False}})
    >>> report.conforms, [finding.rule for finding in report.findings]
    (True, ['empty-nominal-clip'])
    """
    waived = tuple(dict.fromkeys([ignore] if isinstance(ignore, str) else ignore))
    recipe = Recipe(checked_base(base), profile, _turtle(shapes), waived, limits=limits)
    return validate_with(recipe, *sources, jobs=jobs, executor=executor, progress=progress)


def validate_with(
    recipe: Recipe,
    *sources: Source,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> Report:
    """As `validate`, under a recipe such as a store's."""
    check_recipe(recipe)
    files: list[FileReport] = []
    unknown_keys: set[str] = set()
    shards = batches(read_documents(sources, recipe.limits))
    for reports, keys in map_shards(partial(_report_on, recipe=recipe), shards, jobs, executor):
        files += reports
        unknown_keys |= keys
        progress(len(reports))
    files = files or [_unreadable(Problem("<input>", "holds no clip"))]
    return Report(tuple(files), recipe.profile, recipe.ignore, frozenset(unknown_keys))


def _report_on(
    batch: list[Document | Problem], recipe: Recipe
) -> tuple[list[FileReport], set[str]]:
    shard = Shard.read(batch, recipe)
    books = [rulebook(recipe.profile), *([lab_shapes(recipe.shapes).book] if recipe.shapes else [])]
    reports = [
        FileReport(
            clip.document.name,
            clip.document.clip_id,
            tuple(finding for finding, _ in found),
            tuple(Details.of(result, books) for _, result in found),
        )
        for clip, found in zip(shard.clips, check(shard, recipe), strict=True)
    ]
    reports += map(_unreadable, shard.problems)
    order = {item.name: position for position, item in enumerate(batch)}
    reports.sort(key=lambda report: order[report.path])
    from_json = (clip for clip in shard.clips if clip.document.syntax == "json")
    return reports, {key for clip in from_json for key in clip.annotation.unknown_keys}


def _unreadable(problem: Problem) -> FileReport:
    finding = Finding(UNREADABLE.name, UNREADABLE.severity, None, None, problem.cause)
    details = Details(standalone_result(UNREADABLE.name, Literal(problem.name)))
    return FileReport(problem.name, None, (finding,), (details,))


def _turtle(shapes: "Shapes | Iterable[Shapes]") -> tuple[str, ...]:
    if hasattr(shapes, "serialize"):
        return (shapes.serialize(format="longturtle"),)
    if not isinstance(shapes, str | PathLike):
        return tuple(text for one in shapes for text in _turtle(one))  # type: ignore[arg-type]
    try:
        return (read_rdf_file(Path(shapes)),)
    except (DataError, OSError) as error:
        raise UsageError(str(error)) from None
