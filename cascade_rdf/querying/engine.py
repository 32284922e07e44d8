"""The one way in for users' SPARQL, whether from Python, the command line or HTTP."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cascade_rdf.limits import DEFAULT_LIMITS, KB, Limits
from cascade_rdf.names import DEFAULT_BASE
from cascade_rdf.querying.diagnosis import either
from cascade_rdf.querying.errors import QueryError, TimeLimitError, TooLongError, limit_of
from cascade_rdf.querying.evaluation import Question, evaluate
from cascade_rdf.querying.formats import N_TRIPLES, TSV, Answer
from cascade_rdf.querying.guards import checked_peers
from cascade_rdf.querying.pool import Pool
from cascade_rdf.querying.results import Result


class Engine:
    """Answers queries on the newest version of the store in `directory`, within `limits`.

    `SERVICE` may call the `peers` and nobody else. Relative IRIs are resolved against `base`.
    Threads and coroutines can share an engine.
    """

    def __init__(
        self,
        directory: str | Path,
        limits: Limits = DEFAULT_LIMITS,
        peers: Iterable[str] = (),
        *,
        base: str = DEFAULT_BASE,
        pool: Pool | None = None,
    ) -> None:
        self.directory = str(Path(directory).absolute())
        self.limits = limits
        self.peers = checked_peers(peers)
        self.base = base
        self.pool = pool or Pool(limits)

    def query(self, text: str) -> Result:
        """The query's result, as Python values."""
        return Result(self.answer(Question(text, TSV, N_TRIPLES)))

    async def query_async(self, text: str) -> Result:
        return Result(await self.answer_async(Question(text, TSV, N_TRIPLES)))

    def answer(self, question: Question) -> Answer:
        """The query's result, written out."""
        with self._asking(question) as arguments:
            return self.pool.run(evaluate, *arguments)

    async def answer_async(self, question: Question) -> Answer:
        with self._asking(question) as arguments:
            return await self.pool.run_async(evaluate, *arguments)

    def close(self) -> None:
        self.pool.close()

    @contextmanager
    def _asking(self, question: Question) -> Iterator[tuple[object, ...]]:
        text = question.text
        try:
            size = len(text.encode())
        except UnicodeEncodeError:
            raise QueryError("the query is not valid Unicode") from None
        if size > self.limits.query_kb * KB:
            raise TooLongError(f"the query is longer than {limit_of(self.limits, 'query_kb')}")
        try:
            yield self.directory, question._replace(base=self.base), self.limits, self.peers
        except TimeLimitError as error:
            # The worker is gone, and with it the knowledge of what it was waiting for.
            if not (self.peers and "service" in text.lower()):
                raise
            called = [peer for peer in self.peers if f"<{peer}>" in text] or self.peers
            hint = f"it may have been waiting for the peer {either(called)}"
            raise TimeLimitError(f"{error}; {hint}") from None
