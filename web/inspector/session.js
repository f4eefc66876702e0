// A running `arcade --inspect`, and its page in Chromium.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { binary, browser } from "../test/browser.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {(line: string, body?: unknown) => Promise<any>} Call Takes a method and a route, such as `GET status`. */

/**
 * Runs `visit` on the inspector of a new game, and fails if the page throws or breaks its own security policy.
 * @param {string[]} words
 * @param {(page: Page, call: Call, stop: () => void) => Promise<void>} visit
 */
export async function inspect(words, visit) {
  const game = spawn(binary, [...words, "--inspect"], { stdio: ["ignore", "ignore", "pipe"] });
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
    assert(url, `arcade printed no address: ${line}`);
    await page.goto(url);
    /** @type {Call} */
    const call = async (line, body) => {
      const [method, route] = line.split(" ");
      const response = await fetch(`${url}api/v1/${route}`, { method, body: JSON.stringify(body) });
      assert(response.ok, `${line}: ${await response.clone().text()}`);
      return response.json();
    };
    await visit(page, call, () => game.kill());
    assert.deepEqual(errors, []);
  } finally {
    await page.close();
    game.kill();
    await ended;
  }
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
