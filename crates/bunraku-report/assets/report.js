// Search, filters and keys. Every page reads well without this script, and it writes no text of a catalog.
"use strict";

/**
 * @typedef {object} Item A row, a resource or a node.
 * @property {HTMLElement} element
 * @property {string} text In lower case.
 * @property {string[]} types
 *
 * @typedef {object} Part A panel, which is hidden when all its items are.
 * @property {HTMLElement} element
 * @property {Item[]} items
 * @property {string[]} hosts For a group, its nodes, in lower case.
 */

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => [...within.querySelectorAll(selector)].filter((e) => e instanceof HTMLElement);

/** @type {(element: Element | null) => string} */
const textOf = (element) => element?.textContent?.toLowerCase() ?? "";

/** @type {(list: string | undefined) => string[]} */
const split = (list) => list?.split(/\s+/).filter(Boolean) ?? [];

const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));

/** @type {(id: string) => string} */
const valueOf = (id) => /** @type {HTMLInputElement | null} */ (document.getElementById(id))?.value.trim() ?? "";

/** @type {Part[]} */
const parts = all(".part").map((element) => ({
  element,
  items: all(".item", element).map((item) => ({ element: item, text: textOf(item), types: split(item.dataset.types) })),
  hosts: element.matches(".group") ? all(".hosts a", element).map(textOf) : [],
}));

/** @type {(item: Item) => string} */
const hostOf = (item) => textOf(item.element.querySelector("a") ?? item.element);

const nodes = parts.flatMap((part) => part.items).filter((item) => item.element.dataset.state);
const states = new Map(nodes.map((item) => [hostOf(item), item.element.dataset.state ?? ""]));

function filter() {
  const words = split(valueOf("search").toLowerCase());
  const [type, node] = [valueOf("type"), valueOf("node").toLowerCase()];
  const wanted = all("[name=state]:checked").map((box) => box.getAttribute("value"));
  /** @type {(host: string) => boolean} */
  const isChosen = (host) => host.includes(node) && (wanted.length === 0 || wanted.includes(states.get(host) ?? ""));
  /** @type {(item: Item, hosts: string[]) => boolean} */
  const matches = (item, hosts) =>
    (!type || item.types.includes(type)) &&
    words.every((word) => item.text.includes(word) || hosts.some((host) => host.includes(word)));

  /** The nodes on which some row is left. */
  const concerned = new Set();
  for (const part of parts) {
    const hosts = part.hosts.filter(isChosen);
    const isOpen = part.hosts.length === 0 || hosts.length > 0;
    let shown = 0;
    for (const item of part.items) {
      const host = item.element.dataset.state ? hostOf(item) : null;
      const isShown = host === null ? isOpen && matches(item, hosts) : isChosen(host) && (concerned.has(host) || matches(item, []));
      if (item.element.hidden === isShown) item.element.hidden = !isShown;
      shown += Number(isShown);
    }
    part.element.hidden = shown === 0;
    if (shown > 0 && words.length + type.length > 0) {
      const byRow = part.items.some((item) => matches(item, []));
      if (byRow) hosts.forEach((host) => concerned.add(host));
    }
    if (part.element instanceof HTMLDetailsElement) part.element.open = node !== "" || words.length > 0 || wanted.includes("noop");
  }
  all("#nothing").forEach((notice) => (notice.hidden = parts.length === 0 || parts.some((part) => !part.element.hidden)));
}

/** @param {number} step */
function move(step) {
  const rows = all(".row").filter((row) => !row.closest("[hidden]"));
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[current < 0 ? 0 : current + step]?.focus();
}

function switchTheme() {
  const theme = document.documentElement.dataset.theme;
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = isDark ? "light" : "dark";
}

const types = new Set(parts.flatMap((part) => part.items.flatMap((item) => item.types)));
document.getElementById("type")?.append(...[...types].sort().map((type) => new Option(type)));
document.getElementById("theme")?.addEventListener("click", switchTheme);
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
    document.getElementById("search")?.focus();
  } else if (event.key === "j" || event.key === "k") {
    move(event.key === "j" ? 1 : -1);
  }
});
