"""A worker's view of a store: the newest checkpoint, kept open from one call to the next."""

import threading
import time
import weakref
from contextlib import ExitStack
from pathlib import Path

from cascade_rdf.checkpoints import Checkpoints
from cascade_rdf.querying.diagnosis import Terms
from cascade_rdf.querying.worker import uncounted

#: How often an idle worker looks whether its checkpoint has been superseded.
_LOOK_EVERY_S = 1.0


class Index:
    """One checkpoint, held while this object lives: its `version`, `quads` and `terms`."""

    def __init__(self, directory: str) -> None:
        self.checkpoints = Checkpoints(Path(directory))
        hold = ExitStack()
        self.version, self.quads = hold.enter_context(self.checkpoints.open())
        self.terms = Terms(self.quads)
        weakref.finalize(self, hold.close)

    @property
    def is_newest(self) -> bool:
        return self.version == self.checkpoints.current()


_opened: dict[str, Index] = {}


def newest_index(directory: str) -> Index:
    """The store's index as last published. For functions that run in the pool."""
    index = _opened.get(directory)
    if index is None or not index.is_newest:
        with uncounted():
            index = _opened[directory] = Index(directory)
            if _releaser.ident is None:
                _releaser.start()
    return index


def _release_superseded() -> None:
    """Lets the writer delete them. A call that is still running keeps its own."""
    while True:
        time.sleep(_LOOK_EVERY_S)
        for directory in [name for name, index in _opened.copy().items() if not index.is_newest]:
            _opened.pop(directory, None)


_releaser = threading.Thread(target=_release_superseded, daemon=True)
