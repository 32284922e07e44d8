"""In Chromium: the editor and its results."""

import re

from playwright.sync_api import expect

from tests.explorer.clips import HOSTILE_IDS, MARKUP
from tests.querying.support import SLOW


def ask(page, query):
    if "/query" not in page.url:
        page.goto("query")
    page.get_by_label("SPARQL query").fill(query)
    page.keyboard.press("Control+Enter")


def test_an_example_gives_a_chart_and_a_table_of_links(page):
    page.goto("query")
    page.get_by_label("Find an example").fill("agents each type")
    page.get_by_role("link", name="How many agents are there of each type?").click()
    expect(page.locator("#chart .entry").first).to_contain_text("cascade:Truck")
    page.locator("#result").get_by_role("link", name="cascade:Truck").click()
    expect(page.locator("h2.term")).to_contain_text("Truck")


def test_terms_are_completed(page):
    with page.expect_response("**/query/terms") as terms:
        page.goto("query")
    terms.value.finished()
    expect(page.locator("#status")).to_contain_text("rows")
    editor = page.get_by_label("SPARQL query")
    editor.fill("ASK { ?a ")
    editor.press_sequentially("cascade:becau")
    expect(page.get_by_role("option").first).to_contain_text("cascade:becauseOf ")
    for key in ("ArrowDown", "Enter"):
        editor.press(key)
    editor.press_sequentially(" [ a stopsi")
    for key in ("Control+Space", "Tab"):
        editor.press(key)
    expect(editor).to_have_value("ASK { ?a cascade:becauseOfEntity [ a cascade:StopSign")


def test_errors_are_shown_at_their_line(page):
    page.refusals.add(400)
    ask(page, "SELECT * {\n  ?a ?b ?c .\n  ?a nope:x ?c\n}")
    expect(page.get_by_role("alert")).to_contain_text("nope: is not declared")
    expect(page.locator(".at-fault")).to_have_text("?a nope:x ?c")
    ask(page, "SELECT * {\n  ?a a cascade:Car .\n  ?b a cascade:Ca\n}")
    expect(page.get_by_role("alert")).to_contain_text("cascade:Ca is not a term")
    expect(page.locator(".at-fault")).to_have_text("?b a cascade:Ca")


def test_a_table_sorts_pages_downloads_and_comes_back_from_its_link(page):
    ask(page, f"SELECT ?n {{ VALUES ?n {{ {' '.join(map(str, range(120)))} }} }} # é&+%")
    expect(page.locator("#status")).to_contain_text("120 rows")
    for _ in range(2):
        page.get_by_role("button", name=re.compile(r"^n\b")).click()
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#result td")).to_have_text([str(n) for n in range(69, 19, -1)])
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.path().read_text().split() == ["n", *map(str, range(120))]
    link = page.url
    page.goto("docs")
    page.goto(link)
    expect(page.locator("#status")).to_contain_text("120 rows")
    expect(page.get_by_label("SPARQL query")).to_have_value(re.compile("# é&\\+%$"))


def test_every_form_of_answer_is_shown_and_a_query_can_be_cancelled(page):
    ask(page, SLOW)
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#status")).to_have_text("Cancelled.")
    for query, place, said in (
        ("ASK {}", "#status", "Yes"),
        ("SELECT * { ?a a cascade:Wheelchair }", "#status", "No rows"),
        ("DESCRIBE cascade:Car", "#result pre", "oxd:Car"),
    ):
        ask(page, query)
        expect(page.locator(place)).to_contain_text(said)


def test_results_stay_text_and_odd_clips_are_linked(page):
    ask(page, 'SELECT * { VALUES (?a ?n) { ("<img src=x>" 1) (<javascript:alert(1)> 2) } }')
    expect(page.locator("#chart")).to_contain_text("<img src=x>")
    expect(page.locator("#result a, main img")).to_have_count(0)
    ask(page, 'SELECT * { ?a cascade:inClip/cascade:clipId ".." ; cascade:nickname ?name }')
    page.locator("#result tr", has_text=MARKUP).get_by_role("link").click()
    expect(page.locator("h1")).to_have_text(HOSTILE_IDS[0])
    expect(page.locator(".record.chosen")).to_have_attribute("data-key", "Agent1")
