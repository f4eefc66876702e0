// The events that the tick on show sent.

import { get, orRefusal, Refusal } from "./api.js";
import { brief, ENTITY, entityLink, pathText } from "./changes.js";
import { count, find, kindList, make, setChildren, setText } from "./dom.js";
import { fieldsOf } from "./fields.js";
import { moment, state } from "./state.js";

/** @import { Events, Json } from "./types.js" */

const PAGE = 50;
const MOST_FIELDS = 20;

const [back, on] = [find("button", "events-back"), find("button", "events-on")];

/** The one type that is listed. @type {string | null} */
let only = null;
let [offset, shown, paged] = [0, "", ""];

const showKinds = kindList(find("div", "events-kinds"), (name) => {
  only = only === name ? null : name;
  state.refresh();
});

export async function refreshEvents() {
  const { tick } = state.status;
  if (paged !== `${tick} ${only}`) [paged, offset] = [`${tick} ${only}`, 0];
  const asked = [moment(), only, offset].join();
  if (asked === shown) return;
  /** @type {Events | Refusal} */
  const answer = await orRefusal(get("events", { tick, name: only, offset, limit: PAGE }));
  const { counts, total, events } = answer instanceof Refusal ? { counts: [], total: 0, events: [] } : answer;
  if (only !== null && !counts.some(({ name }) => name === only)) counts.push({ name: only, count: 0 });
  showKinds(counts.map((kind) => ({ key: kind.name, name: kind.name, amount: count(kind.count), on: kind.name === only })));
  const none = only === null ? `Tick ${tick} sent no registered event.` : `Tick ${tick} sent no ${only}.`;
  setText(find("p", "events-note"), answer instanceof Refusal ? answer.message : total ? "" : none);
  setChildren(find("div", "events-list"), events.map(({ name, value }) => block(name, value)));
  [back.disabled, on.disabled] = [offset === 0, offset + PAGE >= total];
  find("div", "events-pager").hidden = back.disabled && on.disabled;
  shown = asked;
}

/** @type {(name: string, value: Json) => Node} */
function block(name, value) {
  const fields = fieldsOf(value);
  const lines = (fields.length > MOST_FIELDS ? [{ pointer: "", value }] : fields).map((field) => {
    const id = typeof field.value === "string" && ENTITY.test(field.value) ? field.value : null;
    const shown = make("span", {}, id ? entityLink({ id, name: null }) : brief(field.value));
    return make("div", { className: "delta" }, make("span", {}, pathText(field.pointer)), shown);
  });
  return make("div", { className: "change" }, make("strong", {}, name), ...lines);
}

/** @param {number} first */
function turnTo(first) {
  offset = Math.max(0, first);
  find("section", "events").scrollTop = 0;
  state.refresh();
}

back.onclick = () => turnTo(offset - PAGE);
on.onclick = () => turnTo(offset + PAGE);
