"""What was acknowledged is never lost, and readers never see half a clip."""

import resource
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pyoxigraph as ox
import pytest

from cascade_rdf import Store
from cascade_rdf.store.writer import COMPACT_AFTER_WRITES
from tests.review.lab import add_tokens, clip, described, expect, id_of, open_lab
from tests.service.server import eventually
from tests.support import run

#: For each clip, a part of its asserted graph, of its derived one and of its provenance.
PARTS = """SELECT ?id (COUNT(DISTINCT ?action) AS ?actions) (COUNT(DISTINCT ?cause) AS ?causes)
    (COUNT(DISTINCT ?text) AS ?texts) (COUNT(DISTINCT ?who) AS ?people) {
  ?clip cascade:clipId ?id
  OPTIONAL { ?clip cascade:briefDescription ?text }
  OPTIONAL { ?clip prov:wasAttributedTo/rdfs:label ?who }
  OPTIONAL { ?action cascade:inClip ?clip ; a cascade:EgoAction
             OPTIONAL { ?action cascade:causedBy ?cause } }
} GROUP BY ?id"""
#: Those of van-at-stop-sign, whose ego stops for two actions of the van and for the sign.
WHOLE = {"actions": "6", "causes": "3", "texts": "1", "people": "1"}


def whole_clips(lab):
    found = {row.pop("id"): row for row in lab.server.select(PARTS)}
    assert all(parts == WHOLE for parts in found.values()), found
    return set(found)


def content(store):
    with store.quads() as quads:
        return {str(quad) for quad in quads if "/data/" in quad.graph_name.value}


class Crowd:
    """People who submit, review and query until the server is gone, and note what it promised."""

    def __init__(self):
        self.submitted, self.decided = {}, {}

    def annotate(self, lab):
        with suppress(httpx.TransportError):
            while True:
                document = clip()
                for text, decision in (("a", "fail"), ("b", "pass"), ("c", "pass")):
                    submission = lab.pending(version := described(document, text))
                    self.submitted[submission] = version
                    answer = expect(200, lab.review(submission, decision, comment="Seen."))
                    self.decided[submission] = answer.json()["state"]

    def read(self, lab):
        with suppress(httpx.TransportError):
            while True:
                whole_clips(lab)

    def check(self, lab):
        listed = {one["id"]: one for one in lab.listed()}
        assert {one: listed[one]["state"] for one in self.decided} == self.decided
        for submission, document in self.submitted.items():
            assert lab.get(f"/submissions/{submission}/document").json() == document
        latest = {one["clip_id"]: one["id"] for one in listed.values() if one["state"] == "passed"}
        assert whole_clips(lab) == set(latest)
        for document in map(self.submitted.get, latest.values()):
            assert lab.descriptions(document) == [document["annotation"]["brief_description"]]


def test_kill_9_among_submissions_reviews_and_queries(tmp_path):
    tokens, crowd = add_tokens(tmp_path), Crowd()
    flags = "--workers", 2, "--queue-timeout", 100
    for decisions, delay_s in ((5, 0.0), (12, 0.03), (20, 0.08)):
        with open_lab(tmp_path, tokens, *flags) as lab, ThreadPoolExecutor(4) as threads:
            crowd.check(lab)
            people = [threads.submit(job, lab) for job in (*[crowd.annotate] * 3, crowd.read)]
            try:
                eventually(
                    lambda n=decisions, p=people: (
                        len(crowd.decided) >= n or any(f.done() for f in p)
                    )
                )
                threading.Event().wait(delay_s)
            finally:
                lab.server.process.kill()
            for person in people:
                person.result()
    with open_lab(tmp_path, tokens) as lab:
        crowd.check(lab)
    assert len(crowd.decided) >= 20


