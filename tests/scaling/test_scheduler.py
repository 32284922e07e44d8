import shutil
import signal
import socket
import sys

import pytest
from click.testing import CliRunner

from cascade_rdf import Store, generate, resources, shards, validate
from cascade_rdf.cli import main
from cascade_rdf.cluster import Cluster
from cascade_rdf.errors import WorkerError
from cascade_rdf.shards import map_shards
from cascade_rdf.synthesis import write_corpus
from tests.scaling.dask_cluster import DaskCluster
from tests.support import EXAMPLE_CLIPS, run

CLIPS = 48
PREFIXES = """
@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix c: <https://w3id.org/cascade-rdf/ontology#> .
"""
#: The compiler has no SPARQL targets, so this runs on pySHACL and rdflib's parser.
SHAPES = f"""{PREFIXES}
<urn:lab:named> a sh:NodeShape ; sh:property [ sh:path <urn:lab:name> ; sh:minCount 1 ] ;
  sh:target [ a sh:SPARQLTarget ;
    sh:select "SELECT ?this {{ ?this a <https://w3id.org/cascade-rdf/ontology#Ego> }}" ] .
"""
RULES = f"""{PREFIXES}
<urn:lab:stops> a sh:NodeShape ; sh:targetClass c:Stop ;
  sh:rule [ a sh:SPARQLRule ; sh:construct "CONSTRUCT {{ $this a <urn:lab:Halt> }} WHERE {{}}" ] .
"""


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "SHARD_CLIPS", 2)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_corpus(folder, CLIPS, seed=3)
    (folder / "broken.json").write_text("{")
    return folder


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """One worker, with three threads."""
    with DaskCluster(tmp_path_factory.mktemp("dask")) as dask:
        dask.add_worker(threads=3)
        yield dask


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def content(directory):
    with Store(directory) as store, store.quads() as quads:
        of_clips = {str(quad) for quad in quads if quad.graph_name.value.startswith(store.base)}
        kept = {one: (store.findings(one), len(store.history(one))) for one in store.clip_ids()}
        return of_clips, kept


def test_commands_print_what_they_print_locally(dask, corpus):
    for arguments in (
        ("validate", corpus, "--profile", "full", "--format", "json"),
        ("convert", corpus, "--to", "nquads"),
        ("score", "--truth", corpus, "--prediction", corpus, "--format", "json"),
    ):
        local = invoke(*arguments, "--jobs", 1)
        remote = invoke(*arguments, "--scheduler", dask.address)
        assert len(local.stdout) > 1000
        assert (remote.exit_code, remote.output) == (local.exit_code, local.output)


def test_own_shapes_and_rules_reach_threaded_workers(dask, tmp_path):
    (tmp_path / "shapes.ttl").write_text(SHAPES)
    (tmp_path / "rules.ttl").write_text(RULES)
    own = EXAMPLE_CLIPS, "--shapes", tmp_path / "shapes.ttl", "--rules", tmp_path / "rules.ttl"
    invoke("load", *own, "--store", tmp_path / "local", "--jobs", 1)
    invoke("load", *own, "--store", tmp_path / "remote", "--scheduler", dask.address)
    quads, kept = content(tmp_path / "remote")
    assert (quads, kept) == content(tmp_path / "local")
    assert any("urn:lab:Halt" in quad for quad in quads)
    assert all(findings for findings, _ in kept.values())


def test_shards_in_flight_follow_the_size_of_the_cluster(dask):
    numbers = iter(range(100))
    with Cluster(dask.address) as cluster:
        assert next(map_shards(str, numbers, jobs=1, executor=cluster)) == "0"
    assert next(numbers) == 4 * 3


def test_losing_a_worker_loses_no_clip_and_losing_the_rest_is_an_error(corpus, tmp_path):
    def killing(process):
        done = []

        def progress(clips):
            done.append(clips)
            if len(done) == 3:
                process.kill()

        return progress

    with DaskCluster(tmp_path) as dask, Store(tmp_path / "remote", create=True) as store:
        first, second = dask.add_worker(), dask.add_worker()
        with Cluster(dask.address) as cluster:
            report = store.load(corpus, executor=cluster, progress=killing(first))
        assert first.wait(10) == -signal.SIGKILL
        assert (report.added, report.replaced, len(report.problems)) == (CLIPS, 0, 1)

        more = list(generate(CLIPS, seed=4))
        with Cluster(dask.address, 2) as cluster, pytest.raises(WorkerError, match="no workers"):
            store.load(*more, executor=cluster, progress=killing(second))
        done = run(
            "validate", corpus, "--scheduler", dask.address, "--scheduler-timeout", 2, status=2
        )
        assert "no workers" in done.stderr

        dask.add_worker()
        with Cluster(dask.address, 5) as cluster, pytest.raises(WorkerError, match="lost"):
            store.load(*more, executor=cluster, progress=killing(dask.scheduler))
    invoke("load", corpus, "--store", tmp_path / "local", "--jobs", 1)
    assert content(tmp_path / "remote") == content(tmp_path / "local")


