// Finding the tick at which a field changed or crossed a number, and pausing the game when it next does.

import { get, routeOf } from "./api.js";
import { brief, pathText } from "./changes.js";
import { find, keyedList, make, messageOf, onRemovingClick, setText } from "./dom.js";
import { act, problem, state } from "./state.js";
import { position, seek } from "./timeline.js";

/** @import { Found, Owner, Watch } from "./types.js" */

const [bar, result] = [find("div", "finder"), find("span", "find-result")];
const [kind, number] = [find("select", "find-kind"), find("input", "find-number")];

/** The field that the bar is about. @type {{ route: string, field: string } | null} */
let sought = null;
/** What the page called each field that the bar has been about, for the watches. @type {Map<string, string>} */
const labels = new Map();
/** Searches run one after another, each from where the last one led. */
let searches = Promise.resolve();

/** @type {(owner: Owner, field: string) => boolean} */
export const isSought = (owner, field) => sought?.route === routeOf(owner) && sought.field === field;

/** @type {(owner: Owner, field: string, label: string, numeric: boolean) => void} */
export function toggleFinder(owner, field, label, numeric) {
  if (isSought(owner, field)) return close();
  sought = { route: routeOf(owner), field };
  labels.set(`${sought.route} ${field}`, label);
  setText(find("code", "find-label"), label);
  kind.disabled = !numeric;
  if (!numeric) kind.value = "changes";
  bar.hidden = false;
  showCondition();
  find("button", "find-previous").focus();
  state.refresh();
}

function close() {
  [sought, bar.hidden] = [null, true];
  find("button", "play").focus();
  state.refresh();
}

function showCondition() {
  number.hidden = kind.value !== "crosses";
  setText(result, "");
}

const crosses = () => (kind.value === "crosses" ? number.value : null);

/** @param {"previous" | "next"} direction */
export function findAgain(direction) {
  searches = searches.then(() => search(direction)).catch((error) => setText(result, messageOf(error)));
}

/** @param {"previous" | "next"} direction */
async function search(direction) {
  const began = sought;
  /** @type {number | null} */
  let from = position();
  while (began && began === sought && from !== null) {
    /** @type {Found} */
    const found = await get(`${began.route}/find`, { field: began.field, crosses: crosses(), direction, from });
    if (found.tick !== null) {
      await seek(found.tick);
      return setText(result, `Tick ${found.tick}: ${brief(found.before)} → ${brief(found.after)}`);
    }
    from = found.next;
    const side = direction === "next" ? "later" : "earlier";
    setText(result, from === null ? `At no ${side} tick of the history.` : `Looking at tick ${from}…`);
  }
}

const showList = keyedList(
  find("div", "watches"),
  (/** @type {Watch} */ watch) => String(watch.id),
  ({ id, entity, name, field, crosses }) => {
    const route = routeOf(entity ? { entity, component: name } : { resource: name });
    const label = labels.get(`${route} ${field}`) ?? `${entity ?? ""} ${name}${pathText(field, true)}`.trim();
    const when = `when ${label} ${crosses === null ? "changes" : `crosses ${crosses}`}`;
    const element = make("button", { ariaLabel: `Stop pausing ${when}` }, `Pauses ${when} ×`);
    onRemovingClick(element, () => act(problem, "DELETE", `watches/${id}`));
    return { element, update: () => {} };
  },
  find("div", "transport"),
);

export function showWatches() {
  showList(state.status.watches);
}

kind.onchange = number.oninput = showCondition;
number.addEventListener("keydown", ({ key }) => key === "Enter" && findAgain("previous"));
find("button", "find-previous").onclick = () => findAgain("previous");
find("button", "find-next").onclick = () => findAgain("next");
find("button", "find-close").onclick = close;
find("button", "find-watch").onclick = () =>
  sought && act(result, "POST", `${sought.route}/watch`, { field: sought.field, crosses: crosses() });
