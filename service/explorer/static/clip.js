// The page of one clip. The time and the chosen records are kept in its address.

import { element, remember, request } from "./site.js";
import { Viewer } from "./viewer.js";

const REMEMBER_AFTER_MS = 200; // browsers limit how often the address may change

const opened = new URLSearchParams(location.search);
let timer;
const viewer = new Viewer(document.querySelector(".viewer"), {
  scope: document,
  onChange() {
    clearTimeout(timer);
    const view = () => ({ t: viewer.moment, record: viewer.timeline.chosen.join(" ") });
    timer = setTimeout(() => remember(view()), REMEMBER_AFTER_MS);
  },
});

if (opened.has("record")) {
  const seconds = viewer.seconds;
  viewer.timeline.choose(opened.get("record").split(" "));
  if (opened.has("t")) viewer.seek(seconds);
}

const menu = document.querySelector(".menu");
addEventListener("click", (event) => event.target.closest(".menu summary") || (menu.open = false));
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !menu.open) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

const evidence = document.getElementById("evidence");
try {
  evidence.innerHTML = await (await request(evidence.dataset.source)).text();
  for (const { id, dataset } of evidence.querySelectorAll(".scenario")) {
    document
      .querySelector(".facts")
      .append(element("a", { class: "chip", href: `#${id}` }, dataset.label));
  }
} catch (error) {
  evidence.replaceChildren(element("p", { class: "error", role: "alert" }, error.message));
}
