import pytest

from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.shards import Recipe, Shard
from tests.support import EXAMPLE_CLIPS


@pytest.fixture(scope="session")
def examples():
    return Shard.read(read_documents([EXAMPLE_CLIPS]), Recipe()).clips
