"""What a store has put on one server. It lies in the store's folder, and holds no address."""

import hashlib
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from cascade_rdf.errors import StorageError, StoreBusyError

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS graphs (name TEXT PRIMARY KEY, digest TEXT, stamp TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT);
COMMIT;
"""


class Entry(NamedTuple):
    """A graph that is ours to replace or delete. With no digest, its content there is unknown."""

    digest: str | None = None
    #: While the store gives the graph the same stamp, it is unchanged and need not be read.
    stamp: str | None = None


class Ledger:
    """Each change is on disk when its method returns."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.executescript(_SCHEMA)
        if self.note("id") is None:
            self.set_note("id", secrets.token_hex(16))

    def entries(self) -> dict[str, Entry]:
        return {name: Entry(*rest) for name, *rest in self._db.execute("SELECT * FROM graphs")}

    def enter(self, entries: dict[str, Entry]) -> None:
        with self._db:
            rows = ((name, *entry) for name, entry in entries.items())
            self._db.executemany("REPLACE INTO graphs VALUES (?, ?, ?)", rows)

    def strike(self, names: Iterable[str]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM graphs WHERE name = ?", zip(names))

    def note(self, name: str) -> str | None:
        row = self._db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_note(self, name: str, value: str | None) -> None:
        with self._db:
            self._db.execute("REPLACE INTO notes VALUES (?, ?)", (name, value))


@contextmanager
def open_ledger(directory: Path, url: str) -> Iterator[Ledger]:
    """The ledger of the store in `directory` for a server, locked for the length of the block."""
    path = directory / "published" / f"{hashlib.sha256(url.encode()).hexdigest()[:16]}.sqlite"
    path.parent.mkdir(exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=1)) as db:
            yield Ledger(db)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise StoreBusyError(f"{directory} is being published there already") from None
        raise StorageError(f"{path}: {error}") from error
