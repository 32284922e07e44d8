// A textarea with line numbers, colours, and completion of terms.

import { element } from "./site.js";

const MOST_COMPLETIONS = 9;
const TOKEN = new RegExp(
  [
    /(?<comment>#.*)/,
    /(?<iri><[^\s<>"]*>)/,
    /(?<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')/,
    /(?<variable>[?$]\w+)/,
    /(?<name>\b[\w-]*:[\w-]*)/,
    /(?<keyword>\b[A-Za-z]\w*)/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

function coloured(line) {
  const row = element("span", { class: "row" });
  let done = 0;
  for (const { 0: text, index, groups } of line.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    row.append(line.slice(done, index), element("span", { class: kind }, text));
    done = index + text.length;
  }
  row.append(line.slice(done));
  return row;
}

export class Editor {
  /** Each is a name, its kind and its definition. */
  terms = [];

  constructor(place) {
    this.area = place.querySelector("textarea");
    this.copy = place.querySelector("pre");
    this.list = place.querySelector("[role=listbox]");
    this.area.addEventListener("input", () => (this.#paint(), this.#offer()));
    this.area.addEventListener("keydown", (event) => this.#onKey(event));
    for (const name of ["blur", "click"]) this.area.addEventListener(name, () => this.#close());
    addEventListener("wheel", () => this.#close(), { passive: true });
    this.#paint();
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.#paint();
  }

  /** Mark a line, counted from 1, and put the caret at a column of it. No line clears the mark. */
  markFault(line, column = 1) {
    this.#paint();
    const row = this.copy.children[line - 1];
    if (!row) return;
    row.classList.add("at-fault");
    const before = this.text.split("\n").slice(0, line - 1);
    const at = before.reduce((sum, text) => sum + text.length + 1, column - 1);
    this.area.setSelectionRange(at, at);
    row.scrollIntoView({ block: "nearest" });
  }

  #paint() {
    this.copy.replaceChildren(...this.text.split("\n").map(coloured));
  }

  /** After `cascade:`, or for any word when asked. */
  #offer(asked = false) {
    const before = this.text.slice(0, this.area.selectionStart);
    const [word, prefix, letters] = before.slice(-100).match(/(cascade:)?(\w*)$/);
    if (!prefix && !asked) return this.#close();
    const wanted = letters.toLowerCase();
    const place = ([name]) => name.toLowerCase().indexOf(wanted, "cascade:".length);
    const found = this.terms
      .filter((term) => place(term) >= 0)
      .sort(
        (a, b) =>
          place(a) - place(b) ||
          !a[0].includes(letters) - !b[0].includes(letters) ||
          a[0].length - b[0].length,
      )
      .slice(0, MOST_COMPLETIONS);
    if (!found.length || (!asked && found[0][0] === word)) return this.#close();
    this.start = before.length - word.length;
    this.list.replaceChildren(
      ...found.map(([name, kind, definition], at) =>
        element(
          "li",
          {
            role: "option",
            id: `term-${at}`,
            "data-name": name,
            mousedown: (event) => this.#accept(event, name),
          },
          element("code", {}, name),
          element("span", { class: "quiet" }, ` ${kind}`),
          element("p", {}, definition),
        ),
      ),
    );
    this.list.hidden = false;
    this.#select(0);
    this.#placeList(before);
  }

  /** Under the word, which is the last token of the coloured copy up to the caret. */
  #placeList(before) {
    const lines = before.split("\n");
    const row = this.copy.children[lines.length - 1];
    let reach = lines.at(-1).length;
    const token = [...row.childNodes].find((node) => (reach -= node.textContent.length) <= 0);
    const { left, bottom } = (token instanceof Element ? token : row).getBoundingClientRect();
    this.list.style.left = `${Math.max(Math.min(left, innerWidth - this.list.offsetWidth - 8), 8)}px`;
    this.list.style.top = `${bottom + 4}px`;
  }

  #select(at) {
    const options = [...this.list.children];
    this.selected = (at + options.length) % options.length;
    options.forEach((option, place) =>
      option.setAttribute("aria-selected", place === this.selected),
    );
    this.area.setAttribute("aria-activedescendant", options[this.selected].id);
  }

  #accept(event, name) {
    event.preventDefault();
    const rest = this.text.slice(this.area.selectionStart).match(/^\w*/)[0];
    this.area.setSelectionRange(this.start, this.area.selectionStart + rest.length);
    document.execCommand("insertText", false, name); // the one way that keeps undo
    this.#close();
  }

  #close() {
    this.list.hidden = true;
    this.area.removeAttribute("aria-activedescendant");
  }

  #onKey(event) {
    const { key } = event;
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
      this.#close();
      this.area.form.requestSubmit();
    } else if (key === " " && event.ctrlKey) this.#offer(true);
    else if (this.list.hidden) return;
    else if (key === "ArrowDown") this.#select(this.selected + 1);
    else if (key === "ArrowUp") this.#select(this.selected - 1);
    else if (key === "Enter" || key === "Tab")
      this.#accept(event, this.list.children[this.selected].dataset.name);
    else if (["Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(key))
      return this.#close();
    else return;
    event.preventDefault();
  }
}
