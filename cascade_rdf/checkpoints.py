"""Published, unchanging copies of the index: what readers open.

A reader holds a shared lock on its checkpoint, so the writer can tell when one may be deleted.
"""

import fcntl
import io
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyoxigraph as ox

from cascade_rdf.errors import StorageError


class Checkpoints:
    """The checkpoints of the store in `directory`."""

    def __init__(self, directory: Path) -> None:
        self.folder = directory / "index"
        self._pointer = self.folder / "CURRENT"

    def current(self) -> str | None:
        """The newest checkpoint's name. It changes whenever the data does, and never returns."""
        try:  # unbuffered, as every query starts with this
            with io.FileIO(self._pointer) as pointer:
                return pointer.readall().decode()
        except FileNotFoundError:
            return None

    @contextmanager
    def hold(self) -> Iterator[Path]:
        """The newest checkpoint's folder, kept from deletion for the length of the block."""
        tried = None
        while (name := self.current()) not in (None, tried):
            folder, tried = self.folder / str(name), name
            try:
                descriptor = os.open(folder, os.O_RDONLY)
            except FileNotFoundError:
                continue  # superseded and swept since the pointer was read
            try:
                fcntl.flock(descriptor, fcntl.LOCK_SH)
                if folder.exists():
                    yield folder
                    return
            finally:
                os.close(descriptor)
        raise StorageError(f"{self.folder.parent} has no index; open it with write access once")

    @contextmanager
    def open(self) -> Iterator[tuple[str, ox.Store]]:
        """The newest checkpoint's name and its quads, read-only."""
        with self.hold() as folder:
            yield folder.name, ox.Store.read_only(str(folder))

    def publish(self, index: ox.Store, name: str, commit: Callable[[], None] | None = None) -> None:
        """Make a checkpoint of `index` the newest, in one step.

        `commit` is called once the checkpoint is safely on disk, and before anyone sees it.
        """
        index.backup(self.folder / name)
        draft = self._pointer.with_suffix(".new")
        with draft.open("w") as file:
            file.write(name)
            file.flush()
            os.fsync(file.fileno())
        if commit:  # last of all that a full disk can refuse
            commit()
        draft.replace(self._pointer)

    def sweep(self) -> None:
        """Delete every folder but the newest that nobody holds. Only the writer calls this."""
        newest = self.current()
        for folder in self.folder.iterdir():
            if folder.is_dir() and folder.name != newest:
                with suppress(BlockingIOError, FileNotFoundError):
                    descriptor = os.open(folder, os.O_RDONLY)
                    try:
                        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        shutil.rmtree(folder)
                    finally:
                        os.close(descriptor)
