// Starts the wasm module and answers its calls. The other side is `arcade/src/platform/browser.rs`.

import { routeKeys } from "./keys.js";
import { listFiles, listGames, part, show } from "./page.js";
import { Connection, keepToken, recallToken } from "./relay.js";
import { Files } from "./storage.js";

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const decoder = new TextDecoder();
const encoder = new TextEncoder();
const address = new URLSearchParams(location.search);
const canvas = /** @type {HTMLCanvasElement} */ (part("glcanvas"));
const picker = /** @type {HTMLInputElement} */ (part("import"));
/** @type {Files} */
const files = new Files(() => listFiles(files.contents));
let game = "";
/** Every game's name, in the order of `GAMES`. @type {string[]} */
let names = [];
/** The file that is being imported, while the game reads it. @type {{ name: string, bytes: Bytes } | undefined} */
let offered;
/** @type {Connection | undefined} */
let relay;

/**
 * Shows the games, and spells the address as a command line: `?game=jump&seed=7&bot` is
 * `arcade jump --seed=7 --bot`. Other words, such as those that sites add to links, are left out.
 * @param {Bytes} catalogue
 * @param {string} known The names of the flags, with spaces between.
 */
function start(catalogue, known) {
  /** @type {import("./page.js").Game[]} */
  const games = JSON.parse(decoder.decode(catalogue));
  names = games.map(({ name }) => name);
  game = address.get("game") || names[0];
  listGames(games, game);
  const flags = [...address]
    .filter(([name]) => known.split(" ").includes(name))
    .map(([name, value]) => (value ? `--${name}=${value}` : `--${name}`));
  return encoder.encode(JSON.stringify(["arcade", game, ...flags]));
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
  (_, name) => (offered ? offered.bytes : files.contents.get(name)),
  (body, name) => store(body.slice(), name),
  () => encoder.encode(offered?.name),
  (_, name) => {
    relay?.close();
    relay = name ? new Connection(name) : undefined;
  },
  (body) => relay?.send(body),
  () => relay?.receive(),
  () => (relay?.ended ? encoder.encode(relay.ended) : undefined),
  (body, name) => keepToken(name, decoder.decode(body)),
  (_, name) => encoder.encode(recallToken(name)),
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

/**
 * Stores a file as the game's save, if the game can load it. If not, the game says why.
 * @param {File} file
 */
async function importSave(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  offered = { name: file.name, bytes };
  try {
    if (!wasm_exports.arcade_check_import(names.indexOf(game))) return;
  } finally {
    offered = undefined;
  }
  store(bytes, `${game}.sav`);
  show(`Imported ${file.name} as ${game}.sav`, "line");
}

/** Starts the module as gl.js's `load` does, which tells only the console when it fails. */
async function run() {
  if (typeof importObject === "undefined") throw new Error("gl.js could not be loaded");
  const { init_webgl } = importObject.env;
  Object.assign(importObject.env, imports, {
    init_webgl(/** @type {number} */ version) {
      if (!canvas.getContext(version === 1 ? "webgl" : "webgl2")) throw new Error("this browser offers no WebGL");
      init_webgl(version);
    },
  });
  const module = await compile().catch((error) => {
    throw new Error(`arcade.wasm could not be loaded: ${error.message}`);
  });
  add_missing_functions_stabs(module);
  const { exports } = await WebAssembly.instantiate(module, /** @type {WebAssembly.Imports} */ (importObject));
  wasm_exports = /** @type {typeof wasm_exports} */ (/** @type {unknown} */ (exports));
  wasm_memory = wasm_exports.memory;
  wasm_exports.main();
}

async function compile() {
  const response = await fetch("arcade.wasm");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

picker.addEventListener("change", async () => {
  const file = picker.files?.[0];
  if (file) await importSave(file).catch((error) => show(`Not imported: ${file.name}: ${error.message}`, "error"));
  picker.value = "";
  canvas.focus();
});
canvas.addEventListener("webglcontextlost", () => {
  show("The browser has taken WebGL away. Press F5 to save, then reload the page and press F9.", "error");
});
// A page that comes back from the browser's cache has missed the other tabs' writes.
addEventListener("pageshow", (event) => event.persisted && files.read());

await files.open().catch((error) => show(`Saves will not outlast this page: ${error}`, "error"));
await run().catch((error) => show(`The game cannot start: ${error.message}`, "error"));
picker.disabled = !names.includes(game);
// gl.js gives the canvas its handlers when a game opens on it.
if (canvas.onkeydown) routeKeys(canvas);
else document.body.className = "no-game";
