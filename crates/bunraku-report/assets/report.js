// Search, filters and keys. Every page reads well without this script, and it writes no text of a catalog.
"use strict";

/**
 * @typedef {object} Item A row, a resource or a node.
 * @property {HTMLElement} element
 * @property {string} text In lower case.
 * @property {string[]} types
 * @property {string} host For a node, its name in lower case.
 *
 * @typedef {object} Part A panel, which is hidden when all its items are.
 * @property {HTMLElement} element
 * @property {Item[]} items
 * @property {string[]} hosts For a group, its nodes, in lower case.
 */

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));

/** @type {(element: Element) => string} */
const textOf = (element) => (element.textContent || "").toLowerCase();

/** @type {(list?: string) => string[]} */
const split = (list = "") => list.split(/\s+/).filter(Boolean);

const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));

/** @type {(element: HTMLElement) => Item} */
const readItem = (element) => ({
  element,
  text: textOf(element),
  types: split(element.dataset.types),
  host: element.dataset.state ? textOf(element.querySelector("a") || element) : "",
});

/** @type {Part[]} */
const parts = all(".part").map((element) => ({
  element,
  items: all(".item", element).map(readItem),
  hosts: element.matches(".group") ? all(".hosts a", element).map(textOf) : [],
}));

const items = parts.flatMap((part) => part.items);
const states = new Map(items.map((item) => [item.host, item.element.dataset.state || ""]));

function filter() {
  const fields = new FormData(form);
  const [search, type, node] = ["search", "type", "node"].map((name) => String(fields.get(name) || "").trim());
  const [words, wanted] = [split(search.toLowerCase()), fields.getAll("state")];
  /** @type {(host: string) => boolean} */
  const isChosen = (host) => host.includes(node.toLowerCase()) && (!wanted.length || wanted.includes(states.get(host) || ""));
  /** @type {(item: Item, hosts: string[]) => boolean} */
  const matches = (item, hosts) =>
    (!type || item.types.includes(type)) &&
    words.every((word) => item.text.includes(word) || hosts.some((host) => host.includes(word)));

  // Groups come before the lists of nodes, which keep the nodes that a matching row is about.
  const concerned = new Set();
  for (const { element, items, hosts } of parts) {
    const chosen = hosts.filter(isChosen);
    // A panel without nodes of its own speaks of all.
    const isAboutThem = hosts.length ? chosen.length > 0 : !node && !wanted.length;
    for (const item of items) {
      const isShown = item.host
        ? isChosen(item.host) && (concerned.has(item.host) || matches(item, []))
        : isAboutThem && matches(item, chosen);
      if (item.element.hidden === isShown) item.element.hidden = !isShown;
    }
    element.hidden = items.every((item) => item.element.hidden);
    if (items.some((item) => matches(item, []))) chosen.forEach((host) => concerned.add(host));
    if (element instanceof HTMLDetailsElement) element.open = Boolean(node || search) || wanted.includes("noop");
  }
  const isEmpty = parts.length > 0 && parts.every((part) => part.element.hidden);
  all("#nothing").forEach((notice) => (notice.hidden = !isEmpty));
}

/** @param {number} step */
function move(step) {
  const rows = all(".row").filter((row) => !row.closest("[hidden]"));
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  const next = rows[current < 0 ? 0 : current + step];
  if (next) next.focus();
}

function switchTheme() {
  const theme = document.documentElement.dataset.theme;
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = isDark ? "light" : "dark";
}

const types = new Set(items.flatMap((item) => item.types));
all("#type").forEach((menu) => menu.append(...[...types].sort().map((type) => new Option(type))));
all("#theme").forEach((button) => button.addEventListener("click", switchTheme));
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("[type=search], select");
  if (event.key === "Escape") {
    form.reset();
    all(":focus").forEach((element) => element.blur());
    filter();
  } else if (isTyping || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  } else if (event.key === "/") {
    event.preventDefault();
    all("#search").forEach((field) => field.focus());
  } else if (event.key === "j" || event.key === "k") {
    move(event.key === "j" ? 1 : -1);
  }
});
