// What every script needs: elements, requests and files.

export const root = document.documentElement.dataset.root;

/** An element. Children that are strings stay text. */
export function element(name, attributes = {}, ...children) {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(key, value);
    else if (value != null) made.setAttribute(key, value);
  }
  made.append(...children);
  return made;
}

export const address = (path, fields = {}) =>
  `${root}${path}?${new URLSearchParams(fields)}`.replace(/\?$/, "");

/** Like `fetch`, but a failure throws, with the server's own words and its `status`. */
export async function request(url, options = {}) {
  const response = await fetch(url, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const detail = problem.detail ?? `the server answered with status ${response.status}`;
  const message = detail.replace(/^[a-z](?![a-z]*:\w)/, (letter) => letter.toUpperCase());
  throw Object.assign(new Error(message), { status: response.status, problem });
}

/** Show a message in an element, or hide the element if there is none. */
export function say(place, message = "") {
  place.textContent = message;
  place.hidden = !message;
}

export async function save(response, name) {
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Keep part of the view in the address, so that it can be shared. Empty fields are left out. */
export function remember(fields) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(fields)) {
    url.searchParams.delete(name);
    if (value) url.searchParams.set(name, value);
  }
  history.replaceState(null, "", url);
}

/** A test for texts that hold every word of `wanted`, in any case. */
export function sieve(wanted) {
  const words = wanted.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}
