// What changed between two ticks.

import { get, orRefusal, Refusal, toJson } from "./api.js";
import { count, find, kindList, make, setChildren, setText } from "./dom.js";
import { moment, select, state } from "./state.js";

/** @import { Change, ChangeCounts, Changes, Json, Label, NamedChange } from "./types.js" */

const PAGE = 50;
const LONGEST_VALUE = 160;
/** The counts stop after this many pages, and are then shown as a least. */
const MOST_COUNT_PAGES = 4;
export const ENTITY = /^\d+v\d+$/;

const [from, to, only] = [find("input", "from"), find("input", "to"), find("input", "only")];
const [back, on] = [find("button", "changes-back"), find("button", "changes-on")];

/** Where each page up to the one on show starts. */
let cursors = [0];
let [shown, compared, counted] = ["", "", ""];
/** What became of the entities on show, and which of their components is listed. */
const filter = { change: /** @type {string | null} */ (null), component: /** @type {string | null} */ (null) };
/** The counts by `change` or `component`, a space and the name. @type {Map<string, number>} */
let counts = new Map();
let countsArePartial = false;

const showKinds = kindList(find("div", "changes-kinds"), (key) => {
  const [part, name] = partsOf(key);
  filter[part] = filter[part] === name ? null : name;
  state.refresh();
});

/** @type {(key: string) => ["change" | "component", string]} */
const partsOf = (key) => [key.startsWith("change ") ? "change" : "component", key.slice(key.indexOf(" ") + 1)];

/** @param {{ from: number, to: number }} ticks */
async function countChanges(ticks) {
  counts = new Map();
  const add = (/** @type {string} */ key, /** @type {number} */ more) => counts.set(key, (counts.get(key) ?? 0) + more);
  /** @type {number | null} */
  let cursor = 0;
  for (let page = 0; page < MOST_COUNT_PAGES && cursor !== null; page++) {
    /** @type {ChangeCounts | Refusal} */
    const answer = await orRefusal(get("changes/counts", { ...ticks, cursor }));
    if (answer instanceof Refusal) break;
    for (const name of ["spawned", "despawned", "changed"]) add(`change ${name}`, answer.entities[name]);
    for (const { name, count } of answer.components) add(`component ${name}`, count);
    cursor = answer.next;
  }
  countsArePartial = cursor !== null;
}

/** A filter that is on stays on show, even where it matches nothing, so that it can be turned off. */
function showCounts() {
  const chosen = Object.entries(filter).flatMap(([part, name]) => (name === null ? [] : [`${part} ${name}`]));
  const kinds = [...new Set([...counts.keys(), ...chosen])].map((key) => {
    const amount = count(counts.get(key) ?? 0) + (countsArePartial ? "+" : "");
    return { key, name: partsOf(key)[1], amount, on: chosen.includes(key) };
  });
  showKinds(kinds);
}

export async function refreshChanges() {
  const { tick, paused } = state.status;
  const later = to.value === "" ? tick : to.valueAsNumber;
  const earlier = from.value === "" ? Math.max(0, later - 1) : from.valueAsNumber;
  [from.placeholder, to.placeholder] = [String(earlier), String(later)];
  const following = to.value === "";
  if (following && !paused) {
    showKinds([]);
    return show([], "Pause, or name two ticks, to see what changed between them.", null);
  }

  const query = { from: earlier, to: later, entity: only.checked ? state.selected : null, ...filter };
  if (compared !== JSON.stringify(query)) [compared, cursors] = [JSON.stringify(query), [0]];
  const version = paused ? moment() : state.status.edits;
  const asked = [compared, cursors, version].join();
  if (asked === shown) return;
  /** @type {Changes | Refusal} */
  const changes = await orRefusal(get("changes", { ...query, cursor: cursors.at(-1), limit: PAGE }));
  if (changes instanceof Refusal) {
    showKinds([]);
    show([], changes.message, null);
  } else {
    const blocks = changes.entities.map((entity) => {
      const tag = make("span", { className: `tag ${entity.change}` }, entity.change === "changed" ? "" : entity.change);
      return block([entityLink(entity), tag], entity.components);
    });
    if (changes.resources.length) blocks.unshift(block([make("strong", {}, "Resources")], changes.resources));
    const none = filter.change || filter.component ? "No change is of that kind." : "Nothing changed.";
    const nothing = changes.next === null && cursors.length === 1 ? none : "No changes on this page.";
    show(blocks, blocks.length ? "" : nothing, changes.next);
    if (counted !== [earlier, later, version].join()) await countChanges({ from: earlier, to: later });
    counted = [earlier, later, version].join();
    showCounts();
  }
  // A running game may yet reach the tick that was refused.
  if (paused || !(changes instanceof Refusal)) shown = asked;
}

/** @type {(blocks: Node[], note: string, next: number | null) => void} */
function show(blocks, note, next) {
  shown = "";
  setChildren(find("div", "changes-list"), blocks);
  setText(find("p", "changes-note"), note);
  back.disabled = cursors.length === 1;
  on.disabled = next === null;
  on.onclick = () => turnTo([...cursors.filter((cursor) => cursor !== next), next ?? 0]);
  find("div", "changes-pager").hidden = back.disabled && on.disabled;
}

/** @param {number[]} pages */
function turnTo(pages) {
  cursors = pages.length ? pages : [0];
  find("section", "changes").scrollTop = 0;
  state.refresh();
}

/** @type {(heading: Node[], changes: NamedChange[]) => Node} */
function block(heading, changes) {
  const lines = changes.flatMap((change) => changeLines(change.name, change));
  return make("div", { className: "change" }, ...heading, ...lines);
}

/** @param {Label} entity */
export function entityLink({ id, name }) {
  return make("button", { className: "link", title: id, onclick: () => select(id) }, name ?? id);
}

/**
 * A JSON pointer as Rust would write it: `/wheels/2/radius` is `wheels[2].radius`.
 * @param {string} pointer
 * @param {boolean} continued Whether it follows a name.
 */
export function pathText(pointer, continued = false) {
  const steps = pointer.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return steps.map((step, at) => (/^\d+$/.test(step) ? `[${step}]` : at || continued ? `.${step}` : step)).join("");
}

/** @param {Json | undefined} value */
export function brief(value) {
  const json = value === undefined ? "none" : toJson(value);
  return json.length > LONGEST_VALUE ? `${json.slice(0, LONGEST_VALUE)}…` : json;
}

/**
 * One line for each field that differs.
 * @param {string} name
 * @param {Change} change
 */
export function changeLines(name, { change, fields }) {
  /** @type {(path: string, ...rest: (Node | string)[]) => Node} */
  const line = (path, ...rest) =>
    make("div", { className: "delta" }, make("span", {}, path), make("span", {}, ...rest));
  if (change === "added") return [line(name, make("ins", {}, `+ ${brief(fields[0]?.after)}`))];
  if (change === "removed") return [line(name, make("del", {}, `− ${brief(fields[0]?.before)}`))];
  const lines = fields.map(({ field, before, after }) =>
    line(name + pathText(field, name !== ""), make("del", {}, `${brief(before)} → `), make("ins", {}, brief(after))),
  );
  return change === "changed" ? lines : [line(name, make("ins", {}, change)), ...lines];
}

from.oninput = to.oninput = only.onchange = () => state.refresh();
back.onclick = () => turnTo(cursors.slice(0, -1));
