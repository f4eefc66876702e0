// The chosen entity: its components, and adding, removing and despawning.

import { bodyOf, get, orRefusal, Refusal, routeOf } from "./api.js";
import { entityLink } from "./changes.js";
import { find, onRemovingClick, passFocus, setChildren, setOptions, setText } from "./dom.js";
import { refreshEdges } from "./edges.js";
import { cardList } from "./fields.js";
import { act, state } from "./state.js";

/** @import { Entity } from "./types.js" */

const [view, absent] = [find("div", "entity"), find("p", "no-entity")];
const [error, addError] = [find("p", "entity-error"), find("p", "add-error")];
const [addName, addValue] = [find("select", "add-name"), find("input", "add-value")];

/** The entity on show. @type {Entity} */
let shown = { id: "", name: null, parent: null, components: [] };

const showCards = cardList(
  find("div", "components"),
  (component) => ({ entity: shown.id, component }),
  (component) => `${shown.name ?? shown.id} ${component}`,
);

export async function refreshEntity() {
  if (!state.selected) return showAbsence("Choose an entity to see and edit its components.");
  /** @type {Entity | Refusal} */
  const entity = await orRefusal(get(`entities/${state.selected}`));
  if (entity instanceof Refusal) {
    return showAbsence(`At tick ${state.status.tick}, ${entity.message}.\nThe timeline may reach a tick that has it.`);
  }
  const focused = find("main", "chosen").contains(document.activeElement);
  [view.hidden, absent.hidden] = [false, true];

  if (entity.id !== shown.id) for (const place of [error, addError]) setText(place, "");
  shown = entity;
  setText(find("h2", "entity-name"), entity.name ?? "Entity");
  setText(find("code", "entity-id"), entity.id);
  setChildren(find("span", "entity-parent"), entity.parent ? [new Text("child of "), entityLink(entity.parent)] : []);
  const held = new Set(entity.components.filter((item) => item.registered).map((item) => item.name));
  setOptions(addName, "Add a component…", state.components.filter((name) => !held.has(name)));
  const cards = showCards(entity.components);
  if (focused && !view.contains(document.activeElement)) passFocus(find("h2", "entity-name"));
  await Promise.all([cards, refreshEdges(entity.id)]);
}

/** @param {string} why */
function showAbsence(why) {
  const focused = view.contains(document.activeElement);
  [view.hidden, absent.hidden] = [true, false];
  setText(absent, why);
  if (focused) passFocus(absent);
}

onRemovingClick(find("button", "despawn"), () => act(error, "DELETE", `entities/${shown.id}`));
addName.onchange = () => setText(addError, "");
find("form", "add").onsubmit = async (event) => {
  event.preventDefault();
  const route = routeOf({ entity: shown.id, component: addName.value });
  const body = addValue.value.trim() === "" ? "" : bodyOf(addValue.value);
  if (await act(addError, "POST", route, {}, body)) addValue.value = "";
};
