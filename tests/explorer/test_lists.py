"""The overview and the list of clips: what leads where, and that the numbers hold."""

import re
from html import unescape
from urllib.parse import urlencode

import pytest

from cascade_rdf import Store
from cascade_rdf.analysis.browsing.directory import read_directory
from cascade_rdf.analysis.browsing.facets import Choice
from cascade_rdf.analysis.browsing.search import Search
from cascade_rdf.errors import UsageError
from cascade_rdf.limits import Limits
from cascade_rdf.names import clip_iri
from cascade_rdf.synthesis import generate
from tests.explorer.clips import HOSTILE_IDS, MARKUP, all_documents, renamed
from tests.explorer.pages import by_sparql, listed, settled
from tests.service.server import serving

ALL = sorted(all_documents())
OPTION = r'class="option" href="([^"]*)".*?class="count">([\d,]+)<'


def having(test):
    return sorted(name for name, one in all_documents().items() if test(one["annotation"]))


def ego_does(annotation, word):
    return [one for one in annotation["ego_vehicle"]["actions"] if word in one["type"]]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ALL),
        ({"agent": "Truck"}, having(lambda a: "oxd:Truck" in [x["type"] for x in a["agents"]])),
        ({"ego-action": "Yield"}, having(lambda a: ego_does(a, "Yield"))),
        ({"does": "Yield", "because": "Pedestrian"}, ["pedestrians-at-crossing"]),
        # The ego stops and a pedestrian is a cause, but not of that stop.
        ({"does": "Stop", "because": "KidTeen"}, []),
        ({"ego-action": "Stop", "cause": "KidTeen"}, ["ball-chain-reaction"]),
        ({"depth": "4", "q": "BALL"}, ["ball-chain-reaction"]),
        ({"conformance": "violation"}, ["faulty"]),
        ({"conformance": "conforms"}, [name for name in ALL if name != "faulty"]),
        ({"rule": "missing-keypoint"}, ["crowded"]),
        ({"rule": "missing-keypoint", "conformance": "conforms", "agent": "Truck"}, ["crowded"]),
        ({"rule": "missing-keypoint", "conformance": "violation"}, []),
        ({"rule": 'no such "rule"\n}'}, []),
        ({"q": "snowy  Street"}, ["jaywalker-in-snow"]),
        ({"q": f"ärger {MARKUP}"}, sorted(HOSTILE_IDS)),
        ({"q": HOSTILE_IDS[1]}, [HOSTILE_IDS[1]]),
        ({"q": '"Empty country road" ego'}, ["crowded", "quiet-country-road"]),
        ({"q": '"country empty"'}, []),
        ({"q": ".*"}, []),
    ],
)
def test_a_list_and_its_sparql_give_the_clips_asked_for(site, fields, expected):
    address = f"/clips?{urlencode(fields)}"
    assert listed(site, address) == expected
    assert by_sparql(site, address) == [clip_iri(name) for name in expected]


@pytest.mark.parametrize("start", ["/clips", "/clips?agent=Pedestrian&q=stop"])
def test_each_facet_leads_to_as_many_clips_as_it_says(site, start):
    options = re.findall(OPTION, site.http.get(start).text)
    assert len(options) > 30
    for position, (link, count) in enumerate(options):
        if "agent=Pedestrian" in start and "agent=Pedestrian" not in link:
            continue  # it takes the choice back
        assert len(listed(site, unescape(link))) == int(count), link
        if position % 4 == 0:
            assert len(by_sparql(site, unescape(link))) == int(count), link


def test_each_bar_and_cell_leads_to_the_records_that_it_counts(site):
    entries = re.findall(r'<a class="entry" href="([^"]*)">(.*?)</a>', settled(site))
    assert len(entries) > 80 and any("link=" in link for link, _ in entries)
    for link, drawn in entries:
        numbers = [int(n) for n in re.findall(r'small"[^>]*>(\d+)<', drawn)]
        if "depth=" in link:
            assert len(listed(site, unescape(link))) == numbers[0], link
        else:
            html = site.http.get(unescape(link)).text
            assert int(re.search(r'id="things">(\d+)', html)[1]) == sum(numbers), link


@pytest.mark.parametrize(
    "fields",
    [
        {"agent": "Car> } #"},
        {"agent": "Entity"},
        {"depth": "-1"},
        {"reaction": "Stop"},
        {"page": 0},
    ],
)
def test_a_wrong_filter_gets_a_page_that_says_so(site, fields):
    response = site.http.get("/clips", params=fields)
    assert response.status_code == 400 and "<h1>That cannot be shown</h1>" in response.text


def test_sparql_that_names_clips_keeps_to_the_query_limit_or_says_what_to_do(tmp_path):
    names = [f"{word}-{n}-{'x' * 100}" for word in ("red", "blue") for n in range(8)]
    documents = [renamed(name, "quiet-country-road") for name in names]
    for document in documents[::2]:
        del document["annotation"]["brief_description"]
    with Store(tmp_path / "store", create=True) as store:
        store.load(*documents)
        _, directory = read_directory(store.directory)
        faulty, limits = (Choice("conformance", "violation"),), Limits(query_kb=1.15)
        with pytest.raises(UsageError, match=r"--max-query-kb.*narrow"):
            Search(directory, faulty).sparql(limits)
        query = Search(directory, faulty, "red-").sparql(limits)
        assert len(query) <= 1150 < len(Search(directory, faulty, "red-").sparql())
        assert [row["clip"] for row in store.query(query)] == list(map(clip_iri, names[:8:2]))


def test_pages_follow_the_store_from_empty_to_paged_with_own_scenarios(tmp_path):
    axioms = tmp_path / "own.ttl"
    axioms.write_text(
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        "@prefix cascade: <https://w3id.org/cascade-rdf/ontology#> .\n"
        '<urn:own:Slow> rdfs:subClassOf cascade:Scenario ; rdfs:label "<i>inching</i>" .\n'
        "cascade:Creep rdfs:subClassOf <urn:own:Slow> .\n"
    )
    documents = [*generate(30), renamed("mine")]
    with Store(tmp_path / "store", create=True) as store, serving("--store", store.directory) as at:
        assert "no clips yet" in settled(at)
        store.load(*documents, ontology=axioms)
        assert "&lt;i&gt;inching" in settled(at)
        assert listed(at, "/clips") == sorted(one["video"]["clip_id"] for one in documents)
        assert "Page 2 of 2" in at.http.get("/clips?page=99").text
        own = "/clips?scenario=urn:own:Slow"
        assert "mine" in listed(at, own)
        assert by_sparql(at, own) == list(map(clip_iri, listed(at, own)))
        store.remove("mine")
        settled(at)
        assert "mine" not in listed(at, own)
