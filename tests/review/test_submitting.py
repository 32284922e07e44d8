import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from cascade_rdf import Store, convert
from tests.review.lab import (
    DATA,
    add_tokens,
    clip,
    described,
    expect,
    id_of,
    open_lab,
    overrunning,
    rules_in,
    with_action,
)


def turtle(document):
    convert(document, to="turtle", output=(rdf := io.BytesIO()))
    return rdf.getvalue().decode()


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer", "Basic YTpi"])
def test_without_a_token_nothing_is_written_or_shown(lab, header):
    submission = lab.pending(clip())
    headers = {"Authorization": header} if header else {}
    for method, path in [
        ("POST", "/submissions"),
        ("POST", f"/submissions/{submission}/review"),
        ("GET", "/submissions"),
        ("GET", "/submissions?format=csv"),
        ("GET", f"/submissions/{submission}"),
        ("GET", f"/submissions/{submission}/document"),
        ("GET", "/submissions/999999"),
        ("GET", "/whoami"),
    ]:
        refused = expect(401, lab.http.request(method, path, headers=headers))
        assert refused.headers["WWW-Authenticate"].startswith("Bearer")


def test_each_role_does_its_own_part(lab):
    expect(403, lab.submit(clip(), who="rex"))
    expect(403, lab.review(lab.pending(clip()), who="bo"))
    assert lab.get("/whoami", "ada").json() == {"name": "Ada", "role": "annotator"}


def test_a_pending_submission_is_invisible(lab):
    document = clip()
    answer = expect(201, lab.submit(document))
    assert (answer.json()["state"], answer.json()["round"]) == ("pending", 1)
    assert lab.get(answer.headers["Location"]).json()["document"] == document
    assert lab.server.select(f"SELECT * {{ <{DATA}{id_of(document)}> ?p ?o }}") == []
    for path in ("/data/{}", "/clips/{}/versions", "/clips/{}/versions/1"):
        expect(404, lab.http.get(path.format(id_of(document))))


def test_a_violation_is_refused_with_the_report_and_tallied(lab):
    document = clip()
    refused = expect(422, lab.submit(overrunning(document)))
    assert refused.json()["conforms"] is False and "outside-clip" in rules_in(refused)
    headers = lab.auth("ada") | {"Accept": "text/turtle"}
    as_turtle = lab.http.post("/submissions", json=overrunning(document), headers=headers)
    assert "sh:ValidationReport" in expect(422, as_turtle).text
    assert lab.listed(clip_id=id_of(document)) == []
    assert "outside-clip" in lab.submit(document).json()["rules_broken"]
    assert lab.submit(described(document, "later")).json()["rules_broken"] == []


def test_only_one_readable_clip_is_a_submission(lab):
    assert rules_in(expect(422, lab.submit("{"))) == {"unreadable-document"}
    assert "one clip" in expect(422, lab.submit(json.dumps([clip(), clip()]))).text
    expect(400, lab.submit(clip(), stage=3))


def test_the_same_document_is_one_submission(lab):
    document = clip()
    layouts = [json.dumps(document, indent=n, sort_keys=n % 2) for n in range(4)]
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lab.submit, layouts))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 201]
    [submission] = {answer.json()["id"] for answer in answers}
    expect(200, lab.submit(document, again=True))
    expect(200, lab.review(submission))
    assert expect(200, lab.submit(document)).json()["state"] == "passed"
    assert len(lab.listed(clip_id=id_of(document))) == 1
    expect(201, lab.submit(document, again=True))


def test_stage_2_needs_a_published_stage_1(lab):
    document = clip()
    first = lab.pending(document)
    assert "Stage 1" in expect(409, lab.submit(document, stage=2)).text
    expect(200, lab.review(first))
    assert lab.publish(document, stage=2)["version"] == 2


def test_stage_2_cannot_inherit_the_lack_of_a_spatial_layer(lab, store):
    reviewed, loaded = clip("highway-cut-in"), clip("highway-cut-in")
    lab.publish(reviewed)
    store.load(loaded)
    for document in (reviewed, loaded):
        assert "missing-containment" in rules_in(expect(422, lab.submit(document, stage=2)))


def test_a_correction_may_inherit_violations_but_not_add_or_change_one(lab, store):
    flawed = overrunning(clip())
    store.load(flawed)
    expect(422, lab.submit(overrunning(flawed, "0:59.0")))
    refused = expect(422, lab.submit(with_action(flawed, 1, because_of=["Nobody"])))
    inherited = {one["rule"]: one["inherited"] for one in refused.json()["files"][0]["findings"]}
    assert inherited.pop("outside-clip") and list(inherited.values()).count(False) == 1
    corrected = described(flawed, "Better words.")
    corrected["annotation"]["ego_vehicle"]["actions"].reverse()  # the fault has a new pointer
    lab.publish(corrected)
    assert lab.descriptions(flawed) == ["Better words."]


def test_the_stores_own_shapes_waivers_profile_and_base_apply(tmp_path):
    shapes = tmp_path / "lab.ttl"
    shapes.write_text("""
        PREFIX sh: <http://www.w3.org/ns/shacl#>
        PREFIX cascade: <https://w3id.org/cascade-rdf/ontology#>
        <urn:lab:wordy> a sh:PropertyShape ; sh:targetClass cascade:Clip ;
            sh:path cascade:briefDescription ; sh:minLength 10 ; sh:message "Say more" .""")
    gappy, flat, base = clip(), clip("highway-cut-in"), "https://lab.example/data/"
    gappy["annotation"]["ego_vehicle"]["containment"] = []
    with Store(tmp_path / "store", create=True, base=base) as store:
        store.load(gappy, flat, profile="full")
        with open_lab(store.directory, add_tokens(store.directory), "--workers", 1) as lab:
            terse = described(clip(), "Short.")
            earlier = lab.pending(terse)
            store.load(shapes=shapes, ignore="outside-clip")
            assert "Say more" in expect(422, lab.review(earlier)).text
            assert "Say more" in expect(422, lab.submit(described(terse, "Brief."))).text
            assert "Say more" in lab.http.post("/validate", json=terse).text
            lab.publish(overrunning(clip("quiet-country-road")))
            lab.publish(described(gappy, "It inherits its gap."), stage=2)
            expect(422, lab.submit(flat, stage=2))
            query = f"SELECT ?who {{ <{base}{id_of(gappy)}> prov:wasAttributedTo ?who }}"
            assert lab.server.select(query) == [{"who": f"{base}@people/Ada"}]


