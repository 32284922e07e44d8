"""Real Chromium, watched for errors and for requests to other hosts."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.service.server import PATIENCE_S
from tests.support import need

_QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
_RECORD = """async (seconds) => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 180 });
  const context = canvas.getContext("2d");
  const recorder = new MediaRecorder(canvas.captureStream(10), { mimeType: "video/mp4" });
  const recorded = new Promise((done) => (recorder.ondataavailable = (event) => done(event.data)));
  const started = new Promise((done) => (recorder.onstart = done));
  const painting = setInterval(() => {
    context.fillStyle = `hsl(${performance.now() / 20} 30% 50%)`;
    context.fillRect(0, 0, 320, 180);
  }, 50);
  recorder.start();
  await started;
  await new Promise((done) => setTimeout(done, seconds * 1000));
  recorder.stop();
  clearInterval(painting);
  return [...new Uint8Array(await (await recorded).arrayBuffer())];
}"""
_video = bytearray()


@contextmanager
def chromium():
    program = need(shutil.which("chromium"), "Chromium")
    expect.set_options(timeout=PATIENCE_S * 500)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET.split())
        yield browser
        browser.close()


def recorded_video(browser):
    """An MP4 of changing colours, nearly two seconds long. It is recorded once."""
    if not _video:
        with browser.new_page() as page:
            _video.extend(page.evaluate(_RECORD, 1.8))
    return bytes(_video)


@contextmanager
def watched(browser, url, **options):
    """A page on `url`'s server. Statuses that a test expects go into `page.refusals`."""
    faults = []
    with browser.new_context(base_url=f"{url}/", **options) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_S * 500)
        page.refusals = set()

        def on_console(message):
            expected = any(f"status of {status} " in message.text for status in page.refusals)
            if message.type == "error" and not expected:
                faults.append(message.text)

        def on_request(request):
            if not request.url.startswith((f"{url}/", "blob:", "data:")):
                faults.append(f"a request for {request.url}")

        page.on("console", on_console)
        page.on("request", on_request)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
    assert not faults, faults
