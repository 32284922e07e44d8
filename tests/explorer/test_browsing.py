"""In Chromium: from the overview to a clip, and around its page."""

import re

import pytest
from playwright.sync_api import expect

from tests.explorer.browser import recorded_video, watched
from tests.explorer.clips import HOSTILE_IDS, MARKUP

BUSY = ' id="statistics" aria-busy="true"></div>'


def keys(page, selector):
    return set(page.locator(selector).evaluate_all("all => all.map(one => one.dataset.key)"))


def test_two_clicks_show_why_the_ego_yields_to_a_pedestrian(page):
    page.goto("./")
    page.get_by_role("button", name="Find clips").click()
    expect(page.locator("#total")).to_have_text("1 clip")
    page.get_by_role("link", name="pedestrians-at-crossing").click()
    expect(page.locator(".in-short")).to_contain_text(re.compile("ego yields to .* because "))
    page.go_back()
    page.get_by_role("link", name="Show as SPARQL").click()
    page.locator("#result").get_by_role("link", name="pedestrians-at-crossing").click()
    expect(page.locator("h1")).to_have_text("pedestrians-at-crossing")


def test_a_second_situation_replaces_the_first_and_keeps_the_other_filters(page):
    page.goto("clips?does=Yield&because=Pedestrian&conformance=conforms")
    does, because = page.get_by_label("s action is"), page.get_by_label("cause or target")
    expect(does).to_have_value("Yield")
    expect(because).to_have_value("Pedestrian")
    does.select_option("Stop")
    because.select_option("Officer")
    page.get_by_role("button", name="Find clips").click()
    expect(page.locator(".clips .name")).to_have_text(["officer-directs-traffic"])
    expect(page.locator(".summary .chip")).to_contain_text(["conforms", "stop ← officer"])


def test_statistics_that_come_late_are_put_into_the_overview(page):
    def still_counting(route):
        html = route.fetch().text()
        route.fulfill(body=html[: html.index(' id="statistics"')] + BUSY, content_type="text/html")

    page.route("**/", still_counting, times=1)
    page.goto("./")
    expect(page.locator("#agent-types")).to_contain_text("truck")
    expect(page.locator("[aria-busy]")).to_have_count(0)


def test_facets_narrow_and_are_taken_back(page):
    page.goto("clips")
    page.get_by_label("Kinds of pedestrian").first.click()
    page.locator("#facet-agent").get_by_role("link", name="officer").click()
    expect(page.locator(".clips .name")).to_have_text(["officer-directs-traffic"])
    page.get_by_role("searchbox").fill("zebra")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No clip has all of that")).to_be_visible()
    page.get_by_role("link", name="Agent: officer").click()
    expect(page.locator(".clips .name")).to_have_text(["pedestrians-at-crossing"])


def test_choosing_a_segment_lights_up_its_chain_and_is_kept_in_the_address(page):
    page.goto("clip?id=van-at-stop-sign")
    page.locator(".record[data-key=AgentAction3]").click(position={"x": 8, "y": 8})
    chain = {"Object1", "AgentAction3", "EgoAction3"}
    assert keys(page, ".record.lit") == chain
    expect(page.locator(".arrow.lit")).to_have_count(2)
    expect(page.locator(".scene h2")).to_contain_text("6.0 s")
    page.wait_for_url(re.compile("t=6&record=AgentAction3"))
    page.reload()
    assert keys(page, ".record.lit") == chain
    page.locator(".scenario", has_text="stop sign").locator(".points").last.click()
    assert {"EgoAction5", "Object1"} <= keys(page, ".record.chosen")


