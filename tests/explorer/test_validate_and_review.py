"""In Chromium: checking a file, and reviewing submissions behind a proxy with a path."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from playwright.sync_api import expect

from cascade_rdf import Store
from cascade_rdf.review.tokens import Tokens
from tests.explorer.browser import recorded_video, watched
from tests.explorer.clips import MARKUP, faulty, hostile, renamed
from tests.service.server import PATIENCE_S, free_port, serving

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_dropped_file_shows_each_finding_at_its_place(page):
    page.goto("validate")
    page.evaluate(DROP, ["mine.json", json.dumps(faulty())])
    expect(page.locator(".verdict")).to_contain_text("does not conform")
    page.locator(".findings").get_by_text("Nobody7").click()
    expect(page.locator(".record.violation.chosen")).to_have_attribute("data-key", "EgoAction3")

    page.evaluate(DROP, ["stage1.json", json.dumps(renamed("c", "highway-cut-in"))])
    expect(page.locator(".verdict")).to_contain_text("1 of 1 clip conforms to stage1")
    page.get_by_label("full").check()
    expect(page.locator(".verdict")).to_contain_text("0 of 1 clip conforms to full")

    broken = {"name": "<b>.json", "mimeType": "application/json", "buffer": b'{"video": '}
    page.locator("input[type=file]").set_input_files(broken)
    expect(page.locator("#report")).to_contain_text("unreadable-document")
    expect(page.locator("#report .division")).to_have_text("<b>.json")


def test_a_file_of_several_clips_puts_the_worst_first(site):
    too_large = renamed("large")
    too_large["annotation"]["ego_vehicle"]["actions"] *= 100
    lines = "\n".join(map(json.dumps, [hostile("fine"), faulty(), too_large]))
    html = site.http.post("/validate/report?name=all.jsonl", content=lines).text
    assert html.index("Nobody7") < html.index(">fine<") and "--max-segments" in html
    assert html.count("<svg") == 2 and "<img" not in html


@contextmanager
def proxy(port, prefix):
    """Passes on what lies under `prefix`, without it, to a local port."""

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith(f"{prefix}/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path, headers = self.path.removeprefix(prefix), dict(self.headers)
            answer = client.request(self.command, path, headers=headers, content=body)
            with suppress(ConnectionError):
                self.send_response(answer.status_code)
                for name in ("Content-Type", "Content-Security-Policy", "Refresh"):
                    self.send_header(name, answer.headers.get(name, ""))
                self.end_headers()
                self.wfile.write(answer.content)
            return None

        do_GET = do_POST = forward

        def log_message(self, *arguments):
            pass

    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE_S, trust_env=False)
    with client, ThreadingHTTPServer(("127.0.0.1", 0), Forward) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{prefix}"
        server.shutdown()


def test_a_reviewer_fails_one_and_passes_one_behind_a_proxy(browser, tmp_path):
    with Store(tmp_path / "store", create=True) as store:
        store.load(renamed("van"))
        tokens = Tokens(store.catalogue)
        annotator, reviewer = tokens.add("ada", "annotator"), tokens.add("rex", "reviewer")
    changed = renamed("van")
    changed["annotation"]["agents"][0]["type"] = "oxd:Car"
    (tmp_path / "<new>.mp4").write_bytes(recorded_video(browser))
    port = free_port()
    with (
        proxy(port, "/lab/cascade") as url,
        serving(
            "--store", store.directory, "--public-url", url, "--videos", tmp_path, port=port
        ) as server,
        watched(browser, url) as page,
    ):
        assert f"Open {url}/ " in server.log
        bearer = {"Authorization": f"Bearer {annotator}"}
        for document in (hostile("<new>"), changed):
            server.http.post("/submissions", json=document, headers=bearer).raise_for_status()
        page.refusals |= {400, 401, 422}
        page.goto("review")
        for token in ("wrong", reviewer):
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator("#error" if token == "wrong" else "table")).to_be_visible()

        page.get_by_role("link", name="<new>").click()
        expect(page.locator("#differences")).to_contain_text("This clip is new")
        expect(page.locator("video")).to_have_js_property("videoWidth", 320)
        page.get_by_role("slider").press("PageUp")
        expect(page.locator(".scene h2")).to_contain_text("1.0 s")
        page.get_by_role("button", name="Fail", exact=True).click()
        expect(page.locator("#decision .error")).to_contain_text("needs a comment")
        expect(page.get_by_label("Comment")).to_be_focused()
        page.get_by_label("Comment").fill(MARKUP)
        page.get_by_role("button", name="Fail", exact=True).click()
        expect(page.locator("#state")).to_have_text("failed")
        expect(page.locator("#desk h1")).to_be_focused()
        expect(page.locator(".findings").last).to_contain_text(MARKUP)

        page.get_by_role("link", name="The queue").click()
        expect(page.locator("tbody tr")).to_have_count(1)
        page.get_by_role("link", name="van").click()
        page.locator("#differences").get_by_text("was truck, is now car").click()
        expect(page.locator(".record.chosen")).to_have_attribute("data-key", "Agent1")
        wrong = faulty() | {"video": changed["video"]}
        for document, place, said in ((wrong, ".fields", "Nobody7"), (changed, "#state", "passed")):
            content = json.dumps(document).encode()
            file = {"name": "mended.json", "mimeType": "application/json", "buffer": content}
            page.get_by_label("A corrected file").set_input_files(file)
            page.get_by_role("button", name="Pass and publish").click()
            expect(page.locator(place)).to_contain_text(said)
        page.get_by_role("button", name="Sign out").click()
        assert page.evaluate("sessionStorage.length") == 0

        page.get_by_role("link", name="Overview").click()
        page.locator("#agent-types").get_by_role("link", name="car").click()
        page.get_by_role("link", name="Show as SPARQL").click()
        page.locator("#result").get_by_role("link", name="van").click()
        expect(page.locator("#evidence")).to_contain_text("Stop at a stop sign")
        for name in ("Validate", "Ontology", "API"):
            page.get_by_role("navigation").get_by_role("link", name=name).click()
            expect(page.locator("h1")).to_contain_text(name)
