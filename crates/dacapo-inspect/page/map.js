// The entities as points, by two numeric fields. A click chooses one.

import { get, orRefusal, Refusal } from "./api.js";
import { pathText } from "./changes.js";
import { count, find, make, setChildren, setText } from "./dom.js";
import { edgesOf } from "./edges.js";
import { moment, select, state } from "./state.js";
import { searchQuery } from "./tree.js";

/** @import { MapField, Point, Points } from "./types.js" */
/** @typedef {[number, number]} Pair */

/** Pixels around the points, for the axes' figures. */
const MARGIN = 20;
/** How near a point a click must be, in pixels. */
const REACH = 12;
const COLOURS = 8;
const MOST_EDGES = 200;

const canvas = find("canvas", "map-canvas");
const axes = [find("select", "map-x"), find("select", "map-y")];
const [flip, note, caption] = [find("input", "map-flip"), find("p", "map-note"), find("p", "map-caption")];
const legend = find("div", "map-kinds");

/** Every field that has been on offer. One stays, so that it outlasts the ticks in which no entity has it. */
const fields = /** @type {MapField[]} */ ([]);
/** Each kind of entity keeps the colour that it first got. @type {Map<string, number>} */
const colours = new Map();
/** @type {Points} */
let map = { total: 0, kinds: [], points: [] };
/** The least and the most of each axis. They only grow, so that moving things move. @type {Pair[] | null} */
let bounds = null;
/** Where each point was drawn. @type {Pair[]} */
let places = [];
/** The ids at the other ends of the chosen entity's edges. @type {Set<string>} */
let joined = new Set();
let [shown, framed, listed] = ["", "", false];

/** @param {MapField} field */
const nameOf = ({ component, field }) => component + pathText(field, true);

async function listFields() {
  /** @type {MapField[]} */
  const offered = (await get("map/fields")).fields;
  const wasEmpty = fields.length === 0;
  for (const field of offered.filter((one) => !fields.some((other) => nameOf(other) === nameOf(one)))) {
    for (const axis of axes) axis.add(new Option(nameOf(field), String(fields.length)));
    fields.push(field);
  }
  if (wasEmpty) guessAxes().forEach((at, axis) => (axes[axis].value = String(at)));
  listed = fields.length > 0;
}

/** The likeliest position: two fields that follow each other, in a component that is named like one. */
function guessAxes() {
  /** @param {MapField} one @param {number} at */
  const score = (one, at) => {
    const next = fields[at + 1];
    if (next?.component !== one.component) return 0;
    const named = /pos|transform|translation|location|tile|cell/i.test(nameOf(one));
    const paired = (one.field.endsWith("/x") && next.field.endsWith("/y")) || one.field.endsWith("/0");
    return 1 + 2 * Number(named) + 2 * Number(paired) + Number(one.field.endsWith("/x"));
  };
  const scores = fields.map(score);
  const best = scores.indexOf(Math.max(...scores));
  return [best, Math.min(best + 1, fields.length - 1)];
}

export async function refreshMap() {
  if (!listed) await listFields();
  const [x, y] = axes.map((axis) => fields[Number(axis.value)]);
  canvas.hidden = !x || !y;
  if (!x || !y) return setText(note, "No entity has a registered component with a number in it.");
  const query = { x: x.component, x_field: x.field, y: y.component, y_field: y.field, ...searchQuery() };
  const asked = [JSON.stringify(query), state.selected, moment()].join();
  if (asked !== shown) {
    /** @type {Points | Refusal} */
    const answer = await orRefusal(get("map", { ...query, entity: state.selected }));
    map = answer instanceof Refusal ? { total: 0, kinds: [], points: [] } : answer;
    for (const point of map.points) [point.x, point.y] = [Number(point.x), Number(point.y)];
    setText(note, answer instanceof Refusal ? answer.message : "");
    const { edges } = state.selected ? await edgesOf(state.selected, 0, MOST_EDGES) : { edges: [] };
    joined = new Set(edges.map((edge) => edge.entity.id));
    if (framed !== JSON.stringify(query)) [framed, bounds] = [JSON.stringify(query), null];
    shown = asked;
    showCaption(null);
  }
  draw();
}

/** @param {Point | null} point The one under the pointer. */
function showCaption(point) {
  const { total, points } = map;
  const all = `${count(total)} ${total === 1 ? "entity" : "entities"}`;
  const figure = (/** @type {number} */ value) => Number(value.toPrecision(6));
  const sample = points.length < total ? `${count(points.length)} of ${all}` : all;
  setText(caption, point ? `${point.name ?? "Entity"} ${point.id} at ${figure(point.x)}, ${figure(point.y)}` : sample);
}

