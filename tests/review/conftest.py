import pytest

from cascade_rdf import Store
from tests.review.lab import add_tokens, open_lab


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """Shared by many tests, which each work on clips of their own."""
    directory = tmp_path_factory.mktemp("lab") / "store"
    with open_lab(directory, add_tokens(directory), "--max-clip-mb", 1) as lab:
        yield lab


@pytest.fixture(scope="session")
def store(lab):
    """The lab's store, opened beside its server as `load` opens it."""
    with Store(lab.directory) as store:
        yield store
