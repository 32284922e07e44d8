import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from cascade_rdf import export
from tests.review.lab import DATA, clip, described, expect, id_of, overrunning, with_action

PEOPLE = """SELECT ?version ?annotator ?reviewer {
  ?v prov:specializationOf <CLIP> ; owl:versionInfo ?version ;
     prov:wasDerivedFrom/prov:wasAttributedTo/rdfs:label ?annotator ;
     prov:wasGeneratedBy/prov:wasAssociatedWith/rdfs:label ?reviewer } ORDER BY ?version"""


def people(lab, document):
    rows = lab.server.select(PEOPLE.replace("CLIP", DATA + id_of(document)))
    return [(int(row["version"]), row["annotator"], row["reviewer"]) for row in rows]


def test_a_pass_publishes_the_clip_with_its_derived_facts(lab):
    document = clip()
    passed = lab.publish(document)
    assert (passed["state"], passed["reviewer"], passed["version"]) == ("passed", "Rex", 1)
    own = DATA + id_of(document)
    causes = lab.server.select(f"SELECT ?c {{ <{own}/EgoAction3> cascade:causedBy ?c }}")
    assert {row["c"] for row in causes} == {f"{own}/AgentAction3", f"{own}/Object1"}


def test_nobody_reviews_their_own_work(lab):
    submission = lab.pending(clip(), "kim")
    for decision in ("pass", "fail"):
        expect(403, lab.review(submission, decision, "kim reviewing", comment="Mine."))
    expect(200, lab.review(lab.pending(clip()), who="kim reviewing"))


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        '{"decision": "approve"}',
        '{"decision": ["pass"]}',
        '{"decision": "fail"}',
        '{"decision": "fail", "comment": " "}',
        '{"decision": "pass", "comment": 3}',
        '{"decision": "pass", "corrected": {}}',
        '{"decision": "pass", "document": "x", "media_type": "application/rdf+xml"}',
    ],
)
def test_a_malformed_review_decides_nothing(lab, body):
    path = f"/submissions/{lab.pending(document := clip('quiet-country-road'))}"
    expect(400, lab.http.post(f"{path}/review", content=body, headers=lab.auth("rex")))
    assert [one["state"] for one in lab.listed(clip_id=id_of(document))] == ["pending"]


def test_rounds_are_counted_for_each_stage(lab):
    document = clip()
    for attempt in ("first", "second"):
        submission = lab.pending(described(document, attempt))
        expect(200, lab.review(submission, "fail", comment=f"Not the {attempt}."))
    assert lab.descriptions(document) == []
    expect(409, lab.review(submission))
    assert expect(200, lab.submit(described(document, "second"))).json()["state"] == "failed"
    assert lab.publish(document)["round"] == 3
    history = lab.get(f"/submissions/{lab.pending(document, 'bo', stage=2)}").json()["history"]
    assert [(e["event"], e["by"], e["stage"], e["round"], e["comment"]) for e in history] == [
        ("submitted", "Ada", 1, 1, None),
        ("failed", "Rex", 1, 1, "Not the first."),
        ("submitted", "Ada", 1, 2, None),
        ("failed", "Rex", 1, 2, "Not the second."),
        ("submitted", "Ada", 1, 3, None),
        ("passed", "Rex", 1, 3, None),
        ("submitted", "Bo", 2, 1, None),
    ]
    assert lab.submit(described(document, "A later correction.")).json()["round"] == 1


def test_a_reviewer_sees_what_changed_whatever_the_ids(lab):
    document = clip()
    first = lab.pending(document)
    assert lab.get(f"/submissions/{first}").json()["differences"] is None
    lab.review(first)
    changed = json.dumps(with_action(document, 4, because_of=["AgentAction4"]))
    renamed = lab.pending(changed.replace("Agent1", "Agent7"))
    [difference] = lab.get(f"/submissions/{renamed}").json()["differences"]
    assert difference["change"] == "changed cause"


def test_a_reviewers_correction_is_validated_and_published(lab):
    document = clip()
    submission = lab.pending(document)
    assert (
        "outside-clip" in expect(422, lab.review(submission, document=overrunning(document))).text
    )
    assert "not of" in expect(422, lab.review(submission, document=clip())).text
    fixed = described(document, "Fixed.")
    assert expect(200, lab.review(submission, document=fixed)).json()["corrected"]
    assert lab.descriptions(document) == ["Fixed."]
    shown = lab.get(f"/submissions/{submission}").json()
    assert (shown["document"], shown["correction"]) == (document, fixed)
    assert [one["after"] for one in shown["corrections"]] == ["Fixed."]
    makers = lab.server.select(
        f"SELECT ?name {{ ?v prov:specializationOf <{DATA}{id_of(document)}> ; "
        "prov:wasAttributedTo/rdfs:label ?name } ORDER BY ?name"
    )
    assert makers == [{"name": "Ada"}, {"name": "Rex"}]


