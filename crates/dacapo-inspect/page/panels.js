// The tabs about the whole world: changes, resources, systems, memory, events and the map.

import { get, orRefusal, Refusal } from "./api.js";
import { refreshChanges } from "./changes.js";
import { count, find, make, setChildren } from "./dom.js";
import { refreshEvents } from "./events.js";
import { cardList } from "./fields.js";
import { refreshMap } from "./map.js";
import { state } from "./state.js";

/** @import { Memory, Systems } from "./types.js" */

/** The tables beyond the largest so many are summed in one row. */
const MOST_TABLES = 100;

const showResources = cardList(find("section", "resources"), (resource) => ({ resource }), (name) => name);

const PANELS = Object.entries({
  changes: refreshChanges,
  resources: async () => showResources((await get("resources")).resources),
  systems: refreshSystems,
  memory: refreshMemory,
  events: refreshEvents,
  map: refreshMap,
}).map(([id, refresh]) => ({ tab: find("button", `tab-${id}`), section: find("section", id), refresh }));

let current = 0;

export function refreshPanel() {
  return PANELS[current].refresh();
}

/** @param {number} index */
export function openPanel(index) {
  current = index;
  for (const [at, { tab, section }] of PANELS.entries()) {
    tab.ariaSelected = String(at === index);
    tab.tabIndex = at === index ? 0 : -1;
    section.hidden = at !== index;
  }
  state.refresh();
}

async function refreshSystems() {
  /** @type {Systems | Refusal} */
  const answer = await orRefusal(get("systems"));
  const section = find("section", "systems");
  if (answer instanceof Refusal) return setChildren(section, [make("p", { className: "error" }, answer.message)]);
  const total = answer.systems.reduce((sum, system) => sum + system.seconds, 0);
  const rows = answer.systems.map(({ name, batch, seconds }) =>
    row(make("code", {}, name), seconds / total, String(batch), duration(seconds)),
  );
  setChildren(section, [
    make("h3", {}, total ? `The last tick: ${duration(total)} in systems` : "Times come with the next tick"),
    table(["System", "Batch", "Time"], rows),
    make("h3", {}, "Plan"),
    make("pre", {}, answer.plan),
  ]);
}

async function refreshMemory() {
  /** @type {Memory} */
  const { tables, sparse, ids, history } = await get("memory");
  const sum = (/** @type {{ bytes: number }[]} */ parts) => parts.reduce((all, part) => all + part.bytes, 0);
  const world = sum(tables) + sum(sparse) + ids;
  /** @type {(name: string, part: { rows: number, bytes: number }) => Node} */
  const part = (name, { rows, bytes }) => row(name, bytes / world, count(rows), size(bytes));
  const rows = tables.slice(0, MOST_TABLES).map((one) => part(one.components.join(", ") || "(no columns)", one));
  const rest = tables.slice(MOST_TABLES);
  if (rest.length) rows.push(row(`${count(rest.length)} more`, sum(rest) / world, "", size(sum(rest))));
  const all = world + history.bytes;
  setChildren(find("section", "memory"), [
    make("h3", {}, `${size(all)} in all`),
    table(["", "Count", "Memory"], [
      row("Entities", world / all, count(state.status.entities), size(world)),
      row("History", history.bytes / all, count(history.records), size(history.bytes)),
    ]),
    make("h3", {}, "Tables"),
    table(["Components", "Rows", "Memory"], rows),
    make("h3", {}, "By entity index"),
    table(["Sparse component", "Rows", "Memory"], [
      ...sparse.map((one) => part(one.component, one)),
      part("(ids and relations)", { rows: state.status.entities, bytes: ids }),
    ]),
  ]);
}

/** @type {(headings: string[], rows: Node[]) => Node} */
function table(headings, rows) {
  return make("table", {}, make("tr", {}, ...headings.map((text) => make("th", {}, text))), ...rows);
}

/** @type {(name: Node | string, share: number, ...cells: string[]) => Node} */
function row(name, share, ...cells) {
  const bar = make("div", { className: "bar" });
  bar.style.setProperty("--share", (share || 0).toFixed(3));
  return make("tr", {}, make("td", {}, name, bar), ...cells.map((text) => make("td", {}, text)));
}

/** @param {number} seconds */
function duration(seconds) {
  return seconds < 1e-3 ? `${(seconds * 1e6).toFixed(1)} µs` : `${(seconds * 1e3).toFixed(2)} ms`;
}

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

for (const [at, { tab }] of PANELS.entries()) {
  tab.onclick = () => openPanel(at);
  tab.onkeydown = ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    openPanel((at + (key === "ArrowLeft" ? PANELS.length - 1 : 1)) % PANELS.length);
    PANELS[current].tab.focus();
  };
}
openPanel(0);
