// Searching the tree of terms. The words are kept in the address, and in the tree's links.

import "./sidebar.js";
import { remember, sieve } from "./site.js";

const input = document.getElementById("sieve");
const side = document.querySelector(".side");
const items = [...side.querySelectorAll("li")];
const folds = new Map([...side.querySelectorAll("details")].map((fold) => [fold, fold.open]));

function narrow() {
  const wanted = input.value.trim();
  const passes = sieve(wanted);
  // From the leaves up, so that a term stays when one under it does.
  for (const item of items.toReversed()) {
    item.hidden = !passes(item.dataset.words) && !item.querySelector("li:not([hidden])");
    const link = item.querySelector("a");
    const term = new URLSearchParams(link.search).get("term");
    link.search = new URLSearchParams(wanted ? { term, q: wanted } : { term });
  }
  for (const [fold, wasOpen] of folds) {
    fold.hidden = !fold.querySelector("li:not([hidden])");
    fold.open = wanted ? true : wasOpen;
  }
  document.getElementById("no-term").hidden = items.some((item) => !item.hidden);
}

input.addEventListener("input", () => {
  narrow();
  remember({ q: input.value.trim() });
});
if (input.value) narrow();
