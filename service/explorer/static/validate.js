// The validate page: a file, chosen or dropped anywhere, is checked again whenever the profile changes.

import { address, remember, request, say } from "./site.js";
import { Viewer } from "./viewer.js";

const part = (id) => document.getElementById(id);
const form = part("upload");
const { file: input, profile } = form.elements;
let file;
let running;

async function check() {
  if (!file) return;
  running?.abort();
  const { signal } = (running = new AbortController());
  const status = part("status");
  part("report").replaceChildren();
  say(part("error"));
  status.className = "busy";
  status.textContent = `Checking ${file.name}…`;
  try {
    const { mostMb } = form.dataset;
    if (file.size > mostMb * 1e6) {
      throw new Error(
        `${file.name} is larger than the limit of ${Number(mostMb)} MB (--max-clip-mb).`,
      );
    }
    const body = await file.arrayBuffer().catch(() => {
      throw new Error(
        `${file.name} is a folder, or has changed since it was chosen. Choose the file again.`,
      );
    });
    const url = address("validate/report", { profile: profile.value, name: file.name });
    part("report").innerHTML = await (await request(url, { method: "POST", body, signal })).text();
    for (const place of document.querySelectorAll(".viewer")) new Viewer(place);
    status.textContent = `Checked ${file.name}.`;
  } catch (error) {
    if (signal.aborted) return;
    say(part("error"), error.message);
    status.textContent = "";
  }
  status.className = "quiet";
}

// Emptied first, so that choosing the same file again, once it is mended, is a change too.
input.addEventListener("click", () => (input.value = ""));
form.addEventListener("change", () => {
  file = input.files[0] ?? file;
  remember({ profile: profile.value });
  check();
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("dragging");
});
addEventListener("dragleave", () => form.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("dragging");
  const { files } = event.dataTransfer;
  if (files.length !== 1) return say(part("error"), "Drop one file at a time.");
  input.files = files;
  [file] = files;
  check();
});
