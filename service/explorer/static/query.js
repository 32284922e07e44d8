// The query page. A query is kept after the address's `#`, which no server limits in length.

import { Editor } from "./editor.js";
import { Table } from "./results.js";
import "./sidebar.js";
import { address, element, request, save, say, sieve } from "./site.js";

const MOST_SHOWN_BYTES = 40e6; // more would stall the tab; downloads have only the server's limit
const MOST_SHOWN_TEXT = 200_000;
const SPARQL = { "Content-Type": "application/sparql-query" };

const part = (id) => document.getElementById(id);
const settings = JSON.parse(part("workbench").dataset.settings);
const editor = new Editor(document.querySelector(".editor"));
const given = editor.text;
let running;
let answered;

const linked = () => new URLSearchParams(location.hash.slice(1)).get("q");
const linkTo = (text) =>
  new URL(`${address("query")}#${new URLSearchParams({ q: text })}`, location).href;

function tell(text, busy = false) {
  part("status").textContent = text;
  part("status").classList.toggle("busy", busy);
  part("cancel").disabled = !busy;
}

function offerDownloads(form) {
  for (const some of document.querySelectorAll(".downloads"))
    some.hidden = some.dataset.form !== form;
}

function showFault(error) {
  say(part("error"), error.message);
  const place = error.message.match(/at line (\d+), column (\d+)/);
  const term = error.message.match(/^cascade:(\S+) is not a term/)?.[1];
  const hasTerm = (line) =>
    line.split(/[^\w:#]+/).some((word) => word.replace(/^cascade:|^\w+#/, "#") === `#${term}`);
  if (place) editor.markFault(Number(place[1]), Number(place[2]));
  else if (term) editor.markFault(editor.text.split("\n").findIndex(hasTerm) + 1);
}

/** The body as text, or null as soon as it proves too large. */
async function readShowable(response) {
  const chunks = [];
  const reader = response.body.getReader();
  for (let size = 0, read; !(read = await reader.read()).done; chunks.push(read.value)) {
    if ((size += read.value.length) > MOST_SHOWN_BYTES) return reader.cancel().then(() => null);
  }
  return new Blob(chunks).text();
}

/** Shows the answer, and gives a few words on it. */
async function show(response, signal) {
  const isGraph = response.headers.get("Content-Type").startsWith("text/turtle");
  const body = await readShowable(response);
  offerDownloads(isGraph ? "graph" : "table");
  if (body === null) return "Too large to show here; download it, or add a LIMIT";
  if (isGraph) {
    part("result").append(element("pre", {}, body.slice(0, MOST_SHOWN_TEXT) || "# No triples"));
    return body.length > MOST_SHOWN_TEXT
      ? "The start of the graph; download it for all"
      : "A graph";
  }
  const json = JSON.parse(body);
  if ("boolean" in json) return json.boolean ? "Yes (true)" : "No (false)";
  const table = new Table(json, settings);
  const count = table.rows.length;
  if (!count) return "No rows: nothing in the store matches";
  part("result").append(table.element);
  const bars = table.bars(settings.mostBars);
  if (bars) {
    const width = part("result").clientWidth;
    const drawn = await request(address("query/chart", { width }), {
      method: "POST",
      body: JSON.stringify(bars),
      signal,
    });
    part("chart").innerHTML = await drawn.text();
    part("chart").hidden = false;
  }
  return `${count.toLocaleString("en")} row${count === 1 ? "" : "s"}`;
}

/** Runs work that Cancel, or newer work, can stop. The server stops too when its client leaves. */
async function attempt(doing, work) {
  running?.abort();
  const mine = (running = new AbortController());
  say(part("error"));
  tell(doing, true);
  try {
    const outcome = await work(mine.signal);
    if (running === mine) tell(outcome);
  } catch (error) {
    if (running !== mine) return;
    tell(mine.signal.aborted ? "Cancelled." : "No result.");
    if (!mine.signal.aborted) showFault(error);
  }
}

function run() {
  answered = editor.text;
  editor.markFault();
  offerDownloads();
  part("chart").hidden = true;
  part("result").replaceChildren();
  attempt("Running…", async (signal) => {
    const started = performance.now();
    const headers = { ...SPARQL, Accept: "application/sparql-results+json, text/turtle;q=0.9" };
    const response = await request(address("sparql"), {
      method: "POST",
      headers,
      body: answered,
      signal,
    });
    const took = Math.round(performance.now() - started).toLocaleString("en");
    return `${await show(response, signal)} · ${took} ms`;
  });
}

function keepInAddress() {
  if (editor.text === (linked() ?? given)) return;
  history.pushState(null, "", linkTo(editor.text));
  document.querySelector(".gallery [aria-current]")?.removeAttribute("aria-current");
}

function openAddress() {
  editor.text = linked() ?? given;
  if (linked()) document.querySelector(".gallery [aria-current]")?.removeAttribute("aria-current");
  run();
}

part("asking").addEventListener("submit", (event) => {
  event.preventDefault();
  keepInAddress();
  run();
});
part("cancel").addEventListener("click", () => (running.abort(), part("run").focus()));
part("share").addEventListener("click", async ({ target }) => {
  keepInAddress();
  try {
    await navigator.clipboard.writeText(linkTo(editor.text));
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy link"), 1500);
  } catch {
    prompt("The link to this query:", linkTo(editor.text)); // no clipboard without HTTPS
  }
});
for (const button of document.querySelectorAll(".downloads button")) {
  button.addEventListener("click", () => {
    const suffix = button.value;
    const before = part("status").textContent;
    attempt("Downloading…", async (signal) => {
      const options = { method: "POST", headers: SPARQL, body: answered, signal };
      await save(await request(address("query/download", { suffix }), options), `result.${suffix}`);
      return before;
    });
  });
}
part("sieve").addEventListener("input", ({ target }) => {
  const passes = sieve(target.value);
  for (const example of document.querySelectorAll(".gallery li"))
    example.hidden = !passes(example.textContent);
  part("no-example").hidden = document.querySelector(".gallery li:not([hidden])") !== null;
});
// A skip link must not replace the query in the address.
for (const skip of document.querySelectorAll(".skip")) {
  skip.addEventListener("click", (event) => (event.preventDefault(), editor.area.focus()));
}
addEventListener("popstate", openAddress);

openAddress();
request(address("query/terms"))
  .then((response) => response.json())
  .then((terms) => (editor.terms = terms), showFault);
