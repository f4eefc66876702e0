// A component or resource as a card: one input for each field, and the systems that wrote it.

import { bodyOf, get, orRefusal, Refusal, routeOf, toJson } from "./api.js";
import { changeLines, ENTITY, pathText } from "./changes.js";
import { icon, keyedList, make, onRemovingClick, setChildren, setText } from "./dom.js";
import { isSought, toggleFinder } from "./find.js";
import { isPlotted, togglePlot } from "./plot.js";
import { act, moment, problem, select, state } from "./state.js";

/** @import { Change, Item, Json, Owner, Writers } from "./types.js" */
/** @typedef {{ pointer: string, value: Json }} Field */

/** A part with more fields than this is edited as one JSON text. */
const MOST_ROWS = 100;

let serial = 0;

/**
 * The leaves of a value, each under its JSON pointer.
 * @param {Json} value
 * @returns {Field[]}
 */
export function fieldsOf(value, pointer = "") {
  const entries = value !== null && typeof value === "object" ? Object.entries(value) : [];
  if (entries.length === 0 || entries.length > MOST_ROWS) return [{ pointer, value }];
  const step = (/** @type {string} */ key) => key.replaceAll("~", "~0").replaceAll("/", "~1");
  const parts = entries.map(([key, inner]) => ({ pointer: `${pointer}/${step(key)}`, value: inner }));
  const leaves = parts.flatMap((part) => fieldsOf(part.value, part.pointer));
  return leaves.length > MOST_ROWS ? parts : leaves;
}

/** @param {Json} value */
function kindOf(value) {
  if (typeof value === "string") return ENTITY.test(value) ? "entity" : "string";
  if (typeof value === "number" || typeof value === "bigint") return "number";
  return typeof value === "boolean" ? "boolean" : "json";
}

/**
 * @param {Owner} owner
 * @param {() => string} title
 * @param {Field} field
 */
function createField(owner, title, { pointer, value }) {
  const [kind, id, path] = [kindOf(value), `field-${serial++}`, pathText(pointer)];
  const error = make("span", { className: "error", id: `${id}-error`, role: "alert" });
  const input = make("input", { id, type: kind === "boolean" ? "checkbox" : "text", spellcheck: false });
  input.autocomplete = "off";
  input.setAttribute("aria-describedby", error.id);

  /** While it is set, the input holds the user's text and does not follow the world. */
  let edited = false;
  const setEdited = (/** @type {boolean} */ now) => input.classList.toggle("edited", (edited = now));
  const textOf = () => (kind === "entity" ? String(value) : toJson(value));
  const drop = () => {
    setEdited(false);
    setText(error, "");
    input.ariaInvalid = null;
    input.value = textOf();
  };
  const apply = async (/** @type {string} */ body) => {
    setEdited(true);
    const made = await act(error, "PUT", routeOf(owner), { field: pointer }, body);
    input.ariaInvalid = made ? null : "true";
    setEdited(!made && kind !== "boolean");
  };
  input.oninput = () => (kind === "boolean" ? apply(String(input.checked)) : setEdited(true));
  input.onblur = () => input.ariaInvalid || drop();
  input.onfocus = () => edited || input.select();
  input.onkeydown = (event) => {
    if (event.key === "Enter" && edited) apply(bodyOf(input.value));
    if (event.key === "Escape") drop();
  };

  const button = make("button", { className: "quiet", hidden: kind !== "number" && kind !== "entity" });
  if (kind === "entity") {
    button.append(icon("M3 8h10M9 4l4 4-4 4"));
    button.title = "Go to this entity";
    button.onclick = () => select(String(value));
  } else {
    button.append(icon("M2 12l4-6 3 4 5-7"));
    button.title = `Plot ${path || "the value"}`;
    button.onclick = () => togglePlot(owner, pointer, title() + pathText(pointer, true));
  }

  const finder = make("button", { className: "quiet", title: `Find when ${path || "the value"} changes` });
  finder.append(icon("M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3 3"));
  finder.onclick = () => toggleFinder(owner, pointer, title() + pathText(pointer, true), kind === "number");

  const label = make("label", { htmlFor: id, title: path }, path || "value");
  const element = make("div", { className: "field" }, label, input, button, finder, error);
  /** @param {Field} field */
  const update = (field) => {
    value = field.value;
    if (kind === "number") button.ariaPressed = String(isPlotted(owner, pointer));
    finder.ariaPressed = String(isSought(owner, pointer));
    if (edited) return;
    input.checked = value === true;
    if (input.value === textOf()) return;
    input.value = textOf();
    // Typing then replaces the value, however often it changes.
    if (document.activeElement === input) input.select();
  };
  return { element, update };
}

