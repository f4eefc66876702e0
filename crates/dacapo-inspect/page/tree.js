// The entity tree: a page of roots or of matches, and a page of children under each open row.

import { get, orRefusal, Refusal } from "./api.js";
import { count, find, keyedList, make, onRemovingClick, setChildren, setOptions, setText } from "./dom.js";
import { select, state } from "./state.js";

/** @import { Listing, Row } from "./types.js" */
/**
 * A line of the tree: an entity, or else the link to the next page of `parent`'s children.
 * @typedef {{ key: string, depth: number, parent: string | null, row?: Row, text?: string, next?: number }} Line
 */

const PAGE = 100;

const tree = find("div", "tree");
const search = find("input", "search");
const holding = find("select", "with");
const [back, on] = [find("button", "page-back"), find("button", "page-on")];

/** The components that a match must have. @type {Set<string>} */
const required = new Set();
/** Whether a key is moving through the closed list of components, which fires `change` at each one. */
let stepping = false;
/** The entity that the keys last walked to. Walking on adds no further step for the browser's Back. */
let walkedTo = "";
/** Each open row, with the offset of the children on show. @type {Map<string, number>} */
const open = new Map();
let offset = 0;
/** @type {Line[]} */
let lines = [];

const show = keyedList(tree, (/** @type {Line} */ line) => line.key, createLine);

export async function refreshTree() {
  showFilters();
  const wanted = searchQuery();
  const query = wanted.name !== "" || wanted.with.length > 0 ? wanted : { parent: "none" };
  /** @type {Listing} */
  const { total, entities } = await get("entities", { ...query, offset, limit: PAGE });
  if (offset > 0 && offset >= total) return turnTo(Math.max(0, Math.ceil(total / PAGE) - 1) * PAGE);

  lines = await linesOf(entities, 0, null, "");
  // An entity with no name goes by its components, and the rarest say the most.
  const held = lines.flatMap((line) => line.row?.components ?? []);
  const holders = new Map();
  for (const name of held) holders.set(name, (holders.get(name) ?? 0) + 1);
  for (const { row } of lines) row?.components.sort((one, other) => holders.get(one) - holders.get(other));

  const focused = [...tree.children].findIndex((element) => element === document.activeElement);
  show(lines);
  // The focused row may have left, with its page or with its entity.
  const heir = focused >= 0 && !tree.querySelector(":focus") && (tree.children[focused] ?? tree.lastElementChild);
  if (heir instanceof HTMLElement) heir.focus();
  const stop = tree.querySelector(":focus") ?? tree.querySelector("[aria-selected=true]") ?? tree.firstElementChild;
  for (const element of tree.children) element.setAttribute("tabindex", element === stop ? "0" : "-1");

  setText(find("span", "page-range"), total ? range(offset, entities.length, total) : "No entities");
  back.disabled = offset === 0;
  on.disabled = offset + PAGE >= total;
}

/** What the search box and the chosen components ask for. */
export function searchQuery() {
  return { name: search.value.trim(), with: filters() };
}

/** The component on show in the list filters too, until a key moves on from it. */
function filters() {
  return holding.value ? [...required, holding.value] : [...required];
}

function showFilters() {
  setOptions(holding, "With component…", state.components.filter((name) => !required.has(name)));
  setChildren(find("div", "chips"), filters().map(chip));
}

/** Keeps the component on show as a filter, and frees the list for another. */
function keepFilter() {
  if (holding.value) required.add(holding.value);
  holding.value = "";
  showFilters();
}

/**
 * @param {Row[]} rows
 * @param {number} depth
 * @param {string | null} parent
 * @param {string} above Keeps keys apart, since a match can also be listed under its parent.
 * @returns {Promise<Line[]>}
 */
async function linesOf(rows, depth, parent, above) {
  const branches = rows.map(async (row) => {
    const line = { key: `${above}/${row.id}`, depth, parent, row };
    const asked = open.get(row.id);
    if (asked === undefined || row.children === 0) return [line];
    const from = asked < row.children ? asked : 0;
    /** @type {Listing | Refusal} */
    const children = await orRefusal(get("entities", { parent: row.id, offset: from, limit: PAGE }));
    if (children instanceof Refusal) return [line];
    const below = await linesOf(children.entities, depth + 1, row.id, line.key);
    if (children.total <= PAGE) return [line, ...below];
    const next = from + PAGE < children.total ? from + PAGE : 0;
    const text = `${range(from, children.entities.length, children.total)}: ${next ? "next" : "first"} page`;
    return [line, ...below, { key: `${line.key}/more`, depth: depth + 1, parent: row.id, text, next }];
  });
  return (await Promise.all(branches)).flat();
}