def copy_of_the_package(other):
    """Laid out as a wheel installs it."""
    shutil.copytree(sys.modules["cascade_rdf"].__path__[0], other / "cascade_rdf")
    for folder in (resources.ONTOLOGY, resources.SHAPES):
        shutil.copytree(folder, other / "cascade_rdf" / folder.name, dirs_exist_ok=True)
    shutil.copytree(resources.ROOT / "service", other / "cascade_rdf/service", dirs_exist_ok=True)
    return other


def test_a_wheel_matches_a_checkout_until_its_conversion_is_edited(tmp_path):
    other = copy_of_the_package(tmp_path / "other")
    with DaskCluster(tmp_path) as dask:
        dask.add_worker(PYTHONPATH=str(other))
        Cluster(dask.address).shutdown()
        with (other / "cascade_rdf/conversion/clips.py").open("a") as file:
            file.write("_render = lambda clip, to: ''\n")
        dask.add_worker(PYTHONPATH=str(other))
        done = invoke("convert", EXAMPLE_CLIPS, "--to", "nquads", "--scheduler", dask.address)
    assert (done.exit_code, done.stdout) == (2, "")
    assert "other code" in done.stderr


def test_a_worker_with_other_shapes_is_refused_whenever_it_joins(tmp_path):
    other = copy_of_the_package(tmp_path / "other")
    (other / "cascade_rdf" / "shapes" / "more.ttl").write_text(SHAPES)
    with DaskCluster(tmp_path) as dask:
        same = dask.add_worker()
        with Cluster(dask.address) as cluster:
            same.kill()
            dask.add_worker(PYTHONPATH=str(other))
            with pytest.raises(WorkerError, match="other code"):
                validate(EXAMPLE_CLIPS, executor=cluster)
        with pytest.raises(WorkerError, match=r"worker at tcp://127\.0\.0\.1:\d+ has other code"):
            Cluster(dask.address)


@pytest.mark.parametrize("accepts", [False, True])
def test_an_unreachable_or_silent_scheduler_is_a_clear_error(tmp_path, accepts):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if accepts:
            held.listen()
        address = f"127.0.0.1:{held.getsockname()[1]}"
        options = "--scheduler", address, "--scheduler-timeout", 0.5
        done = run("load", EXAMPLE_CLIPS, "--store", tmp_path / "store", *options, status=2)
    assert done.stderr.startswith(f"error: cannot reach a Dask scheduler at {address}")
    assert len(done.stderr.splitlines()) == 1
    assert not (tmp_path / "store").exists()


def test_a_wrong_address_gives_one_line(dask):
    host, _, port = dask.address.rpartition(":")
    for address in (dask.address.replace("tcp", "tls"), f"{host}:{int(port) + 2**16}"):
        options = "--scheduler", address, "--scheduler-timeout", 2
        [line] = run("validate", EXAMPLE_CLIPS, *options, status=2).stderr.splitlines()
        assert address in line


def test_patience_can_be_endless(dask):
    options = "--scheduler", dask.address, "--scheduler-timeout", "inf"
    assert invoke("validate", EXAMPLE_CLIPS, *options).exit_code == 0


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = invoke("validate", EXAMPLE_CLIPS, "--scheduler", "unused")
    assert done.exit_code == 2
    assert "cascade-rdf[dask]" in done.stderr


def test_a_killed_local_worker_is_a_clear_error_and_the_next_run_works():
    with pytest.raises(WorkerError, match="--jobs"):
        list(map_shards(signal.raise_signal, [signal.SIGKILL] * 8, jobs=2))
    assert list(map_shards(abs, range(-8, 0), jobs=2)) == list(range(8, 0, -1))
