"""The versions in which a clip has been published, whether by `load` or by a review."""

from typing import NamedTuple

from cascade_rdf.annotation.documents import Document
from cascade_rdf.errors import NotFoundError
from cascade_rdf.store.catalogue import Catalogue


class Publication(NamedTuple):
    """One version. The fields about its submission are None for one that was loaded."""

    version: int
    published_at: str
    current: bool
    submission: int | None
    stage: int | None
    round: int | None
    annotator: str | None
    submitted_at: str | None
    reviewer: str | None
    corrected: bool


def versions(catalogue: Catalogue, clip_id: str) -> list[Publication]:
    """Oldest first. None is current if the clip has been removed."""
    rows = catalogue.db.execute(
        "SELECT version, made_at, p.revision = clips.revision AND clips.document_id NOTNULL, "
        "s.id, stage, round, annotator, submitted_at, reviewer, corrected "
        "FROM publications p JOIN revisions ON number = p.revision JOIN clips USING (clip_id) "
        "LEFT JOIN submissions s USING (clip_id, version) WHERE p.clip_id = ? ORDER BY version",
        (clip_id,),
    )
    return [
        one._replace(current=bool(one.current), corrected=bool(one.corrected))
        for one in map(Publication._make, rows)
    ]


def current_version(catalogue: Catalogue, clip_id: str) -> Publication | None:
    found = versions(catalogue, clip_id)
    return found[-1] if found and found[-1].current else None


def version_document(catalogue: Catalogue, clip_id: str, version: int) -> Document:
    row = catalogue.db.execute(
        "SELECT name, syntax, content FROM publications p JOIN documents ON id = document_id "
        "WHERE p.clip_id = ? AND version = ?",
        (clip_id, version),
    ).fetchone()
    if not row:
        raise NotFoundError(f"clip {clip_id!r} has no version {version}")
    return Document(clip_id, *row)
