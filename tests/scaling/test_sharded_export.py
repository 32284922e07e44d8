import gzip

import pyoxigraph as ox
import pytest

from cascade_rdf import Store, UsageError, export
from cascade_rdf.names import DEFAULT_BASE
from tests.support import example_documents, run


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


def test_a_second_export_to_the_folder_is_refused_and_harms_nothing(example_store, tmp_path):
    def second(clips):
        with pytest.raises(UsageError, match="another export"):
            export(example_store, "nquads", tmp_path, clips_per_file=100)

    some = example_store.clip_ids()[:3]
    export(example_store, "nquads", tmp_path, clips=some, clips_per_file=1, progress=second)
    assert len(quads_by_file(tmp_path)) == 3


@pytest.mark.parametrize("derived", [False, True])
def test_an_export_is_one_version_of_a_store_that_is_being_written(tmp_path, derived):
    with Store(tmp_path / "store", create=True) as store:
        store.load(*list(example_documents().values())[:3])

        def exported(name, **more):
            export(store, "nquads", tmp_path / name, derived=derived, clips_per_file=1, **more)
            return quads_by_file(tmp_path / name)

        before = exported("before")
        assert exported("during", progress=lambda _: store.remove(*store.clip_ids())) == before
        assert store.clip_ids() == []


def test_a_tilde_is_the_home_folder(example_store, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    export(example_store, "nquads", "~/bulk", clips_per_file=100)
    assert [path.name for path in tmp_path.rglob("*")] == ["bulk", "clips-00000.nq.gz"]


def test_a_listed_id_with_a_comma_is_not_taken_for_another(tmp_path):
    document = next(iter(example_documents().values()))
    with Store(tmp_path / "store", create=True) as store:
        store.load(*(document | {"video": {"clip_id": one}} for one in ("a", "a,b", "c")))
    (tmp_path / "ids").write_text("a,b\nc,one\u2028cell\n", encoding="utf-8")
    chosen = "--clips", tmp_path / "ids", "--clips-per-file", 5, "-o", tmp_path / "out"
    run("export", "--store", store.directory, "--to", "nquads", *chosen)
    [quads] = quads_by_file(tmp_path / "out").values()
    assert {quad.graph_name.value.removeprefix(DEFAULT_BASE) for quad in quads} == {"a%2Cb", "c"}


def test_other_files_and_wrong_calls_are_refused(example_store, tmp_path):
    mine = tmp_path / "mine.nq.gz"
    mine.write_text("mine")
    for to, output in (("nquads", tmp_path), ("nquads", mine), ("nquads", None), ("trig", mine)):
        with pytest.raises(UsageError):
            export(example_store, to, output, clips_per_file=5)
    assert list(tmp_path.iterdir()) == [mine]
    assert mine.read_text() == "mine"