def test_the_timeline_and_the_slider_work_by_keyboard(page):
    page.goto("clip?id=van-at-stop-sign&t=12.9")
    expect(page.locator(".scene")).to_contain_text("The ego creeps forward")
    page.get_by_role("slider").focus()
    for key in ("ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".scene")).to_contain_text(re.compile("13.1 s.*The ego stops", re.S))
    page.keyboard.press("End")
    expect(page.locator(".scene h2")).to_contain_text("20.1 s")
    for key in ("Tab", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert keys(page, ".record.chosen") == {"EgoAction2"}
    page.keyboard.press("Escape")
    expect(page.locator(".dimmed")).to_have_count(0)


def test_a_finding_is_marked_on_the_timeline(page):
    page.goto("clip?id=faulty")
    assert keys(page, ".record.violation") == {"EgoAction3"}
    page.locator("#findings").get_by_text("Nobody7").click()
    assert keys(page, ".record.chosen") == {"EgoAction3"}


def test_the_video_and_the_slider_move_each_other_and_show_keypoints(browser, page, videos):
    (videos / "van-at-stop-sign.mp4").write_bytes(recorded_video(browser))
    page.goto("clip?id=van-at-stop-sign&t=0")
    video = page.locator("video")
    expect(video).to_have_js_property("videoWidth", 320)
    expect(page.locator(".keypoint.near")).to_have_count(0)
    page.get_by_role("slider").press("PageUp")
    expect(video).to_have_js_property("currentTime", 1)
    dot = page.locator(".keypoint.near[data-owner=Agent1] circle").bounding_box()
    frame = video.bounding_box()
    centre = [
        (dot[side] + dot[size] / 2 - frame[side]) / frame[size]
        for side, size in (("x", "width"), ("y", "height"))
    ]
    assert centre == pytest.approx([0.5, 0.53], abs=0.01)
    video.evaluate("video => video.play()")
    expect(video).to_have_js_property("ended", True)
    end = video.evaluate("video => video.currentTime")
    expect(page.locator(".scene h2")).not_to_contain_text("1.0 s")
    assert float(page.get_by_role("slider").input_value()) == pytest.approx(end, abs=0.3)


@pytest.mark.parametrize("clip_id", HOSTILE_IDS[:2], ids=["dots", "markup"])
def test_text_from_annotations_stays_text(page, clip_id):
    page.goto("clips?q=onerror")
    page.get_by_role("link", name=clip_id, exact=True).click()
    expect(page.locator("h1")).to_have_text(clip_id)
    page.locator(".in-short .points").nth(1).click()
    for part in (".description", "#trace", ".scene", ".caption", "#evidence"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.locator("main img, main script")).to_have_count(0)


def test_the_ontology_is_searched_and_a_term_says_all_about_itself(page):
    page.goto("ontology")
    page.get_by_label("Find a term").fill("oxd:walk")
    expect(page.locator(".tree").get_by_role("link", name="Truck")).to_have_count(0)
    page.locator(".tree").get_by_role("link", name=re.compile(r"^Walk\b")).click()
    expect(page.get_by_label("Find a term")).to_have_value("oxd:walk")
    expect(page.locator(".pairs")).to_contain_text("oxd:Walk")
    expect(page.locator("#alignments")).to_contain_text("ol:MotionWalk")
    expect(page.locator("#shapes")).to_contain_text("missing-time")
    for term, uses in (
        ("KidTeen", "1 instance"),
        ("ArrowLeftShape", " use"),
        ("clipId", "19 uses"),
    ):
        page.goto(f"ontology?term={term}")
        expect(page.locator("#uses")).to_contain_text(uses)
    page.get_by_role("link", name="query them").click()
    expect(page.locator("#status")).to_contain_text("19 rows")


def test_no_page_is_wider_than_a_phone(browser, site):
    paths = ["./", "clips", "query", "validate", "review", "ontology?term=Stop", "docs"]
    paths += [f"clip?id={name}" for name in ("crowded", "..", HOSTILE_IDS[2])]
    phone = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}
    with watched(browser, site.url, **phone) as page:
        for path in paths:
            page.goto(path)
            expect(page.locator(".busy")).to_have_count(0)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
            for chart in page.locator("#chart svg").all():
                assert chart.evaluate("svg => svg.viewBox.baseVal.width") <= 360
