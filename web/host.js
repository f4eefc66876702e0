// Starts the wasm module and answers its calls. The other side is `arcade/src/platform/browser.rs`.

import { listFiles, listGames, part, show } from "./page.js";
import { Files } from "./storage.js";

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const decoder = new TextDecoder();
const address = new URLSearchParams(location.search);
const files = new Files();
let game = "";

/**
 * Shows the games, and spells the address as a command line: `?game=jump&seed=7&bot` is
 * `arcade jump --seed=7 --bot`.
 * @param {Bytes} catalogue
 */
function start(catalogue) {
  /** @type {import("./page.js").Game[]} */
  const games = JSON.parse(decoder.decode(catalogue));
  game = address.get("game") ?? games[0].name;
  listGames(games, game);
  const flags = [...address]
    .filter(([name]) => name !== "game")
    .map(([name, value]) => (value ? `--${name}=${value}` : `--${name}`));
  return new TextEncoder().encode(JSON.stringify(["arcade", game, ...flags]));
}

/**
 * @param {Bytes} bytes
 * @param {string} name
 */
function store(bytes, name) {
  files
    .write(name, bytes)
    .catch((error) => show(`${name} will be lost when this page closes: ${error}`, "error"))
    .finally(() => listFiles(files.contents));
}

/**
 * In the order of `Request` on the Rust side.
 * @type {((body: Bytes, name: string) => Uint8Array | void)[]}
 */
const handlers = [
  start,
  (body) => show(decoder.decode(body), "line"),
  (body) => show(decoder.decode(body), "error"),
  (_, name) => files.contents.get(name),
  (body, name) => store(body.slice(), name),
];

/** @type {(pointer: number, length: number) => Bytes} */
const memory = (pointer, length) => new Uint8Array(wasm_memory.buffer, pointer >>> 0, length >>> 0);

/** @type {Uint8Array | void} */
let answer;

/** @type {Record<string, (...args: number[]) => number | void>} */
const imports = {
  arcade_now: () => performance.now() / 1000,
  arcade_ask(request, name, nameLength, body, bodyLength) {
    answer = handlers[request](memory(body, bodyLength), decoder.decode(memory(name, nameLength)));
    return answer ? answer.length : -1;
  },
  arcade_take_answer: (buffer, length) => memory(buffer, length).set(answer ?? []),
};

const picker = /** @type {HTMLInputElement} */ (part("import"));
picker.addEventListener("change", async () => {
  const file = picker.files?.[0];
  if (file) store(new Uint8Array(await file.arrayBuffer()), `${game}.sav`);
  picker.value = "";
  part("glcanvas").focus();
});

await files.open().catch((error) => show(`Saves will not outlast this page: ${error}`, "error"));
listFiles(files.contents);
Object.assign(importObject.env, imports);
load("arcade.wasm");
part("glcanvas").focus();
