// What changed between two ticks.

import { get, orRefusal, Refusal, toJson } from "./api.js";
import { find, make, setChildren, setText } from "./dom.js";
import { moment, select, state } from "./state.js";

/** @import { Change, Changes, Json, Label, NamedChange } from "./types.js" */

const PAGE = 50;
const LONGEST_VALUE = 160;

const [from, to, only] = [find("input", "from"), find("input", "to"), find("input", "only")];
const [back, on] = [find("button", "changes-back"), find("button", "changes-on")];

/** Where each page up to the one on show starts. */
let cursors = [0];
let [shown, compared] = ["", ""];

export async function refreshChanges() {
  const { tick, paused } = state.status;
  const later = to.value === "" ? tick : to.valueAsNumber;
  const earlier = from.value === "" ? Math.max(0, later - 1) : from.valueAsNumber;
  [from.placeholder, to.placeholder] = [String(earlier), String(later)];
  const following = to.value === "";
  if (following && !paused) return show([], "Pause, or name two ticks, to see what changed between them.", null);

  const query = { from: earlier, to: later, entity: only.checked ? state.selected : null };
  if (compared !== JSON.stringify(query)) [compared, cursors] = [JSON.stringify(query), [0]];
  const asked = [compared, cursors, paused ? moment() : state.status.edits].join();
  if (asked === shown) return;
  /** @type {Changes | Refusal} */
  const changes = await orRefusal(get("changes", { ...query, cursor: cursors.at(-1), limit: PAGE }));
  if (changes instanceof Refusal) {
    show([], changes.message, null);
  } else {
    const blocks = changes.entities.map((entity) => {
      const tag = make("span", { className: `tag ${entity.change}` }, entity.change === "changed" ? "" : entity.change);
      return block([entityLink(entity), tag], entity.components);
    });
    if (changes.resources.length) blocks.unshift(block([make("strong", {}, "Resources")], changes.resources));
    const nothing = changes.next === null && cursors.length === 1 ? "Nothing changed." : "No changes on this page.";
    show(blocks, blocks.length ? "" : nothing, changes.next);
  }
  shown = asked;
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

/**
 * One line for each field that differs.
 * @param {string} name
 * @param {Change} change
 */
export function changeLines(name, { change, fields }) {
  /** @type {(path: string, ...rest: (Node | string)[]) => Node} */
  const line = (path, ...rest) =>
    make("div", { className: "delta" }, make("span", {}, path), make("span", {}, ...rest));
  const text = (/** @type {Json | undefined} */ value) => {
    const json = value === undefined ? "none" : toJson(value);
    return json.length > LONGEST_VALUE ? `${json.slice(0, LONGEST_VALUE)}…` : json;
  };
  if (change === "added") return [line(name, make("ins", {}, `+ ${text(fields[0]?.after)}`))];
  if (change === "removed") return [line(name, make("del", {}, `− ${text(fields[0]?.before)}`))];
  const lines = fields.map(({ field, before, after }) =>
    line(name + pathText(field, name !== ""), make("del", {}, `${text(before)} → `), make("ins", {}, text(after))),
  );
  return change === "changed" ? lines : [line(name, make("ins", {}, change)), ...lines];
}

from.oninput = to.oninput = only.onchange = () => state.refresh();
back.onclick = () => turnTo(cursors.slice(0, -1));