/** @param {Line} line */
function createLine(line) {
  const [twist, name, id] = [make("span", { className: "twist" }), make("span"), make("code")];
  const element = make("div", { className: "row", role: "treeitem", tabIndex: -1 }, twist, name, id);
  element.style.setProperty("--depth", String(line.depth));
  element.ariaLevel = String(line.depth + 1);
  element.onclick = (event) => {
    if (line.row?.children && event.target === twist) setOpen(line.row.id, !open.has(line.row.id));
    else if (line.row) select(line.row.id);
    else if (line.parent) {
      open.set(line.parent, line.next ?? 0);
      state.refresh();
    }
  };
  /** @param {Line} newer */
  const update = (newer) => {
    const { row, text } = (line = newer);
    setText(name, row ? (row.name ?? row.components.join(" ")) : (text ?? ""));
    setText(id, row?.id ?? "");
    name.className = row && row.name !== null ? "name" : "name muted";
    element.title = row?.components.join(", ") ?? "";
    element.ariaSelected = String(row?.id === state.selected);
    element.ariaExpanded = row?.children ? String(open.has(row.id)) : null;
  };
  return { element, update };
}

/** @param {string} name */
function chip(name) {
  return onRemovingClick(make("button", { ariaLabel: `Stop filtering by ${name}` }, `${name} ×`), () => {
    keepFilter();
    required.delete(name);
    holding.focus();
    turnTo(0);
  });
}

/** @type {(from: number, length: number, total: number) => string} */
const range = (from, length, total) => `${count(from + 1)}–${count(from + length)} of ${count(total)}`;

/** @type {(id: string, opened: boolean) => void} */
function setOpen(id, opened) {
  if (opened) open.set(id, 0);
  else open.delete(id);
  state.refresh();
}

/** @param {number} first */
function turnTo(first) {
  offset = first;
  tree.scrollTop = 0;
  state.refresh();
}

/** @param {number} at */
function moveTo(at) {
  const [element, row] = [tree.children[at], lines[at]?.row];
  if (element instanceof HTMLElement) element.focus();
  if (!row) return;
  select(row.id, state.selected === walkedTo);
  walkedTo = row.id;
}

tree.addEventListener("keydown", (event) => {
  const at = [...tree.children].findIndex((element) => element === event.target);
  if (at < 0) return;
  const { row, parent } = lines[at];
  const [closed, opened] = [row?.children && !open.has(row.id), row?.children && open.has(row.id)];
  const toParent = () => moveTo(lines.findLastIndex((line, place) => place < at && line.row?.id === parent));
  const activate = () => /** @type {HTMLElement} */ (event.target).click();
  /** @type {Record<string, () => unknown>} */
  const keys = {
    ArrowDown: () => moveTo(at + 1),
    ArrowUp: () => (at === 0 ? search.focus() : moveTo(at - 1)),
    ArrowRight: () => (row && closed ? setOpen(row.id, true) : opened && moveTo(at + 1)),
    ArrowLeft: () => (row && opened ? setOpen(row.id, false) : toParent()),
    Home: () => moveTo(0),
    End: () => moveTo(lines.length - 1),
    PageUp: () => back.click(),
    PageDown: () => on.click(),
    Enter: activate,
    " ": activate,
  };
  if (!(event.key in keys)) return;
  event.preventDefault();
  keys[event.key]();
});

search.oninput = () => turnTo(0);
search.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  await refreshTree();
  walkedTo = "";
  moveTo(0);
});
holding.onchange = () => {
  if (!stepping) keepFilter();
  turnTo(0);
};
holding.onkeydown = holding.onkeypress = (/** @type {KeyboardEvent} */ event) => {
  if (holding.value && (event.key === "Enter" || event.key === "Escape")) {
    event.preventDefault();
    if (event.key === "Escape") holding.value = "";
    keepFilter();
    return turnTo(0);
  }
  // A closed list changes within the key's own task. A choice from the open list comes later.
  stepping = true;
  setTimeout(() => (stepping = false));
};
holding.onblur = keepFilter;
back.onclick = () => turnTo(Math.max(0, offset - PAGE));
on.onclick = () => turnTo(offset + PAGE);
