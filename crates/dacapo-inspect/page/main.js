// Starts the page, and keeps it up to date.

import { connection, get, send } from "./api.js";
import { count, find, make, messageOf, setText } from "./dom.js";
import { refreshEntity } from "./entity.js";
import { findAgain, showWatches } from "./find.js";
import { openPanel, refreshPanel } from "./panels.js";
import { refreshPlot } from "./plot.js";
import { problem, state } from "./state.js";
import { seek, showTimeline, stepBack, stepOn, togglePause, undoEdit } from "./timeline.js";
import { refreshTree } from "./tree.js";

/** @import { Status, Types } from "./types.js" */

/** Milliseconds between refreshes. A slow one is followed by a longer rest, to leave the game its time. */
const REST = { running: 100, paused: 400, away: 2000, longest: 1000 };
const STALLED = "The program is busy or stopped. These are the last values that it sent.";

const mode = find("span", "mode");
let [busy, stale, away, stalled, timer] = [false, false, true, false, 0];

async function refresh() {
  clearTimeout(timer);
  stale = busy;
  if (busy || document.hidden) return;
  [busy, stalled] = [true, false];
  const start = performance.now();
  try {
    if (away) state.components = /** @type {Types} */ (await get("types")).components;
    state.status = /** @type {Status} */ (await get("status"));
    if (away || problem.textContent === STALLED) setText(problem, "");
    away = false;
    showStatus();
    showTimeline();
    showWatches();
    await Promise.all([refreshEntity(), refreshTree(), refreshPanel(), refreshPlot()]);
  } catch (error) {
    away = true;
    setText(mode, "disconnected");
    setText(problem, error instanceof TypeError ? "The program does not answer. Has it ended?" : messageOf(error));
  }
  document.body.classList.toggle("away", away);
  busy = false;
  const rest = away ? REST.away : state.status.paused ? REST.paused : REST.running;
  const earned = Math.min(REST.longest, 2 * (performance.now() - start));
  // Some of what is on show may be from before a stall.
  timer = setTimeout(refresh, stale || stalled ? 0 : Math.max(rest, earned));
}

/** The request stays out, so that its answer comes the moment that the program goes on. */
function showStall() {
  stalled = true;
  document.body.classList.add("away");
  setText(mode, "not answering");
  setText(problem, STALLED);
}

function showStatus() {
  const { title, tick, paused, entities, history, note } = state.status;
  const behind = (history?.last ?? tick) - tick;
  document.title = `${title} · dacapo inspector`;
  document.body.classList.toggle("paused", paused);
  setText(find("span", "title"), title);
  setText(find("span", "census"), `${count(entities)} ${entities === 1 ? "entity" : "entities"}`);
  const past = `${count(behind)} ${behind === 1 ? "tick" : "ticks"} in the past`;
  setText(mode, !paused ? "running" : behind > 0 ? past : "paused");
  find("div", "note").hidden = !note;
  setText(find("button", "note-tick"), note ? `Tick ${note.tick}` : "");
  setText(find("span", "note-text"), note?.text ?? "");
}

async function download() {
  try {
    const response = await send("GET", "save");
    const name = /"(.*)"/.exec(response.headers.get("content-disposition") ?? "")?.[1];
    const href = URL.createObjectURL(await response.blob());
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    setText(problem, messageOf(error));
  }
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  p: togglePause,
  ",": stepBack,
  ".": stepOn,
  u: undoEdit,
  t: () => find("input", "timeline").focus(),
  "/": () => find("input", "search").select(),
  "?": () => find("div", "keys").togglePopover(),
  1: () => openPanel(0),
  2: () => openPanel(1),
  3: () => openPanel(2),
  4: () => openPanel(3),
  5: () => openPanel(4),
  6: () => openPanel(5),
  "[": () => findAgain("previous"),
  "]": () => findAgain("next"),
};

document.addEventListener("keydown", (event) => {
  const typing = document.activeElement?.matches("select, input:not([type=checkbox], [type=range])");
  const action = KEYS[event.key.toLowerCase()];
  if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
document.addEventListener("visibilitychange", refresh);
find("button", "save").onclick = download;
find("button", "note-tick").onclick = () => state.status.note && seek(state.status.note.tick);
connection.onstall = showStall;
state.refresh = refresh;
refresh();
