import pytest
from hypothesis import HealthCheck, settings

from tests.support import EXAMPLE_CLIPS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def example_store(tmp_path_factory):
    """A store of the example clips, shared by all tests: read it, never change it."""
    from cascade_rdf import Store

    with Store(tmp_path_factory.mktemp("examples") / "store", create=True) as store:
        store.load(EXAMPLE_CLIPS)
        yield store
