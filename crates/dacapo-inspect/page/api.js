// Calls to the program. The addresses are relative, so each carries the token that the page's own has.

/** @import { Json, Owner } from "./types.js" */
/** @typedef {Record<string, string | number | string[] | null | undefined>} Query */

/** The program understood the request, and said why it would not carry it out. */
export class Refusal extends Error {}

/** After this many milliseconds with a request out and no answer to any, the program counts as stalled. */
const PATIENCE = 1000;

export const connection = { onstall: () => {} };
let [waiting, watchdog] = [0, 0];

/** @param {Promise<Response>} answer */
async function watched(answer) {
  if (waiting++ === 0) watchdog = setTimeout(connection.onstall, PATIENCE);
  try {
    return await answer;
  } finally {
    clearTimeout(watchdog);
    if (--waiting > 0) watchdog = setTimeout(connection.onstall, PATIENCE);
  }
}

/**
 * @param {string} method
 * @param {string} route
 * @param {Query} query
 * @param {string} [body]
 */
export async function send(method, route, query = {}, body) {
  const search = new URLSearchParams();
  for (const [key, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) search.append(key, String(value));
  }
  const response = await watched(fetch(`api/v1/${route}?${search}`, { method, body }));
  if (response.ok) return response;
  const { error } = await response.json();
  throw [403, 503].includes(response.status) ? new Error(error) : new Refusal(error);
}

/**
 * @param {string} route
 * @param {Query} [query]
 */
export async function get(route, query) {
  return JSON.parse(await (await send("GET", route, query)).text(), keepLargeIntegers);
}

/**
 * @param {string} _key
 * @param {unknown} value
 * @param {{ source?: string }} [context]
 */
function keepLargeIntegers(_key, value, context) {
  const rounded = typeof value === "number" && !Number.isSafeInteger(value);
  return rounded && context?.source && /^-?\d+$/.test(context.source) ? BigInt(context.source) : value;
}

/**
 * Turns a refusal into a value, and leaves a lost connection an exception.
 * @template T
 * @param {Promise<T>} call
 * @returns {Promise<T | Refusal>}
 */
export function orRefusal(call) {
  return call.catch((error) => (error instanceof Refusal ? error : Promise.reject(error)));
}

/** @param {Owner} owner */
export function routeOf(owner) {
  return "resource" in owner
    ? `resources/${encodeURIComponent(owner.resource)}`
    : `entities/${owner.entity}/components/${encodeURIComponent(owner.component)}`;
}

/**
 * What to send for a value that was typed. What is not JSON goes as a string, for the program to judge.
 * @param {string} typed
 */
export function bodyOf(typed) {
  const text = typed.trim();
  const number = text.replace(/^(-?)\.(?=\d)/, "$10.").replace(/^(-?\d+)\.$/, "$1");
  try {
    JSON.parse(number);
    return number;
  } catch {
    return /^[[{"]/.test(text) ? text : JSON.stringify(text);
  }
}

/**
 * Like `JSON.stringify`, which refuses a `bigint`.
 * @param {Json} value
 * @returns {string}
 */
export function toJson(value) {
  if (typeof value === "bigint") return String(value);
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(toJson).join(", ")}]`;
  const entries = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}: ${toJson(inner)}`);
  return `{${entries.join(", ")}}`;
}
