"""The pool, and the limits on queries."""

import asyncio
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from cascade_rdf.limits import MB, Limits
from cascade_rdf.querying.engine import Engine
from cascade_rdf.querying.errors import BusyError, LimitError
from cascade_rdf.querying.pool import QUEUE_PER_WORKER, Pool
from tests.querying.support import DEEP, HUGE, HUNGRY, SLOW
from tests.service.server import eventually


@pytest.mark.parametrize(
    ("query", "limits", "message"),
    [
        (SLOW, Limits(query_timeout_s=1), r"1 s \(--query-timeout\)"),
        (HUNGRY, Limits(query_memory_mb=30), r"30 MB \(--query-memory-mb\)"),
        (HUGE, Limits(result_mb=0.1), r"0.1 MB \(--max-result-mb\)"),
        ("ASK {} #" + "é" * 500, Limits(query_kb=1), r"1 kB \(--max-query-kb\)"),
        (DEEP, Limits(), "nested too deeply"),
    ],
    ids=["slow", "hungry", "huge", "long", "deep"],
)
def test_a_limit_is_named_and_the_next_query_is_answered(small_store, query, limits, message):
    with closing(Engine(small_store, limits)) as engine:
        with pytest.raises(LimitError, match=message):
            engine.query(query)
        assert engine.query("ASK { ?s ?p ?o }")


def test_any_function_runs_and_its_errors_come_back(pool):
    assert pool.run(bytes, 3 * MB) == bytes(3 * MB)
    with pytest.raises(ZeroDivisionError):
        pool.run(divmod, 1, 0)
    with pytest.raises(LimitError, match="--query-memory-mb"):
        pool.run(bytearray, 3000 * MB)


def test_a_worker_that_died_while_idle_is_replaced(pool):
    worker = psutil.Process(pool.run(os.getpid))
    worker.send_signal(signal.SIGKILL)
    os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)
    assert pool.run(os.getpid) != worker.pid


def test_threads_and_coroutines_share_the_workers():
    async def from_both(pool, threads):
        loop = asyncio.get_running_loop()
        in_threads = [loop.run_in_executor(threads, pool.run, abs, -n) for n in range(100)]
        return await asyncio.gather(*in_threads, *(pool.run_async(abs, n) for n in range(100, 200)))

    with closing(Pool(workers=2)) as pool, ThreadPoolExecutor(8) as threads:
        assert asyncio.run(from_both(pool, threads)) == list(range(200))


def test_a_full_queue_refuses_and_cancelling_kills_the_work_and_frees_every_place():
    async def scenario(pool):
        worker = await pool.run_async(os.getpid)
        calls = [pool.run_async(time.sleep, 600) for _ in range(1 + QUEUE_PER_WORKER)]
        tasks = [asyncio.create_task(call) for call in calls]
        await asyncio.sleep(0)
        with pytest.raises(BusyError):
            await pool.run_async(abs, 1)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        eventually(lambda: not psutil.pid_exists(worker))
        return await pool.run_async(abs, -1)

    with closing(Pool(workers=1, queue_timeout_s=600)) as pool:
        assert asyncio.run(scenario(pool)) == 1


def test_closing_ends_the_workers():
    pool = Pool()
    worker = pool.run(os.getpid)
    pool.close()
    assert not psutil.pid_exists(worker)
    with pytest.raises(BusyError, match="shut down"):
        pool.run(os.getpid)