/** Lists the kinds, each by the components that set it apart, and returns the colour of each. */
function showLegend() {
  const holders = (/** @type {string} */ name) => map.kinds.filter((kind) => kind.includes(name)).length;
  const sizes = map.kinds.map((_, at) => map.points.filter((point) => point.kind === at).length);
  const items = map.kinds.map((kind, at) => {
    const colour = colours.get(kind.join()) ?? colours.size % COLOURS;
    colours.set(kind.join(), colour);
    const own = kind.filter((name) => holders(name) < map.kinds.length).sort((a, b) => holders(a) - holders(b));
    const text = `${(own.length ? own : kind).slice(0, 2).join(" ")} ${count(sizes[at])}`;
    return make("span", { className: `dot series-${colour}`, title: kind.join(", ") }, text);
  });
  const order = items.map((_, at) => at).sort((one, other) => items[one].title.localeCompare(items[other].title));
  setChildren(legend, order.map((at) => items[at]));
  return items.map((_, at) => getComputedStyle(legend.children[order.indexOf(at)]).color);
}

function draw() {
  const [inks, pen] = [showLegend(), canvas.getContext("2d")];
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  places = [];
  if (!pen || map.points.length === 0) return;
  pen.scale(devicePixelRatio, devicePixelRatio);

  const ends = (bounds = [map.points.map((point) => point.x), map.points.map((point) => point.y)].map((values, axis) => {
    const all = [...values, ...(bounds?.[axis] ?? [])];
    return /** @type {Pair} */ ([Math.min(...all), Math.max(...all)]);
  }));
  const scales = [width, height].map((side, axis) => (side - 2 * MARGIN) / (ends[axis][1] - ends[axis][0] || 1));
  // Two fields of one component are most likely in one unit, so a circle stays round unless it would become a line.
  const alike = new Set(axes.map((axis) => fields[Number(axis.value)].component)).size === 1;
  if (alike && Math.max(...scales) < 8 * Math.min(...scales)) scales.fill(Math.min(...scales));
  const way = [1, flip.checked ? -1 : 1];
  /** @type {(value: number, axis: number) => number} */
  const along = (value, axis) =>
    [width, height][axis] / 2 + (value - (ends[axis][0] + ends[axis][1]) / 2) * scales[axis] * way[axis];
  places = map.points.map(({ x, y }) => [along(x, 0), along(y, 1)]);

  const style = getComputedStyle(canvas);
  const [[left, right], edges] = ends.map((pair, axis) => pair.map((value) => along(value, axis)));
  const [top, bottom] = [Math.min(...edges), Math.max(...edges)];
  [pen.font, pen.fillStyle, pen.strokeStyle] = [`11px ${style.fontFamily}`, style.color, style.borderTopColor];
  pen.strokeRect(left, top, right - left, bottom - top);
  /** @type {(x: number, y: number) => string} */
  const corner = (x, y) => [x, y].map((value) => Number(value.toPrecision(4))).join(", ");
  pen.fillText(corner(ends[0][0], ends[1][Number(flip.checked)]), left, top - 7);
  pen.textAlign = "right";
  pen.fillText(corner(ends[0][1], ends[1][Number(!flip.checked)]), right, bottom + 15);

  const chosen = places[map.points.findIndex((point) => point.id === state.selected)];
  const accent = getComputedStyle(find("button", "play")).backgroundColor;
  pen.strokeStyle = accent;
  pen.beginPath();
  for (const end of places.filter((_, at) => chosen && joined.has(map.points[at].id))) {
    pen.moveTo(...chosen);
    pen.lineTo(...end);
  }
  pen.stroke();

  const radius = map.points.length > 300 ? 2 : 3.5;
  map.points.forEach((point, at) => {
    pen.beginPath();
    pen.arc(...places[at], radius, 0, 2 * Math.PI);
    pen.fillStyle = pen.strokeStyle = inks[point.kind];
    if (point.enabled) pen.fill();
    else pen.stroke();
  });
  if (!chosen) return;
  [pen.strokeStyle, pen.lineWidth] = [accent, 2];
  pen.beginPath();
  pen.arc(...chosen, 8, 0, 2 * Math.PI);
  pen.stroke();
}

/**
 * The point nearest to the pointer. Of several in one spot, it is the one after the chosen one, so clicks go round.
 * @param {MouseEvent} event
 */
function pointAt({ offsetX, offsetY }) {
  const distances = places.map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
  const least = Math.min(REACH, ...distances);
  const near = map.points.filter((_, at) => distances[at] <= least + 1);
  return near[(near.findIndex((point) => point.id === state.selected) + 1) % near.length] ?? null;
}

canvas.onclick = (/** @type {MouseEvent} */ event) => {
  const point = pointAt(event);
  if (point) select(point.id);
};
canvas.onpointermove = (/** @type {MouseEvent} */ event) => {
  canvas.classList.toggle("near", pointAt(event) !== null);
  showCaption(pointAt(event));
};
canvas.onpointerleave = () => showCaption(null);
for (const control of [...axes, flip]) control.onchange = () => state.refresh();
for (const axis of axes) axis.onfocus = () => (listed = false);
find("button", "map-fit").onclick = () => {
  bounds = null;
  draw();
};
