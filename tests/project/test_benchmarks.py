"""The benchmarks run, and leave out nothing that users call."""

import inspect
import re
import shutil
import subprocess
import sys

import cascade_rdf
from cascade_rdf.cli import COMMANDS
from cascade_rdf.service.app import ROUTERS
from tests.support import REPOSITORY, need

#: `compare` is timed within `score`, and `questions` only lists files.
NOT_TIMED_ALONE = {"compare", "questions"}


def test_every_command_function_and_route_is_timed():
    need(shutil.which("java"), "Java")
    arguments = "commands library routes --clips 1 --no-tenfold --stage 1"
    command = [sys.executable, "-m", "benchmarks", *arguments.split()]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    timed = re.findall(r"(?m)^\| `([^`]+)`.*\| [\d.]+ m?s", done.stdout)

    assert set(COMMANDS) <= {work.split()[0] for work in timed}
    functions = {n for n in cascade_rdf.__all__ if inspect.isroutine(getattr(cascade_rdf, n))}
    assert functions - {work.partition("(")[0] for work in timed} == NOT_TIMED_ALONE
    for method, path in routes(ROUTERS):
        pattern = f"{method} {re.sub('{.*?}', '[^/]+', path)}"
        assert any(re.fullmatch(pattern, work) for work in timed), pattern


def routes(routers):
    for router in routers:
        for route in router.routes:
            if hasattr(route, "methods"):
                yield from ((method, route.path) for method in route.methods - {"HEAD"})
            else:
                yield from routes([route.original_router])
