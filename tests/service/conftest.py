import pytest

from tests.service.server import serving


@pytest.fixture(scope="session")
def example_server(example_store):
    """A real server on the example clips, shared by all tests: read from it, never write."""
    with serving("--store", example_store.directory) as server:
        yield server
