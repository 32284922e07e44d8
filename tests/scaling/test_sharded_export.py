import gzip

import pyoxigraph as ox
import pytest

from cascade_rdf import Store, UsageError, export
from cascade_rdf.names import DEFAULT_BASE
from tests.support import run


def quads_by_file(folder):
    return {
        path.name: list(ox.parse(gzip.decompress(path.read_bytes()), ox.RdfFormat.N_QUADS))
        for path in sorted(folder.iterdir())
    }


def test_the_files_hold_the_index_with_each_clip_whole(example_store, tmp_path):
    arguments = "--to", "nquads", "--derived", "--clips-per-file", 5, "-o", tmp_path
    run("export", "--store", example_store.directory, *arguments)
    files = quads_by_file(tmp_path)
    with example_store.quads() as index:
        assert sorted(str(q) for quads in files.values() for q in quads) == sorted(map(str, index))
    del files["shared.nq.gz"]
    clips = [
        sorted({quad.graph_name.value.removeprefix(DEFAULT_BASE).split("/")[0] for quad in quads})
        for quads in files.values()
    ]
    ids = example_store.clip_ids()
    assert clips == [ids[start : start + 5] for start in range(0, len(ids), 5)]


def test_an_export_replaces_the_one_before_and_loads_again(example_store, tmp_path):
    folder, some = tmp_path / "out", example_store.clip_ids()[:3]
    export(example_store, "nquads", folder, derived=True, clips_per_file=1)
    assert export(example_store, "nquads", folder, clips=some, clips_per_file=2).clips == 3
    assert list(quads_by_file(folder)) == ["clips-00000.nq.gz", "clips-00001.nq.gz"]
    with Store(tmp_path / "again", create=True) as again:
        assert not again.load(folder).problems
        assert again.clip_ids() == some


def test_an_interrupted_export_leaves_the_one_before(example_store, tmp_path):
    export(example_store, "nquads", tmp_path, clips_per_file=10)
    before = quads_by_file(tmp_path)
    with pytest.raises(ZeroDivisionError):
        export(example_store, "nquads", tmp_path, clips_per_file=1, progress=lambda _: 1 / 0)
    assert quads_by_file(tmp_path) == before


def test_other_files_and_wrong_calls_are_refused(example_store, tmp_path):
    mine = tmp_path / "mine.nq.gz"
    mine.write_text("mine")
    for to, output in (("nquads", tmp_path), ("nquads", mine), ("nquads", None), ("trig", mine)):
        with pytest.raises(UsageError):
            export(example_store, to, output, clips_per_file=5)
    assert list(tmp_path.iterdir()) == [mine]
    assert mine.read_text() == "mine"
