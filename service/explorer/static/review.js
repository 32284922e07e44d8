// The review page. The token stays in this tab's storage, and is only ever sent as a header.

import { address, element, request, root, save, say } from "./site.js";
import { Viewer } from "./viewer.js";

const KEY = `cascade-rdf token ${root}`;
const part = (id) => document.getElementById(id);
const authorized = () => ({ Authorization: `Bearer ${sessionStorage.getItem(KEY)}` });

function signOut() {
  sessionStorage.removeItem(KEY);
  part("desk").replaceChildren();
  part("sign-in").hidden = false;
  part("token").focus();
}

async function load() {
  const asked = new URLSearchParams(location.search);
  const url = address(asked.has("submission") ? "review/submission" : "review/queue", asked);
  part("sign-in").hidden = true;
  say(part("error"));
  part("desk").replaceChildren(
    element("p", { class: "card empty busy", role: "status" }, "Loading…"),
  );
  try {
    part("desk").innerHTML = await (await request(url, { headers: authorized() })).text();
  } catch (error) {
    part("desk").replaceChildren(
      element("a", { class: "button", href: address("review") }, "See the queue"),
    );
    if (error.status === 401) signOut();
    return say(part("error"), error.message);
  }
  const heading = part("desk").querySelector("h1");
  document.title = `${heading.textContent} · cascade-rdf`;
  heading.tabIndex = -1;
  heading.focus(); // what had the focus is gone
  part("sign-out").addEventListener("click", signOut);
  part("decision")?.addEventListener("submit", decide);
  part("save")?.addEventListener("click", download);
  const viewer = document.querySelector(".viewer");
  if (viewer) new Viewer(viewer, { headers: authorized() });
}

async function download({ target }) {
  try {
    const url = address(`submissions/${target.value}/document`);
    await save(await request(url, { headers: authorized() }), target.dataset.name);
  } catch (error) {
    say(part("error"), error.message);
  }
}

async function correction(form) {
  const [file] = form.elements.correction.files;
  if (!file) return {};
  const types = JSON.parse(form.dataset.mediaTypes);
  const media_type = types[file.name.toLowerCase().match(/\.\w+$/)] ?? types[".json"];
  try {
    return {
      document: new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()),
      media_type,
    };
  } catch {
    throw new Error(`${file.name} cannot be read as UTF-8. Save it so, and choose it again.`);
  }
}

async function decide(event) {
  event.preventDefault();
  const { target: form, submitter } = event;
  const fault = form.querySelector(".error");
  say(fault);
  form.inert = true;
  submitter.classList.add("busy");
  try {
    const review = {
      decision: submitter.value,
      comment: form.elements.comment.value,
      ...(await correction(form)),
    };
    await request(address(`submissions/${form.dataset.submission}/review`), {
      method: "POST",
      headers: { ...authorized(), "Content-Type": "application/json" },
      body: JSON.stringify(review),
    });
    await load();
    scrollTo(0, 0);
  } catch (error) {
    const findings = error.problem?.files?.flatMap((file) => file.findings) ?? [];
    say(fault, [error.message, ...findings.map((finding) => `• ${finding.message}`)].join("\n"));
  }
  form.inert = false;
  if (form.isConnected) form.elements.comment.focus();
  submitter.classList.remove("busy");
}

part("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem(KEY, part("token").value.trim());
  part("token").value = "";
  load();
});

if (sessionStorage.getItem(KEY)) load();
else signOut();
