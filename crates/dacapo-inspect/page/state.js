// What the parts of the page share, and the one way to change the program's world.

import { send } from "./api.js";
import { find, messageOf, setText } from "./dom.js";

/** @import { Query } from "./api.js" */
/** @import { Series, Status } from "./types.js" */

export const state = {
  /** @type {Status} */
  status: {
    title: "",
    tick: 0,
    paused: false,
    entities: 0,
    edits: 0,
    undo: null,
    history: null,
    history_error: null,
    note: null,
    watches: [],
  },
  /** The registered components. @type {string[]} */
  components: [],
  /** The id of the chosen entity. @type {string | null} */
  selected: entityInAddress(),
  /** @type {Series[]} */
  plotted: [],
  /** Asks for everything on the page again, now. */
  refresh: () => {},
};

export const problem = find("span", "problem");

function entityInAddress() {
  return /^#\d+v\d+$/.test(location.hash) ? location.hash.slice(1) : null;
}

/**
 * Shows an entity. The browser's Back returns to the one before.
 * @param {string} id
 * @param {boolean} passing Whether the one before was only passed on the way here, so that Back skips it.
 */
export function select(id, passing = false) {
  if (id !== state.selected) history[passing ? "replaceState" : "pushState"](null, "", `#${id}`);
  state.selected = id;
  state.refresh();
}

addEventListener("popstate", () => {
  state.selected = entityInAddress();
  state.refresh();
});

/**
 * Sends a change, and says whether it was made. If not, the reason is put in `place`, and brought into view.
 * @param {Element} place
 * @param {string} method
 * @param {string} route
 * @param {Query} [query]
 * @param {string} [body]
 */
export async function act(place, method, route, query, body) {
  try {
    await send(method, route, query, body);
    setText(place, "");
    return true;
  } catch (error) {
    setText(place, messageOf(error));
    place.scrollIntoView({ block: "nearest" });
    return false;
  } finally {
    state.refresh();
  }
}

/** Names the state of the world and its history, so that costly answers are asked for only when they are stale. */
export function moment() {
  const { tick, history, paused, edits } = state.status;
  return [tick, paused, history?.first, history?.last, edits].join();
}
