"""What depends only on the data, worked out once for each version of it, in another process."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Annotated, Generic, NamedTuple, TypeVar

from fastapi import Depends, FastAPI, Request

from cascade_rdf.analysis.browsing.directory import read_directory, read_statistics
from cascade_rdf.querying.pool import Pool

from ..context import Service

#: How long a page waits for the newest version, before it makes do with an older one or none.
PATIENCE_S = 3.0
#: A program that starts a server queries it at once. A person takes longer to open a browser.
HEAD_START_AFTER_S = 1.0
_NO_LIMIT = 10**8  # seconds and MB: this work is the project's own, and grows with the store

T = TypeVar("T")


class NotReadyError(Exception):
    """Nothing has been worked out yet. It is under way."""


class Known(NamedTuple, Generic[T]):
    value: T
    is_current: bool


class Summary(Generic[T]):
    """One run at a time serves all requests, and goes on when they leave. Use it on the loop."""

    def __init__(self, service: Service, read: Callable[[Path], tuple[str, T]]) -> None:
        self._service, self._read = service, read
        self._newest: tuple[str, T] | None = None
        self._run: asyncio.Task[None] | None = None
        self._started_at = 0.0

    def refresh(self) -> asyncio.Task[None] | None:
        """The run that is under way, started now if need be; None if nothing is to be done."""
        if self._newest and self._newest[0] == self._service.store.version:
            return None
        if self._run and self._run.done():
            ended, self._run = self._run, None
            ended.result()  # a failure reaches one request, and the next tries again
        if self._run is None:
            self._run, self._started_at = asyncio.create_task(self._work_out()), monotonic()
        return self._run

    async def get(self) -> Known[T] | None:
        """Patience counts from the start of a run, so that a long one slows only the first page."""
        asked_at = monotonic()
        while run := self.refresh():
            if (left_s := min(asked_at, self._started_at) + PATIENCE_S - monotonic()) <= 0:
                break
            await asyncio.wait([run], timeout=left_s)
        return self._newest and Known(self._newest[1], is_current=run is None)

    async def required(self) -> Known[T]:
        if known := await self.get():
            return known
        raise NotReadyError

    def abandon(self) -> None:
        if self._run:
            self._run.cancel()
            self._run = None

    async def _work_out(self) -> None:
        """A worker of its own takes no turn from queries, and gives its memory back."""
        limits = replace(self._service.limits, query_timeout_s=_NO_LIMIT, query_memory_mb=_NO_LIMIT)
        with closing(Pool(limits, workers=1)) as pool:
            self._newest = await pool.run_async(self._read, self._service.store.directory)


class Summaries:
    """They get a head start on the first visitor, unless the server proves to be for SPARQL."""

    def __init__(self, service: Service) -> None:
        self.directory = Summary(service, read_directory)
        self.statistics = Summary(service, read_statistics)
        #: By term: the version of the data, and how often the term is used in it.
        self.uses: dict[str, tuple[str, int]] = {}
        #: Set until the first page or query.
        self.head_start: asyncio.TimerHandle | None = None

    def refresh(self) -> None:
        """Start on both, side by side."""
        self.directory.refresh()
        self.statistics.refresh()

    def give_way(self) -> None:
        """To a query: work that no page has asked for stops, or never starts."""
        if self.head_start:
            self.head_start.cancel()
            self.head_start = None
            self.directory.abandon()
            self.statistics.abandon()


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    summaries: Summaries = app.state.summaries
    summaries.head_start = asyncio.get_running_loop().call_later(
        HEAD_START_AFTER_S, summaries.refresh
    )
    yield
    summaries.give_way()


async def _summaries(request: Request) -> Summaries:
    summaries: Summaries = request.app.state.summaries
    summaries.head_start = None  # a person is here, so it goes on whatever is queried
    return summaries


#: The type of a route's parameter that receives them.
Summarised = Annotated[Summaries, Depends(_summaries)]
