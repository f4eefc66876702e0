// Numeric fields over the history, drawn above the timeline and on its scale.

import { get, orRefusal, Refusal, routeOf } from "./api.js";
import { find, keyedList, make, onRemovingClick } from "./dom.js";
import { state } from "./state.js";
import { seek } from "./timeline.js";

/** @import { Owner, Plot, Series } from "./types.js" */

const MOST_SERIES = 4;
/** Half the width of the slider's thumb, so that a tick is at the same place on both. */
const INSET = 8;

const [canvas, legend] = [find("canvas", "plot"), find("div", "legend")];

/** @type {(owner: Owner, field: string) => string} */
const keyOf = (owner, field) => `${routeOf(owner)} ${field}`;

/** @type {(owner: Owner, field: string) => boolean} */
export const isPlotted = (owner, field) => state.plotted.some((series) => series.key === keyOf(owner, field));

/** @type {(owner: Owner, field: string, label: string) => void} */
export function togglePlot(owner, field, label) {
  const key = keyOf(owner, field);
  const others = state.plotted.filter((series) => series.key !== key);
  state.plotted = isPlotted(owner, field) ? others : [...others, { key, label, owner, field }].slice(-MOST_SERIES);
  state.refresh();
}

/** @typedef {Series & { at: number, ticks: number[], values: (number | null)[] }} Curve */

const showLegend = keyedList(
  legend,
  (/** @type {Curve} */ curve) => curve.key,
  ({ label, owner, field }) => {
    const close = make("button", { className: "quiet", ariaLabel: `Stop plotting ${label}` }, "×");
    onRemovingClick(close, () => togglePlot(owner, field, label));
    const element = make("div", {}, make("span", { title: label }, label), close);
    return { element, update: ({ at }) => void (element.className = `series series-${at}`) };
  },
  find("div", "transport"),
);

export async function refreshPlot() {
  const curves = state.plotted.map(async (series, at) => {
    /** @type {Plot | Refusal} */
    const plot = await orRefusal(get(`${routeOf(series.owner)}/plot`, { field: series.field }));
    const { ticks, values } = plot instanceof Refusal ? { ticks: [], values: [] } : plot;
    return { ...series, at, ticks, values: values.map((value) => (value === null ? null : Number(value))) };
  });
  draw(await Promise.all(curves));
}

/** @param {Curve[]} curves */
function draw(curves) {
  showLegend(curves);
  const [pen, { history, tick }] = [canvas.getContext("2d"), state.status];
  if (!pen || !history || curves.length === 0) return;
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  const span = Math.max(1, history.last - history.first);
  const xOf = (/** @type {number} */ at) => INSET + ((at - history.first) / span) * (width - 2 * INSET);
  const ink = getComputedStyle(canvas);
  [pen.font, pen.lineJoin, pen.lineCap, pen.lineWidth] = [`11px ${ink.fontFamily}`, "round", "round", 1.5];

  // Each curve has a scale of its own, whose ends are written in its colour.
  let labelsEnd = INSET;
  for (const { at, ticks, values } of curves) {
    const known = values.filter((value) => value !== null);
    if (known.length === 0) continue;
    const [least, most] = [Math.min(...known), Math.max(...known)];
    const yOf = (/** @type {number} */ value) =>
      height - 16 - (most > least ? (value - least) / (most - least) : 0.5) * (height - 32);
    pen.strokeStyle = pen.fillStyle = getComputedStyle(legend.children[at]).color;
    pen.beginPath();
    values.forEach((value, sample) => {
      if (value === null) return;
      if ((values[sample - 1] ?? null) === null) pen.moveTo(xOf(ticks[sample]) - 0.5, yOf(value));
      pen.lineTo(xOf(ticks[sample]), yOf(value));
    });
    pen.stroke();
    const now = values[ticks.indexOf(tick)] ?? null;
    if (now !== null) {
      pen.beginPath();
      pen.arc(xOf(tick), yOf(now), 3.5, 0, 2 * Math.PI);
      pen.fill();
    }
    const [top, bottom] = [most, least].map((value) => String(Number(value.toPrecision(5))));
    pen.fillText(top, labelsEnd, 10);
    pen.fillText(bottom, labelsEnd, height - 2);
    labelsEnd += 12 + Math.max(pen.measureText(top).width, pen.measureText(bottom).width);
  }

  pen.fillStyle = getComputedStyle(find("button", "play")).backgroundColor;
  pen.fillRect(xOf(tick) - 0.5, 0, 1, height);
  pen.globalAlpha = 0.06;
  pen.fillRect(INSET, 0, xOf(tick) - INSET, height);
}

/** @param {PointerEvent} event */
function scrub(event) {
  const { history } = state.status;
  if (!history || event.buttons !== 1) return;
  canvas.setPointerCapture(event.pointerId);
  const share = Math.min(1, Math.max(0, (event.offsetX - INSET) / (canvas.clientWidth - 2 * INSET)));
  seek(Math.round(history.first + share * (history.last - history.first)));
}

for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) canvas.addEventListener(type, scrub);