def test_work_from_an_older_version_can_say_so(lab):
    document = clip()
    lab.publish(document)
    lab.publish(described(document, "second"))
    expect(409, lab.submit(described(document, "third"), against=1))
    expect(201, lab.submit(described(document, "third"), against=2))


@pytest.mark.parametrize(
    "extra",
    [
        "cascade:Car rdfs:subClassOf cascade:Pedestrian .",
        f"<{DATA}other> cascade:briefDescription 'mine' .",
        "<CLIP/EgoAction1> rdfs:subClassOf cascade:Action .",
        f"<CLIP/EgoAction1> cascade:becauseOf <{DATA}other/Agent1> .",
        "<CLIP> prov:wasAttributedTo <urn:someone:else> .",
    ],
)
def test_rdf_cannot_speak_of_the_ontology_other_clips_or_its_own_review(lab, extra):
    document = clip()
    prefixes = (
        "PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> "
        "PREFIX prov: <http://www.w3.org/ns/prov#> "
    )
    rdf = turtle(document) + prefixes + extra.replace("CLIP", DATA + id_of(document))
    assert "not valid" not in expect(422, lab.submit(rdf, media_type="text/turtle")).text


def test_graph_names_in_a_submission_mean_nothing(lab):
    document, ontology = clip(), "https://w3id.org/cascade-rdf/ontology"
    convert(document, to="ntriples", output=(rdf := io.BytesIO()))
    quads = rdf.getvalue().decode().replace(" .\n", f" <{ontology}> .\n")
    lab.publish(quads, media_type="application/n-quads")
    own = DATA + id_of(document)
    rows = lab.server.select(f"SELECT DISTINCT ?g {{ GRAPH ?g {{ <{own}> ?p ?o }} }}")
    assert {row["g"] for row in rows} == {own, f"{own}/graph/derived", f"{own}/graph/provenance"}


def test_any_clip_id_stays_in_its_own_place(lab):
    document = clip(clip_id="../@people/a b>")
    lab.publish(document)
    [version] = lab.http.get("/clips/..%2F%40people%2Fa%20b%3E/versions").json()["versions"]
    assert lab.http.get(version["url"]).json() == document


def test_the_list_is_filtered_and_paged(lab):
    document = clip()
    ids = [lab.pending(described(document, f"try {n}"), "bo" if n else "ada") for n in range(5)]
    lab.review(ids[1], "fail", comment="No.")
    pages = [lab.get("/submissions", clip_id=id_of(document), limit=2).json()]
    while pages[-1]["next"]:
        pages.append(lab.get(pages[-1]["next"]).json())
    assert [[one["id"] for one in page["submissions"]] for page in pages] == [
        ids[:2],
        ids[2:4],
        ids[4:],
    ]
    assert {page["total"] for page in pages} == {5}
    found = lab.listed(clip_id=id_of(document), annotator="bo", state="pending", stage=1)
    assert [(one["id"], one["newer"]) for one in found] == [
        (ids[2], ids[4]),
        (ids[3], ids[4]),
        (ids[4], None),
    ]
    assert [one["id"] for one in lab.listed(clip_id=id_of(document), reviewer="Rex")] == [ids[1]]
    for wrong in ({"state": "done"}, {"limit": 0}, {"after": 10**30}):
        expect(400, lab.get("/submissions", **wrong))
    expect(404, lab.get("/submissions/999999"))


def test_the_leads_table_keeps_text_as_text(lab):
    document = clip()
    lab.submit(overrunning(document))
    lab.review(lab.pending(document), "fail", comment='=1+1, "or"\nnot')
    lab.publish(described(document, "Reworked."), reviewer="sam")
    headers = lab.auth("ada") | {"Accept": "text/csv"}
    table = lab.http.get("/submissions", params={"clip_id": id_of(document)}, headers=headers)
    failed, passed = csv.DictReader(io.StringIO(table.text, newline=""))
    assert failed["comment"] == '\'=1+1, "or"\nnot' and "outside-clip" in failed["rules_broken"]
    assert [passed[key] for key in ("annotator", "reviewer", "round")] == ["Ada", "Sam", "2"]
    assert failed["submitted_at"] <= failed["reviewed_at"] <= passed["reviewed_at"]


def test_numbers_that_json_lacks_do_not_spoil_the_answer(lab):
    content = json.dumps(clip())[:-1] + ', "_layout": [NaN, 1e999]}'
    submission = lab.pending(content)
    assert lab.get(f"/submissions/{submission}").json()["document"]["_layout"] == ["NaN", "1e999"]
    assert lab.get(f"/submissions/{submission}/document").text == content


def test_a_misnamed_parameter_is_not_ignored(lab):
    document = clip()
    assert "'profile'" in expect(400, lab.submit(document, profile="full")).json()["detail"]
    assert lab.listed(clip_id=id_of(document)) == []
    expect(400, lab.get("/submissions", status="pending"))
    expect(400, lab.http.post("/validate?stage=2", json=document))
    expect(401, lab.http.get("/submissions?status=pending"))
