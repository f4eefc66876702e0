// The chosen entity's edges, in both directions.

import { get, orRefusal, Refusal } from "./api.js";
import { brief, entityLink } from "./changes.js";
import { count, find, make, setChildren, setText } from "./dom.js";
import { state } from "./state.js";

/** @import { Edge, Edges } from "./types.js" */

const PAGE = 20;
const DIRECTIONS = { out: ["→", "to"], in: ["←", "from"], both: ["↔", "with"] };

const [back, on] = [find("button", "edges-back"), find("button", "edges-on")];
let [offset, paged] = [0, ""];

/**
 * A page of an entity's edges. There are none at a tick that does not have the entity.
 * @type {(id: string, offset: number, limit: number) => Promise<Edges>}
 */
export async function edgesOf(id, offset, limit) {
  /** @type {Edges | Refusal} */
  const answer = await orRefusal(get(`entities/${id}/edges`, { offset, limit }));
  return answer instanceof Refusal ? { total: 0, edges: [] } : answer;
}

/** @type {(id: string) => Promise<void>} */
export async function refreshEdges(id) {
  if (paged !== id) [paged, offset] = [id, 0];
  const { total, edges } = await edgesOf(id, offset, PAGE);
  if (offset > 0 && offset >= total) {
    offset = 0;
    return refreshEdges(id);
  }
  find("section", "edges").hidden = total === 0;
  const range = total > PAGE ? `${count(offset + 1)} to ${count(offset + edges.length)} of ` : "";
  setText(find("span", "edges-range"), range + count(total));
  setChildren(find("div", "edges-list"), edges.map(line));
  [back.disabled, on.disabled] = [offset === 0, offset + PAGE >= total];
  back.hidden = on.hidden = total <= PAGE;
}

/** @param {Edge} edge */
function line({ name, direction, entity, data }) {
  const [sign, word] = DIRECTIONS[direction];
  const arrow = make("span", { role: "img", ariaLabel: word, title: word }, sign);
  const carried = make("span", { className: "muted" }, data === undefined ? "" : brief(data));
  return make("div", { className: "delta" }, make("span", { className: "muted" }, name), arrow, entityLink(entity), carried);
}

/** @param {number} first */
function turnTo(first) {
  offset = Math.max(0, first);
  state.refresh();
}

back.onclick = () => turnTo(offset - PAGE);
on.onclick = () => turnTo(offset + PAGE);
