import os
import pty
import select
import subprocess
import termios

import pytest

import cascade_rdf
from cascade_rdf.synthesis import write_corpus
from tests.support import COMMAND, REPOSITORY, run

HEAVY = {"fastapi", "jinja2", "loky", "numpy", "owlready2", "pandas", "pyshacl", "rdflib", "scipy"}


def imported(*arguments):
    done = run(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    lines = (line for line in done.stderr.splitlines() if line.startswith("import time:"))
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


def test_help_and_a_small_query_import_only_what_they_need(example_store):
    assert not imported("--help") & (HEAVY | {"pyoxigraph"})
    for_a_query = imported("query", "ASK {}", "--store", example_store.directory)
    assert "pyoxigraph" in for_a_query and not for_a_query & HEAVY


@pytest.mark.parametrize("name", cascade_rdf.__all__)
def test_each_public_name_is_there_and_documented(name):
    assert getattr(cascade_rdf, name).__doc__
    assert f"`{name}" in (REPOSITORY / "docs" / "python.md").read_text()


def test_a_terminal_gets_a_progress_bar_and_a_summary(tmp_path):
    write_corpus(tmp_path / "in", 200)
    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(its_end, (24, 100))
    load = [*COMMAND, "load", tmp_path / "in", "--store", tmp_path / "s", "--jobs", "1"]
    with subprocess.Popen(load, stderr=its_end):
        shown = ""
        while "Took" not in shown:
            assert select.select([terminal], [], [], 120)[0], shown
            shown += os.read(terminal, 4096).decode(errors="replace")
    os.close(terminal)
    os.close(its_end)
    assert "/200 " in shown and "200 added" in shown