@pytest.mark.skipif(sys.platform != "linux", reason="prlimit is Linux's")
def test_a_write_that_fails_as_on_a_full_disk(tmp_path):
    def allow(size):
        _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(lab.server.process.pid, resource.RLIMIT_FSIZE, (size or most, most))

    tokens = add_tokens(tmp_path)
    with open_lab(tmp_path, tokens, "--workers", 1) as lab:
        first, second, third = clip(), clip(), clip()
        lab.publish(first)
        submission = lab.pending(second)
        log_size = (tmp_path / "catalogue.sqlite-wal").stat().st_size
        # The index's files fail first; then, with room for those, the catalogue's commit.
        for size, cause in ((2000, "cannot write"), (log_size, "")):
            allow(size)
            expect(507, lab.submit(third))
            assert cause in expect(507, lab.review(submission)).text
            assert [one["state"] for one in lab.listed()] == ["passed", "pending"]
            assert whole_clips(lab) == {id_of(first)}
        allow(None)
        expect(200, lab.review(submission))
        lab.publish(third)
        lab.server.process.kill()
    with open_lab(tmp_path, tokens) as lab:
        assert whole_clips(lab) == {id_of(first), id_of(second), id_of(third)}


def test_a_backup_taken_under_a_busy_server_restores_everything(tmp_path):
    live, backup, restored = (tmp_path / name for name in ("store", "backup", "restored"))
    tokens, crowd, promised = add_tokens(live), Crowd(), Crowd()
    with open_lab(live, tokens, "--workers", 1) as lab, ThreadPoolExecutor(1) as threads:
        waiting = lab.pending(clip(), "bo")
        annotator = threads.submit(crowd.annotate, lab)
        try:
            eventually(lambda: len(crowd.decided) >= 3 or annotator.done())
            promised.decided = dict(crowd.decided)
            run("backup", backup, "--store", live)
        finally:
            lab.server.process.kill()
        annotator.result()
    assert "not empty" in run("backup", backup, "--store", live, status=2).stderr
    shutil.rmtree(live)
    shutil.copytree(backup, restored)
    with open_lab(restored, tokens, "--workers", 1) as lab:
        kept = {one["id"] for one in lab.listed(annotator="ada")}
        promised.submitted = {n: sent for n, sent in crowd.submitted.items() if n in kept}
        promised.check(lab)
        expect(200, lab.review(waiting))


def test_provenance_and_findings_are_the_same_after_a_rebuild(lab, store, tmp_path):
    document = clip()
    store.load(document)
    lab.publish(described(document, "Stage 1."))
    lab.review(lab.pending(document, "bo", stage=2), document=described(document, "Stage 2."))
    store.catalogue.back_up(tmp_path)
    with Store(tmp_path) as rebuilt:
        assert content(rebuilt) == content(store)
        assert any("wasRevisionOf" in quad for quad in content(rebuilt))
        for clip_id in store.clip_ids():
            assert rebuilt.findings(clip_id) == store.findings(clip_id)


def test_a_server_compacts_by_itself_and_people_go_with_their_clips(tmp_path):
    with open_lab(tmp_path, add_tokens(tmp_path), "--workers", 1) as lab, Store(tmp_path) as store:
        documents = [clip("quiet-country-road") for _ in range(COMPACT_AFTER_WRITES)]
        for document in documents:
            lab.publish(document)
        eventually(lambda: store.catalogue.uncompacted() < COMPACT_AFTER_WRITES)
        lab.publish(last := clip(), "bo")
        names = "SELECT ?name { ?who a prov:Agent ; rdfs:label ?name } ORDER BY ?name"
        assert [row["name"] for row in lab.server.select(names)] == ["Ada", "Bo", "Rex"]
        assert len(lab.server.select("SELECT * { ?clip a cascade:Clip }")) == len(documents) + 1
        store.remove(id_of(last))
        assert [row["name"] for row in lab.server.select(names)] == ["Ada", "Rex"]


def test_writes_during_a_compaction_are_kept(tmp_path):
    kept, replaced, removed, added = (clip("quiet-country-road") for _ in range(4))
    with Store(tmp_path, create=True) as store:
        store.load(kept, replaced, removed)
        expected = set()

        def optimize(folder):
            store.load(described(replaced, "New."), added)
            store.remove(id_of(removed))
            expected.update(content(store))
            ox.Store(folder).optimize()

        store.writer.compact(optimize)
        assert content(store) == expected and store.catalogue.uncompacted() == 0
        assert any('"New."' in quad for quad in expected)
        store.remove(id_of(kept))
        assert len(store.query("SELECT * { ?clip a cascade:Clip }")) == 2
