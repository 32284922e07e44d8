"""What depends only on the data is worked out once for each version, however many ask."""

import asyncio
from types import SimpleNamespace

import httpx
import pytest

from cascade_rdf.errors import StorageError
from cascade_rdf.limits import Limits
from cascade_rdf.service.app import create_app
from cascade_rdf.service.context import Service
from cascade_rdf.service.explorer import summaries
from tests.explorer.counting import read


def test_the_first_page_says_that_it_waits_and_the_server_stays_up(example_store, monkeypatch):
    monkeypatch.setattr(summaries, "PATIENCE_S", 0)
    transport = httpx.ASGITransport(create_app(Service(example_store, example_store.engine)))

    async def ask():
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as http:
            answer = await http.get("/clips")
            assert (answer.status_code, answer.headers["refresh"]) == (202, "1")
            assert (await http.get("/health")).is_success
            assert (await http.get("/clip?id=two-head-light")).status_code == 200
            while (answer := await http.get("/clips")).status_code == 202:
                await asyncio.sleep(0.05)
            assert "two-head-light" in answer.text

    asyncio.run(asyncio.wait_for(ask(), 120))


@pytest.mark.parametrize(
    ("requests", "is_counted"),
    [((), True), (["/sparql?query=ASK{}"], False), (["/query", "/sparql?query=ASK{}"], True)],
    ids=["unasked", "for-a-program", "for-a-person"],
)
def test_counting_starts_with_the_server_and_gives_way_to_a_program(
    example_store, monkeypatch, requests, is_counted
):
    monkeypatch.setattr(summaries, "HEAD_START_AFTER_S", 0)
    app, runs = create_app(Service(example_store, example_store.engine)), []

    async def never_done(_):
        runs.append(asyncio.current_task())
        await asyncio.Event().wait()

    monkeypatch.setattr(summaries.Summary, "_work_out", never_done)

    async def serve():
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
        async with app.router.lifespan_context(app), client as http:
            while len(runs) < 2:
                await asyncio.sleep(0)
            for path in requests:
                assert (await http.get(path)).is_success
            assert [not run.cancelling() for run in runs] == [is_counted] * 2

    asyncio.run(asyncio.wait_for(serve(), 120))


def test_one_run_a_version_with_older_figures_meanwhile(tmp_path, monkeypatch):
    store = SimpleNamespace(directory=tmp_path)
    summary = summaries.Summary(SimpleNamespace(store=store, limits=Limits()), read)

    def change(version, patience_s):
        store.version = version
        (tmp_path / "version").write_text(version)
        monkeypatch.setattr(summaries, "PATIENCE_S", patience_s)

    async def ask():
        change("1", 0)
        with pytest.raises(summaries.NotReadyError):
            await summary.required()
        change("1", 120)
        answers = await asyncio.gather(*(summary.get() for _ in range(20)))
        assert set(answers) == {("summary 1", True)}
        (tmp_path / "hold").touch()
        change("2", 0.05)
        assert await summary.get() == ("summary 1", False)
        (tmp_path / "hold").unlink()
        change("2", 120)
        assert await summary.get() == await summary.get() == ("summary 2", True)
        change("!", 120)
        with pytest.raises(StorageError):
            await summary.get()
        change("3", 120)
        assert await summary.get() == ("summary 3", True)

    asyncio.run(ask())
    assert (tmp_path / "runs").read_text() == "12!3"
