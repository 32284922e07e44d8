import pytest

from cascade_rdf import Store
from tests.explorer.browser import chromium, watched
from tests.explorer.clips import all_documents
from tests.explorer.pages import settled
from tests.service.server import serving


@pytest.fixture(scope="session")
def videos(tmp_path_factory):
    return tmp_path_factory.mktemp("media") / "videos"


@pytest.fixture(scope="session")
def site(tmp_path_factory, videos):
    """A server on the examples and the awkward clips, with its summaries ready. Only read it."""
    videos.mkdir()
    with Store(tmp_path_factory.mktemp("explorer") / "store", create=True) as store:
        store.load(*all_documents().values())
    with serving("--store", store.directory, "--videos", videos) as server:
        settled(server)
        yield server


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright's event loop would be in the way of other tests."""
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser, site):
    with watched(browser, site.url, viewport={"width": 1360, "height": 900}) as opened:
        yield opened
