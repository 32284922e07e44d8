// SPARQL results as a table that sorts and pages, with IRIs as short links.

import { address, element } from "./site.js";

const PAGE_ROWS = 50;
const NUMERIC = /#(decimal|double|float|\w*[iI]nteger|int|long|short|byte|unsigned\w+)$/;
const byText = new Intl.Collator("en", { numeric: true }).compare;

const isNumber = (term) =>
  NUMERIC.test(term?.datatype ?? "") && Number.isFinite(Number(term.value));

function compare(a, b) {
  if (isNumber(a) && isNumber(b)) return a.value - b.value;
  return isNumber(b) - isNumber(a) || byText(a.value, b.value);
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export class Table {
  /** `base` and `prefixes` shorten IRIs. */
  constructor(json, { base, prefixes }) {
    Object.assign(this, { base, prefixes, names: json.head.vars, rows: json.results.bindings });
    this.element = element("div");
    this.page = 0;
    this.#draw();
  }

  /** A label and a number for each row, if that is what the result is; else null. */
  bars(most) {
    const { names, rows } = this;
    const value = names.findLast((name) => rows.every((row) => isNumber(row[name])));
    if (names.length !== 2 || !value || rows.length < 2 || rows.length > most) return null;
    const label = names.find((name) => name !== value);
    return rows.map((row) => [this.#short(row[label])[0].slice(0, 200), Number(row[value].value)]);
  }

  /** A term's text, and the address that it leads to. */
  #short(term) {
    if (!term) return [""];
    const { type, value } = term;
    if (type === "triple") {
      const parts = [value.subject, value.predicate, value.object];
      return [`<<( ${parts.map((part) => this.#short(part)[0]).join(" ")} )>>`];
    }
    if (type !== "uri") return [type === "bnode" ? `_:${value}` : value];
    if (value.startsWith(this.base) && value !== this.base) {
      const path = value.slice(this.base.length);
      const [id, ...key] = path.split("/");
      const record = key.length && key[0] !== "graph" ? { record: key.join("/") } : {};
      return [
        decoded(path),
        id.startsWith("@") ? null : address("clip", { id: decoded(id), ...record }),
      ];
    }
    for (const [prefix, namespace] of Object.entries(this.prefixes)) {
      if (!value.startsWith(namespace)) continue;
      const name = value.slice(namespace.length);
      return [
        `${prefix}:${name}`,
        prefix === "cascade" ? address("ontology", { term: name }) : value,
      ];
    }
    return [value, /^https?:/.test(value) ? value : null];
  }

  #cell(term) {
    const [text, href] = this.#short(term);
    const content = href ? element("a", { href, title: term.value }, text) : text;
    return element("td", { class: isNumber(term) ? "number" : null }, content);
  }

  #sortBy(name) {
    const sign = this.sorted === name && this.sign > 0 ? -1 : 1;
    const text = (term) => (term.type === "triple" ? { value: this.#short(term)[0] } : term);
    // Unbound values come last, either way.
    this.rows = this.rows.toSorted((a, b) =>
      a[name] && b[name] ? sign * compare(text(a[name]), text(b[name])) : !a[name] - !b[name],
    );
    Object.assign(this, { sorted: name, sign, page: 0 });
    this.#draw();
    this.element.querySelector("[aria-sort] button").focus();
  }

  #turn(step) {
    this.page += step;
    this.#draw();
    const [previous, next] = this.element.querySelectorAll(".pager button");
    ((step > 0 && !next.disabled) || previous.disabled ? next : previous).focus();
  }

  #draw() {
    const { names, rows, page } = this;
    const pages = Math.ceil(rows.length / PAGE_ROWS);
    const shown = rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
    const heading = (name) =>
      element(
        "th",
        {
          class: shown.some((row) => isNumber(row[name])) ? "number" : null,
          "aria-sort": name === this.sorted ? (this.sign > 0 ? "ascending" : "descending") : null,
        },
        element("button", { title: "Sort", click: () => this.#sortBy(name) }, name),
      );
    const line = (row) => element("tr", {}, ...names.map((name) => this.#cell(row[name])));
    const table = element(
      "table",
      {},
      element("thead", {}, element("tr", {}, ...names.map(heading))),
      element("tbody", {}, ...shown.map(line)),
    );
    const pager = element(
      "nav",
      { class: "pager", "aria-label": "Pages of the result" },
      element("button", { disabled: page ? null : "", click: () => this.#turn(-1) }, "Previous"),
      `Page ${page + 1} of ${pages.toLocaleString("en")}`,
      element(
        "button",
        { disabled: page + 1 < pages ? null : "", click: () => this.#turn(1) },
        "Next",
      ),
    );
    this.element.replaceChildren(
      element("div", { class: "scrolls" }, table),
      pages > 1 ? pager : "",
    );
  }
}
