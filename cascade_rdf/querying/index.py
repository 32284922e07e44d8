"""A worker's view of a store: the newest checkpoint, kept open from one call to the next."""

from contextlib import ExitStack
from pathlib import Path

from cascade_rdf.querying.diagnosis import Terms
from cascade_rdf.querying.worker import uncounted
from cascade_rdf.store.checkpoints import Checkpoints


class Index:
    """One checkpoint: its `version`, its `quads` and its `terms`."""

    def __init__(self, directory: str) -> None:
        self.checkpoints = Checkpoints(Path(directory))
        self.hold = ExitStack()
        self.version, self.quads = self.hold.enter_context(self.checkpoints.open())
        self.terms = Terms(self.quads)


_opened: dict[str, Index] = {}


def newest_index(directory: str) -> Index:
    """The store's index as last published. For functions that run in the pool."""
    index = _opened.get(directory)
    if index is None or index.version != index.checkpoints.current():
        with uncounted():
            _opened[directory] = Index(directory)
        if index:
            index.hold.close()
    return _opened[directory]
