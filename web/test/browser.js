// What the tests share: a web server for the built folder, Chromium, and the native build.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const root = join(import.meta.dirname, "../..");
export const dist = process.env.ARCADE_DIST ?? join(root, "dist");
export const binary = process.env.ARCADE_BINARY ?? join(root, "target/release/arcade");

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

const server = createServer((request, response) => {
  const name = new URL(request.url ?? "/", "http://127.0.0.1").pathname.slice(1) || "index.html";
  if (!readdirSync(dist).includes(name)) return void response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[extname(name)] });
  response.end(readFileSync(join(dist, name)));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--enable-unsafe-swiftshader",
    "--no-first-run",
  ],
});

export async function stop() {
  await browser.close();
  server.close();
}

/**
 * Runs the native build without a window, and returns its last line.
 * @param {...string} words
 */
export function native(...words) {
  const output = execFileSync(binary, [...words, "--headless"], { encoding: "utf8" });
  return output.trimEnd().split("\n").at(-1);
}

/**
 * Runs `visit` on a page with empty storage, and fails if the console gets an error.
 * @template T
 * @param {(page: Page) => Promise<T>} visit
 * @param {RegExp} [expected] The errors that the visit means to cause.
 */
export async function withPage(visit, expected) {
  const context = await browser.newContext({ baseURL: `http://127.0.0.1:${port}` });
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  try {
    return await visit(page);
  } finally {
    await context.close();
    assert.deepEqual(errors.filter((error) => !expected?.test(error)), []);
  }
}

/**
 * Opens a game and waits for its first frames.
 * @param {Page} page
 * @param {string} query
 */
export async function open(page, query) {
  await page.goto(`/?${query}`);
  await page.locator("#games a").first().waitFor();
  await passFrames(page, 3);
}

/**
 * Waits until `read` gives `expected`, and fails with the difference after a minute.
 * @param {() => Promise<unknown>} read
 * @param {unknown} expected
 */
export async function sees(read, expected) {
  const deadline = Date.now() + 60_000;
  for (;;) {
    const actual = await read();
    try {
      return assert.deepEqual(actual, expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/**
 * Waits for the game to print a line that matches, or an error, and returns it.
 * @param {Page} page
 * @param {RegExp} pattern
 */
export function printed(page, pattern) {
  const line = page.locator("#output .line", { hasText: pattern });
  return line.or(page.locator("#output .error")).first().textContent();
}

/**
 * Holds a key for some frames, then lets the game draw what came of it.
 * @param {Page} page
 * @param {string} key
 */
export async function press(page, key, frames = 1) {
  await page.keyboard.down(key);
  await passFrames(page, frames);
  await page.keyboard.up(key);
  await passFrames(page, 2);
}

/**
 * @param {Page} page
 * @param {number} frames
 */
export function passFrames(page, frames) {
  return page.evaluate(async (left) => {
    while (left-- > 0) await new Promise(requestAnimationFrame);
  }, frames);
}

/**
 * The game's picture, without the status bar and its notices, or the top line, which may show a timing.
 * @param {Page} page
 */
export async function picture(page) {
  const box = await page.locator("canvas").boundingBox();
  assert(box);
  const clip = { ...box, y: box.y + 40, height: box.height - 120 };
  return (await page.screenshot({ clip })).toString("base64");
}
