// Pausing, stepping and scrubbing.

import { find, setText } from "./dom.js";
import { act, problem, state } from "./state.js";

const [slider, tick, play] = [find("input", "timeline"), find("input", "tick"), find("button", "play")];
const undoButton = find("button", "undo");

/** Where the user is heading. Of the ticks passed while a seek is under way, only the last is sent. */
let wanted = /** @type {number | null} */ (null);
/** The tick of the last seek, until a status from after it has arrived. */
let reached = /** @type {{ tick: number, status: unknown } | null} */ (null);
let [typing, held] = [false, false];

export function showTimeline() {
  const { history, history_error, paused, undo } = state.status;
  const [first, last] = [history?.first ?? state.status.tick, history?.last ?? state.status.tick];
  if (reached && (reached.tick === state.status.tick || reached.status !== null)) reached = null;
  else if (reached) reached.status = state.status;
  [slider.min, slider.max, slider.disabled] = [String(first), String(last), !history];
  if (!held) slider.value = String(position());
  if (!typing && tick.value !== String(position())) {
    tick.value = String(position());
    if (document.activeElement === tick) tick.select();
  }
  play.ariaLabel = paused ? "Play" : "Pause";
  // It is not `disabled`, which would take the focus from it after the last undo.
  undoButton.ariaDisabled = String(undo === null);
  undoButton.title = undo === null ? "No edit to undo" : `Go back to tick ${undo}, as it was before the last edit (U)`;
  setText(find("span", "first"), String(first));
  setText(find("span", "last"), String(last));
  const branches = position() < last ? "Playing or editing from here drops the later ticks" : "";
  setText(find("span", "timeline-note"), history_error ? `No history: ${history_error}` : branches);
}

/** The tick on show, or the one that is about to be. */
export function position() {
  return wanted ?? reached?.tick ?? state.status.tick;
}

/** @param {number} to */
export async function seek(to) {
  const busy = wanted !== null;
  wanted = to;
  if (busy) return;
  for (let sent = null; sent !== wanted; ) {
    sent = wanted;
    reached = (await act(problem, "POST", "seek", { tick: sent })) ? { tick: sent, status: null } : null;
  }
  wanted = null;
}

export function togglePause() {
  state.status.paused = !state.status.paused;
  return act(problem, "POST", state.status.paused ? "pause" : "play");
}

export function stepBack() {
  const { paused, history } = state.status;
  if (!paused) return togglePause();
  if (history && position() > history.first) return seek(position() - 1);
}

/** Follows the history while there is one, and runs a new tick at its end. */
export function stepOn() {
  const { paused, history } = state.status;
  if (paused && history && position() < history.last) return seek(position() + 1);
  reached = null;
  return act(problem, "POST", "step");
}

export function undoEdit() {
  if (undoButton.ariaDisabled === "true") return;
  reached = null;
  return act(problem, "POST", "undo");
}

undoButton.onclick = undoEdit;
find("button", "back").onclick = stepBack;
find("button", "step").onclick = stepOn;
play.onclick = togglePause;
slider.oninput = () => seek(slider.valueAsNumber);
slider.onpointerdown = () => (held = true);
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (held = false));
tick.oninput = () => (typing = true);
tick.onblur = () => (typing = false);
tick.onchange = () => {
  typing = false;
  if (tick.value !== "") seek(tick.valueAsNumber);
};
