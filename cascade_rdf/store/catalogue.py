"""The SQLite catalogue: every document byte for byte, and all else that cannot be recomputed."""

import json
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cascade_rdf.annotation.documents import Document
from cascade_rdf.errors import StorageError, StoreBusyError, UsageError

if TYPE_CHECKING:
    from cascade_rdf.validation import Finding

FILE_NAME = "catalogue.sqlite"
FORMAT_VERSION = 1
_SCHEMA = Path(__file__).with_name("catalogue.sql")
_DOCUMENT = "documents.clip_id, name, syntax, content"
_SERVED = "clips JOIN documents ON documents.id = clips.document_id"


class Served(NamedTuple):
    """What decides whether the document that a clip is served from may be replaced."""

    digest: str
    generated_by: str
    reviewed: bool


class Kept(NamedTuple):
    """One of the documents that the store has been given for a clip."""

    document: Document
    added_at: str
    served: bool


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def busy(directory: Path) -> StoreBusyError:
    return StoreBusyError(
        f"another process is writing to {directory}, and a store has one writer at a time; "
        "try again when it has finished"
    )


class Catalogue:
    """Each thread has a connection of its own, and sees only what is committed or its own."""

    def __init__(self, directory: Path, create: bool) -> None:
        self.path = directory / FILE_NAME
        self._local = threading.local()
        if not self.path.exists():
            if not create:
                raise UsageError(f"there is no store in {directory}; `load` makes one")
            directory.mkdir(parents=True, exist_ok=True)
            others = (entry.name for entry in directory.iterdir())
            if any(not name.startswith((".", FILE_NAME, "lost+found")) for name in others):
                raise UsageError(f"{directory} is not a store and not empty; choose a new folder")
        with self.guarded():
            version = self.value("PRAGMA user_version")
            if version == 0:
                self.db.execute("PRAGMA journal_mode = WAL")
                self.db.executescript(
                    f"BEGIN IMMEDIATE; {_SCHEMA.read_text()}"
                    f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
                )
            elif version != FORMAT_VERSION:
                raise UsageError(
                    f"{directory} has store format {version}, and this release reads "
                    f"{FORMAT_VERSION}; upgrade cascade-rdf"
                )

    @property
    def db(self) -> sqlite3.Connection:
        if not hasattr(self._local, "db"):
            self._local.db = sqlite3.connect(self.path, isolation_level=None, timeout=10)
            self._local.db.execute("PRAGMA synchronous = FULL")
        connection: sqlite3.Connection = self._local.db
        return connection

    def close(self) -> None:
        if hasattr(self._local, "db"):
            self._local.db.close()
        self._local = threading.local()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Report SQLite's failures, such as a full disk or a damaged file, as the store's."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise busy(self.path.parent) from None
            raise StorageError(f"{self.path}: {error}") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes, or none."""
        with self.guarded():
            self.db.execute("BEGIN IMMEDIATE")
            try:
                yield self.db
                self.db.commit()
            finally:
                self.db.rollback()

    def back_up(self, directory: Path) -> None:
        """Make a new folder a store with all that is committed now. Writers need not stop."""
        if directory.exists() and any(directory.iterdir()):
            raise UsageError(f"{directory} is not empty; choose a new folder")
        directory.mkdir(parents=True, exist_ok=True)
        draft = directory / f"{FILE_NAME}.part"
        try:
            with closing(sqlite3.connect(draft)) as copy:
                self.db.backup(copy)
            draft.replace(directory / FILE_NAME)
        except sqlite3.DatabaseError as error:
            raise StorageError(f"cannot back up to {directory}: {error}") from error
        finally:
            draft.unlink(missing_ok=True)

    def value(self, query: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        row = self.db.execute(query, parameters).fetchone()
        return row[0] if row else None

    def setting(self, name: str, default: Any = None) -> Any:
        text = self.value("SELECT value FROM settings WHERE name = ?", name)
        return default if text is None else json.loads(text)

    def set(self, name: str, value: Any) -> None:
        self.db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    # Revisions

    def revision(self) -> int:
        return int(self.value("SELECT coalesce(max(number), 0) FROM revisions"))

    def token(self, revision: int) -> str | None:
        """Tells this revision from one of the same number in a restored or copied store."""
        token: str | None = self.value("SELECT token FROM revisions WHERE number = ?", revision)
        return token

    def new_revision(self) -> int:
        self.db.execute("INSERT INTO revisions VALUES (NULL, ?, ?)", (secrets.token_hex(6), now()))
        return self.revision()

    def uncompacted(self) -> int:
        """How many writes the index has taken since it was last compacted."""
        return self.revision() - int(self.setting("compacted", 0))

    def changed(self, after: int, before: int) -> list[str]:
        """The clips last changed or removed between two revisions."""
        query = "SELECT clip_id FROM clips WHERE revision > ? AND revision < ? ORDER BY clip_id"
        return [clip_id for (clip_id,) in self.db.execute(query, (after, before))]

    # Clips and their documents

    def clip_ids(self, prefix: str = "") -> list[str]:
        rows = self.db.execute(
            "SELECT clip_id FROM clips WHERE document_id NOTNULL AND clip_id BETWEEN ? AND ? "
            "ORDER BY clip_id",
            (prefix, prefix + "\U0010ffff"),
        )
        return [clip_id for (clip_id,) in rows]

    def served(self, clip_id: str) -> Served | None:
        query = f"SELECT digest, generated_by, reviewed FROM {_SERVED} WHERE clips.clip_id = ?"
        row = self.db.execute(query, (clip_id,)).fetchone()
        return Served(*row) if row else None

    def document(self, clip_id: str) -> Document | None:
        query = f"SELECT {_DOCUMENT} FROM {_SERVED} WHERE clips.clip_id = ?"
        row = self.db.execute(query, (clip_id,)).fetchone()
        return Document(*row) if row else None

    def history(self, clip_id: str) -> list[Kept]:
        """Oldest first; replaced and removed ones too."""
        rows = self.db.execute(
            f"SELECT {_DOCUMENT}, added_at, id IS document_id FROM documents "
            "LEFT JOIN clips USING (clip_id) WHERE documents.clip_id = ? ORDER BY id",
            (clip_id,),
        )
        return [Kept(Document(*row), added_at, bool(served)) for *row, added_at, served in rows]

    def has(self, document: Document) -> bool:
        query = "SELECT 1 FROM documents WHERE clip_id = ? AND digest = ?"
        return bool(self.value(query, document.clip_id, document.digest))

    def keep(self, document: Document, generated_by: str) -> int:
        """Store a document, once, without serving it. Gives its row id."""
        key = document.clip_id, document.digest
        self.db.execute(
            "INSERT OR IGNORE INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (*key, document.name, document.syntax, generated_by, now(), document.content),
        )
        return int(self.value("SELECT id FROM documents WHERE clip_id = ? AND digest = ?", *key))

    def serve(self, clip_id: str, document_id: int | None, revision: int, reviewed: bool) -> None:
        """Serve a clip from a kept document or, with None, no longer."""
        row = clip_id, document_id, revision, reviewed
        self.db.execute("REPLACE INTO clips VALUES (?, ?, ?, ?)", row)
        if document_id is not None:
            self.db.execute(
                "INSERT INTO publications SELECT ?1, coalesce(max(version), 0) + 1, ?2, ?3 "
                "FROM publications WHERE clip_id = ?1",
                row[:3],
            )

    # Findings

    def set_findings(self, clip_id: str, findings: Iterable["Finding"]) -> None:
        self.db.execute("DELETE FROM findings WHERE clip_id = ?", (clip_id,))
        self.db.executemany(
            "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?)",
            ((clip_id, f.rule, f.severity, f.pointer, f.focus, f.message) for f in findings),
        )

    def findings(self, clip_id: str) -> list["Finding"]:
        from cascade_rdf.validation import Finding

        query = (
            "SELECT rule, severity, pointer, focus, message FROM findings WHERE clip_id = ? "
            "ORDER BY rowid"
        )
        return [Finding(*row) for row in self.db.execute(query, (clip_id,))]

    def clips_with(self, severity: str) -> int:
        query = "SELECT count(DISTINCT clip_id) FROM findings WHERE severity = ?"
        return int(self.value(query, severity))

    # Attached graphs

    def attach(self, iri: str, triples: str | None, revision: int) -> None:
        """Set a graph's N-Triples or, with None, take it out."""
        self.db.execute("REPLACE INTO graphs VALUES (?, ?, ?)", (iri, revision, triples))

    def attached(self) -> list[str]:
        query = "SELECT iri FROM graphs WHERE triples NOTNULL ORDER BY iri"
        return [iri for (iri,) in self.db.execute(query)]

    def graphs_changed(self, after: int) -> Iterator[tuple[str, str | None]]:
        return self.db.execute("SELECT iri, triples FROM graphs WHERE revision > ?", (after,))
