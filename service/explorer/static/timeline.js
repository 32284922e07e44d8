// Choosing records on a timeline, by pointer or by keyboard, and lighting up their causal chains.

import { element } from "./site.js";

const MOST_NAMED = 6;
const MARK = /; (?:violation|warning|match): /; // in a title, findings follow the record's name

export class Timeline {
  /** `onChoose` is called with the chosen keys, and the first of their records. */
  constructor(stage, onChoose) {
    this.svg = stage.querySelector("svg.timeline");
    this.pane = stage.querySelector(".scrolls");
    this.caption = stage.querySelector(".caption");
    this.hint = this.caption.textContent;
    this.records = [...this.svg.querySelectorAll(".record")];
    this.arrows = [...this.svg.querySelectorAll(".arrow")];
    this.byKey = new Map(this.records.map((record) => [record.dataset.key, record]));
    this.onChoose = onChoose;
    this.chosen = [];
    for (const record of this.records) {
      record.setAttribute("role", "button");
      record.setAttribute("tabindex", record === this.records[0] ? 0 : -1);
    }
    this.svg.addEventListener("click", (event) => this.#toggle(event.target.closest(".record")));
    this.pane.addEventListener("scroll", () => {
      this.svg.style.setProperty("--scrolled", `${this.pane.scrollLeft / this.#scale}px`);
    });
    this.svg.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** One record lights up all that leads to it and follows from it; several stand alone. */
  choose(keys) {
    this.chosen = [...new Set(keys.map((key) => this.#drawn(key)).filter(Boolean))];
    const alone = this.chosen.length === 1;
    const causes = alone ? this.#follow(this.chosen[0], "effect", "cause") : new Set();
    const effects = alone ? this.#follow(this.chosen[0], "cause", "effect") : new Set();
    const upstream = new Set([...this.chosen, ...causes]);
    const downstream = new Set([...this.chosen, ...effects]);
    const mark = (part, lit) => {
      part.classList.toggle("lit", lit);
      part.classList.toggle("dimmed", this.chosen.length > 0 && !lit);
    };
    for (const record of this.records) {
      const { key } = record.dataset;
      mark(record, upstream.has(key) || downstream.has(key));
      record.classList.toggle("chosen", this.chosen.includes(key));
      record.setAttribute("aria-pressed", this.chosen.includes(key));
    }
    for (const arrow of this.arrows) {
      const within = (keys) => keys.has(arrow.dataset.cause) && keys.has(arrow.dataset.effect);
      mark(arrow, within(upstream) || within(downstream));
    }
    this.#describe(causes, effects);
    this.onChoose(this.chosen, this.byKey.get(this.chosen[0]));
  }

  moveCursor(seconds) {
    const { left, right, seconds: length } = this.svg.dataset;
    const cursor = this.svg.querySelector(".cursor");
    cursor.classList.remove("idle");
    const x = Number(left) + ((right - left) * seconds) / length;
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, x);
    const { pane } = this;
    const at = x * this.#scale - pane.scrollLeft;
    if (at < 0 || at > pane.clientWidth - 20) pane.scrollLeft += at - pane.clientWidth / 2;
  }

  get #scale() {
    return this.svg.getScreenCTM().a;
  }

  /** A keypoint or a bad value is not drawn, but lies under the key of a record that is. */
  #drawn(key) {
    while (key && !this.byKey.has(key)) key = key.slice(0, Math.max(key.lastIndexOf("/"), 0));
    return key;
  }

  #follow(key, from, to) {
    const reached = new Set([key]);
    for (const near of reached) {
      for (const { dataset } of this.arrows) if (dataset[from] === near) reached.add(dataset[to]);
    }
    reached.delete(key);
    return reached;
  }

  #describe(causes, effects) {
    const named = (keys) => {
      const titles = [...keys]
        .flatMap((key) => this.byKey.get(key)?.querySelector("title").textContent ?? [])
        .map((title) => (keys === this.chosen ? title : title.split(MARK)[0]));
      const more = titles.length - MOST_NAMED;
      return titles.slice(0, MOST_NAMED).join("; ") + (more > 0 ? `; and ${more} more` : "");
    };
    if (!this.chosen.length) return this.caption.replaceChildren(this.hint);
    this.caption.replaceChildren(
      element("b", {}, named(this.chosen)),
      causes.size ? ` · Behind it: ${named(causes)}` : "",
      effects.size ? ` · It leads to: ${named(effects)}` : "",
    );
  }

  #toggle(record) {
    const key = record?.dataset.key;
    this.choose(key && this.chosen.join() !== key ? [key] : []);
  }

  #onKey(event) {
    const record = event.target.closest(".record");
    if (!record || event.altKey || event.ctrlKey || event.metaKey) return;
    const at = this.records.indexOf(record);
    const moves = {
      ArrowLeft: () => this.records[at - 1],
      ArrowRight: () => this.records[at + 1],
      ArrowUp: () => this.#neighbour(record, -1),
      ArrowDown: () => this.#neighbour(record, 1),
      Home: () => this.records[0],
      End: () => this.records.at(-1),
    };
    if (event.key === "Enter" || event.key === " ") this.#toggle(record);
    else if (event.key === "Escape") this.choose([]);
    else if (event.key in moves) {
      const next = moves[event.key]() ?? record;
      for (const one of this.records) one.setAttribute("tabindex", one === next ? 0 : -1);
      next.focus();
    } else return;
    event.preventDefault();
  }

  /** The nearest record in the next row up or down. */
  #neighbour(record, direction) {
    const place = (one) => one.querySelector(".bar").getBBox();
    const from = place(record);
    const centre = (box) => box.x + box.width / 2;
    return this.records
      .map((one) => ({ one, box: place(one) }))
      .filter(({ box }) => (box.y - from.y) * direction > 0)
      .sort(
        (a, b) =>
          (a.box.y - b.box.y) * direction ||
          Math.abs(centre(a.box) - centre(from)) - Math.abs(centre(b.box) - centre(from)),
      )[0]?.one;
  }
}
