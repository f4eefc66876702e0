// A running program with an inspector, and its page in Chromium.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { binary, browser, sees } from "../test/browser.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {(line: string, body?: unknown) => Promise<any>} Call Takes a method and a route, such as `GET status`. */
/** @typedef {(page: Page, call: Call, signal: (name?: NodeJS.Signals) => void) => Promise<void>} Visit */

/**
 * Runs `visit` on the inspector of a new game of the arcade.
 * @type {(words: string[], visit: Visit) => Promise<void>}
 */
export const inspect = (words, visit) => inspectCommand([binary, ...words, "--inspect"], ".", visit);

/**
 * Runs `visit` on the inspector that a command serves, and fails if the page throws or breaks its own security policy.
 * @param {string[]} command
 * @param {string} cwd
 * @param {Visit} visit
 */
export async function inspectCommand([program, ...words], cwd, visit) {
  const game = spawn(program, words, { cwd, stdio: ["ignore", "ignore", "pipe"] });
  const ended = once(game, "exit");
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, colorScheme: "dark" });
  page.setDefaultTimeout(60_000);
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => {
    // The browser logs each refusal, and the page shows those itself.
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) errors.push(message.text());
  });
  try {
    const [line] = await once(createInterface(game.stderr), "line");
    const url = /^inspector: (http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/)$/.exec(line)?.[1];
    assert(url, `${program} printed no address: ${line}`);
    await page.goto(url);
    /** @type {Call} */
    const call = async (line, body) => {
      const [method, route] = line.split(" ");
      const response = await fetch(`${url}api/v1/${route}`, { method, body: JSON.stringify(body) });
      assert(response.ok, `${line}: ${await response.clone().text()}`);
      return response.json();
    };
    await visit(page, call, (name) => game.kill(name));
    assert.deepEqual(errors, []);
  } finally {
    await page.close();
    game.kill("SIGKILL");
    await ended;
  }
}

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
export const card = (page, name) => page.getByRole("region", { name, exact: true });

/** @type {(page: Page, component: string, name: string) => import("playwright-core").Locator} */
export const field = (page, component, name) => card(page, component).getByLabel(name, { exact: true });

/**
 * Searches, and chooses the first match, by keyboard.
 * @param {Page} page
 * @param {string} name
 */
export async function choose(page, name) {
  await page.getByRole("searchbox").fill(name);
  await page.keyboard.press("Enter");
  await sees(() => page.locator("#entity-name").textContent(), name);
}

/**
 * Lets the game pass a tick, then goes back to it. So what follows does not depend on the machine's speed.
 * @param {Page} page
 * @param {Call} call
 * @param {number} tick
 */
export async function pauseAt(page, call, tick) {
  await sees(async () => (await call("GET status")).tick > tick, true);
  await page.getByRole("button", { name: "Pause" }).click();
  await sees(() => page.getByRole("status").textContent(), "paused");
  await page.getByRole("slider").fill(String(tick));
  await sees(async () => (await call("GET status")).tick, tick);
  await page.getByRole("status").getByText("in the past").waitFor();
}

/**
 * Writes a picture of the page, if `SCREENSHOTS` names a folder for those.
 * @param {Page} page
 * @param {string} name
 */
export async function photograph(page, name) {
  if (!process.env.SCREENSHOTS) return;
  // The last click's refresh may still be on its way.
  await page.waitForTimeout(600);
  await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}
