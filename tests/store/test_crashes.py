"""Real kills, and writers that meet."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import defaultdict

import psutil
import pyoxigraph as ox
import pytest

from cascade_rdf import Store, generate
from cascade_rdf.synthesis import write_corpus
from tests.annotation.documents import document
from tests.service.server import eventually
from tests.store.test_load import actions, save
from tests.support import COMMAND, run

#: Ends the process as `kill -9` does, at the call of the function named by the first argument.
KILLED_AT = """
import os, pathlib, signal, sys
from cascade_rdf import Store
from cascade_rdf import checkpoints
from cascade_rdf.store import index
owner, name = sys.argv[1].split(".")
owners = {"Path": pathlib.Path, "Index": index.WorkingIndex}
owner = owners.get(owner, checkpoints.Checkpoints)
store = Store(sys.argv[2])
setattr(owner, name, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
store.load(sys.argv[3])
"""


def clips_in(directory):
    """Each clip's quads, by clip id."""
    clips = defaultdict(set)
    with Store(directory) as store, store.quads() as quads:
        base = store.base
        for line in quads.dump(format=ox.RdfFormat.N_QUADS).decode().split("\n"):
            if line.startswith(f"<{base}"):
                clips[line[len(base) + 1 :].partition(">")[0].partition("/")[0]].add(line)
        assert sorted(clips) == store.clip_ids()
    return clips


def test_after_a_kill_at_any_moment_every_clip_is_whole_or_absent(tmp_path):
    write_corpus(tmp_path / "new", 220, seed=4)
    with Store(tmp_path / "before", create=True) as store:
        store.load(generate(20, seed=4, stage=2))
    load = [*COMMAND, "load", tmp_path / "new", "--jobs", "2", "--store"]
    shutil.copytree(tmp_path / "before", tmp_path / "after")
    started = time.monotonic()
    subprocess.run([*load, tmp_path / "after"], check=True, capture_output=True)
    whole_s = time.monotonic() - started
    before, after = clips_in(tmp_path / "before"), clips_in(tmp_path / "after")
    killed, moments = tmp_path / "killed", random.Random(0)
    shutil.copytree(tmp_path / "before", killed)
    for fifth in range(5):
        process = psutil.Popen([*load, killed], stderr=subprocess.DEVNULL)
        time.sleep(whole_s * (fifth + moments.random()) / 5)
        workers = process.children(recursive=True)
        os.kill(process.pid, signal.SIGKILL)
        process.wait()
        assert clips_in(killed) in (before, after)
        assert eventually(lambda workers=workers: not any(map(is_running, workers)))
    run(*load[len(COMMAND) :], killed)
    assert clips_in(killed) == after
    assert len([entry for entry in (killed / "index").iterdir() if entry.is_dir()]) == 1


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("moment", "served"),
    [("Index.add", "DrivingInLane"), ("Path.replace", "Creep"), ("Checkpoints.sweep", "Creep")],
)
def test_a_kill_on_either_side_of_the_commit(tmp_path, moment, served):
    with Store(tmp_path / "s", create=True) as store:
        store.load(document())
    changed = save(tmp_path, "c1.json", document(action="fst:Creep"))
    done = subprocess.run([sys.executable, "-c", KILLED_AT, moment, tmp_path / "s", changed])
    assert done.returncode == -signal.SIGKILL
    with Store(tmp_path / "s") as store:
        assert actions(store) == [("c1", served)]
        assert store.annotation("c1").all("Action")[0].type == served


def test_a_second_writer_is_told_and_a_reader_sees_the_last_whole_state(tmp_path):
    late = save(tmp_path, "late.json", document("late"))
    with Store(tmp_path / "s", create=True) as store:
        store.load(document("a"))
        with store.writer.write() as write:
            write.remove("a")
            refused = run("load", late, "--store", store.directory, status=2)
            query = "SELECT ?id { ?c cascade:clipId ?id }"
            seen = run("query", query, "--store", store.directory, "--format", "csv")
        assert "another process is writing" in refused.stderr
        assert seen.stdout.split() == ["id", "a"]
        run("load", late, "--store", store.directory)
        store.load(document("b"))
        assert [clip for clip, _ in actions(store)] == ["b", "late"]