def test_a_correction_goes_back_with_a_fail(lab):
    submission = lab.pending(document := clip())
    fixed = described(document, "Fixed.")["annotation"]  # as the editor exports it
    expect(200, lab.review(submission, "fail", comment="Go on from mine.", document=fixed))
    assert lab.get(f"/submissions/{submission}/document", "ada", corrected=True).json() == fixed
    assert lab.descriptions(document) == []


def test_of_competing_reviews_one_wins(lab):
    submission = lab.pending(document := clip())
    rivals = [("pass", "rex"), ("fail", "sam"), ("pass", "sam"), ("fail", "rex")]
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda r: lab.review(submission, *r, comment="!"), rivals))
    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    [winner] = [answer.json() for answer in answers if answer.is_success]
    assert lab.listed(clip_id=id_of(document)) == [winner]
    assert bool(lab.descriptions(document)) == (winner["state"] == "passed")


def test_of_two_submissions_against_one_version_one_passes(lab):
    document = clip()
    sent = {who: lab.pending(described(document, who), who) for who in ("ada", "bo")}
    with ThreadPoolExecutor(2) as threads:
        statuses = threads.map(lambda one: lab.review(one).status_code, sent.values())
        by_status = dict(zip(statuses, sent, strict=True))
    winner, loser = by_status[200], by_status[409]
    assert lab.descriptions(document) == [winner]
    assert lab.get(f"/submissions/{sent[loser]}").json()["outdated"]
    expect(200, lab.review(sent[loser], "fail", comment="Start from what is published."))


def test_a_load_or_a_removal_outdates_a_submission(lab, store):
    document = clip()
    store.load(document)
    first = lab.pending(described(document, "mine"))
    store.load(described(document, "another"))
    store.load(document)  # the same bytes, but a later version
    assert "version 3" in expect(409, lab.review(first)).text
    second = lab.pending(described(document, "mine"), again=True)
    store.remove(id_of(document))
    expect(409, lab.review(second))


def test_loading_the_originals_again_does_not_undo_a_review(lab, store):
    original = clip()
    store.load(original)
    lab.publish(described(original, "Reviewed."))
    assert "reviewed" in str(store.load(original).notices[0])
    assert store.load(described(original, "From elsewhere.")).problems
    assert lab.descriptions(original) == ["Reviewed."]
    assert people(lab, original) == [(2, "Ada", "Rex")]
    store.load(original, replace=True)
    assert lab.descriptions(original) == [original["annotation"]["brief_description"]]
    assert people(lab, original) == []
    lab.publish(described(original, "Reviewed."), "bo")  # it was undone, so it is no duplicate
    assert people(lab, original) == [(4, "Bo", "Rex")]


def test_provenance_covers_both_stages_and_is_not_asserted(lab, store):
    document = clip()
    lab.publish(document)
    lab.publish(document, "bo", "sam", stage=2)
    assert people(lab, document) == [(1, "Ada", "Rex"), (2, "Bo", "Sam")]
    export(store, "nquads", asserted := io.BytesIO(), clips=[id_of(document)])
    assert b"clipId" in asserted.getvalue() and b"ns/prov#" not in asserted.getvalue()


def test_earlier_versions_stay_retrievable(lab, store):
    loaded = clip()
    store.load(loaded)
    sent = json.dumps(described(loaded, "Ünïcode."), indent=3, ensure_ascii=False).encode("utf-16")
    lab.publish(sent)
    path = f"/clips/{id_of(loaded)}/versions"
    first, second = lab.http.get(path).json()["versions"]
    assert [(one["current"], one["annotator"]) for one in (first, second)] == [
        (False, None),
        (True, "Ada"),
    ]
    assert lab.http.get(first["url"]).json() == loaded
    assert lab.http.get(second["url"]).content == sent
    expect(404, lab.http.get(f"{path}/3"))
    store.remove(id_of(loaded))
    assert people(lab, loaded) == []
    expect(404, lab.http.get(second["url"]))
    assert lab.get(second["url"]).content == sent


def test_beside_a_load_writes_are_asked_to_come_back(lab, store):
    submission, document = lab.pending(clip()), clip()
    with store.writer.write(), ThreadPoolExecutor(2) as threads:
        for write in [threads.submit(lab.submit, document), threads.submit(lab.review, submission)]:
            assert int(expect(503, write.result()).headers["Retry-After"]) > 0
        assert lab.get(f"/submissions/{submission}").json()["state"] == "pending"
    expect(201, lab.submit(document))
    expect(200, lab.review(submission))


def test_the_annotators_own_document_is_no_correction(lab):
    document = clip()
    reordered = dict(reversed(document.items()))
    passed = expect(200, lab.review(lab.pending(document), document=reordered)).json()
    assert (passed["state"], passed["corrected"]) == ("passed", False)
    version = f"?v prov:specializationOf <{DATA}{id_of(document)}>"
    authors = f"SELECT ?name {{ {version} ; prov:wasAttributedTo/rdfs:label ?name }}"
    assert [row["name"] for row in lab.server.select(authors)] == ["Ada"]