/**
 * The answer to "which systems changed this in the current tick?", kept up to date while it is open.
 * @param {Owner} owner
 */
function createWriters(owner) {
  const element = make("div", { className: "writers", hidden: true, ariaLive: "polite" });
  const title = "Run this tick again, system by system";
  const button = make("button", { className: "quiet", ariaPressed: "false", title }, "Who wrote this?");
  let shown = "";
  button.onclick = () => {
    element.hidden = !element.hidden;
    button.ariaPressed = String(!element.hidden);
    shown = "";
    if (!element.hidden) act(problem, "POST", "pause");
  };

  /** @type {(who: string, change: Change) => Node} */
  const writer = (who, change) =>
    make("div", { className: "writer" }, make("strong", {}, who), make("div", {}, ...changeLines("", change)));
  const note = (/** @type {string} */ text) => make("p", { className: "muted" }, text);

  const refresh = async () => {
    if (element.hidden || shown === moment()) return;
    const asked = moment();
    setChildren(element, await explain());
    shown = asked;
  };
  const explain = async () => {
    if (!state.status.paused) return [note("Pause to see which systems wrote this.")];
    /** @type {Writers | Refusal} */
    const answer = await orRefusal(get(`${routeOf(owner)}/writers`, { tick: state.status.tick }));
    if (answer instanceof Refusal) return [note(answer.message)];
    const { tick, systems, outside } = answer;
    return [
      note(systems.length ? `In tick ${tick}, changed by` : `No system changed it in tick ${tick}.`),
      ...systems.map((change) =>
        writer(change.observer ? `${change.observer}, set off by ${change.system}` : change.system, change),
      ),
      ...(outside ? [note("The record differs from this rerun, as it does after an edit:"), writer("", outside)] : []),
    ];
  };
  return { element, button, refresh };
}

/**
 * Returns a function that shows components or resources in `parent`.
 * @param {HTMLElement} parent
 * @param {(name: string) => Owner} ownerOf
 * @param {(name: string) => string} titleOf What a plot calls it.
 */
export function cardList(parent, ownerOf, titleOf) {
  /** @type {Promise<void>[]} */
  let pending = [];

  /** @param {Item} item */
  const create = ({ name, registered }) => {
    const owner = ownerOf(name);
    const route = routeOf(owner);
    const [remark, fields] = [make("span", { className: "remark" }), make("div", { className: "fields" })];
    const error = make("p", { className: "error", role: "alert" });
    const writers = createWriters(owner);
    const enabled = make("input", { type: "checkbox", title: "Enabled", ariaLabel: `${name} is enabled` });
    enabled.onchange = () => act(error, "POST", `${route}/${enabled.checked ? "enable" : "disable"}`);
    const remove = make("button", { className: "quiet danger", title: "Remove", ariaLabel: `Remove ${name}` }, "×");
    onRemovingClick(remove, () => act(error, "DELETE", route));
    enabled.hidden = remove.hidden = !registered || "resource" in owner;
    writers.button.hidden = !registered;

    const top = make("div", { className: "top" }, enabled, make("h3", {}, name), remark, writers.button, remove);
    const element = make("section", { className: "card", ariaLabel: name }, top, error, fields, writers.element);
    const showFields = keyedList(
      fields,
      (/** @type {Field} */ field) => `${kindOf(field.value)} ${field.pointer}`,
      (field) => createField(owner, () => titleOf(name), field),
      element,
    );
    /** @param {Item} item */
    const update = (item) => {
      enabled.checked = item.enabled !== false;
      element.classList.toggle("off", !enabled.checked);
      setText(remark, item.error ?? (!registered ? "not registered" : enabled.checked ? "" : "disabled"));
      // A marker has nothing to edit.
      const bare = item.value === undefined || item.marker;
      showFields(bare ? [] : fieldsOf(item.value ?? null));
      pending.push(writers.refresh());
    };
    return { element, update };
  };

  const seen = new Map();
  const show = keyedList(parent, (/** @type {Item} */ item) => String(seen.get(item)), create, parent);
  return async (/** @type {Item[]} */ items) => {
    // Types that are not registered may share a Rust name.
    seen.clear();
    items.forEach((item, at) => seen.set(item, item.registered ? routeOf(ownerOf(item.name)) : `${at} ${item.name}`));
    pending = [];
    show(items);
    await Promise.all(pending);
  };
}
