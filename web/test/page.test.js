// The page around the games: saves, the keyboard, the address, the layout, and what it says when it cannot start.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { native, open, passFrames, press, printed, sees, stop, withPage } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const folder = mkdtempSync(join(tmpdir(), "arcade-"));

after(async () => {
  await stop();
  rmSync(folder, { recursive: true });
});

/** @param {...string} words */
function nativeSave(...words) {
  const path = join(folder, "native.sav");
  native(...words, `--save=${path}`);
  return readFileSync(path);
}

/** @type {(page: Page, name: string, buffer: Buffer) => Promise<void>} */
const offer = (page, name, buffer) => page.locator("#import:enabled").setInputFiles({ name, buffer, mimeType: "" });

/**
 * The bytes of the one save that the page lists.
 * @param {Page} page
 */
async function stored(page) {
  await page.locator("#files a").waitFor();
  const bytes = await page.evaluate(async () => {
    const link = /** @type {HTMLAnchorElement} */ (document.querySelector("#files a"));
    return [...new Uint8Array(await (await fetch(link.href)).arrayBuffer())];
  });
  return Buffer.from(bytes);
}

/**
 * Presses F5, and returns what it saved.
 * @param {Page} page
 */
async function save(page) {
  const address = () => page.evaluate(() => document.querySelector("#files a")?.getAttribute("href"));
  const before = await address();
  await press(page, "F5");
  await sees(async () => (await address()) === before, false);
  return stored(page);
}

/** @type {(page: Page, selector: string) => Promise<boolean>} */
const fits = (page, selector) =>
  page.locator(selector).evaluate((element) => {
    const { top, left, right, bottom, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && left >= 0 && right <= innerWidth && bottom <= innerHeight;
  });

test("a file that the game cannot load is refused with the reason, and the save is kept", () =>
  withPage(async (page) => {
    const good = nativeSave("jump", "--ticks=5");
    await open(page, "game=jump&headless&ticks=0");
    await offer(page, "mine.sav", good);
    assert.deepEqual(await stored(page), good);
    for (const [name, bytes, reason] of /** @type {[string, Buffer, string][]} */ ([
      ["cat.png", await page.screenshot(), "not a"],
      ["jump.sav", good.subarray(0, good.length >> 1), "cut short"],
      ["other.sav", nativeSave("asteroids", "--ticks=5"), "a save of asteroids"],
      ["bare.sav", nativeSave("tanks", "--count=0", "--ticks=5"), "a save of tanks"],
    ])) {
      await offer(page, name, bytes);
      await page.locator("#output .error", { hasText: new RegExp(`Not imported: ${name}.*${reason}`) }).waitFor();
    }
    await open(page, "game=jump&headless&ticks=0");
    assert.deepEqual(await stored(page), good);
  }));

test("F5 saves and F9 loads wherever the focus is", () =>
  withPage(async (page) => {
    await open(page, "game=tanks");
    await page.evaluate(() => addEventListener("keydown", (event) => (document.title = `${event.defaultPrevented}`)));
    await page.click("h1");
    const start = await save(page);
    assert.equal(await page.title(), "true", "the browser was left to reload the page");
    await press(page, "Space");
    assert.notDeepEqual(await save(page), start);

    await offer(page, "start.sav", start);
    await printed(page, /Imported/);
    await sees(() => stored(page), start);
    await page.locator("#games a").first().focus();
    await press(page, "F9");
    assert.deepEqual(await save(page), start);
  }));

test("a save from another tab is the one that is loaded", () =>
  withPage(async (page) => {
    const other = await page.context().newPage();
    for (const tab of [other, page]) {
      // Two games are drawn at once, in software.
      await tab.setViewportSize({ width: 300, height: 300 });
      await open(tab, "game=tanks");
    }
    await save(page);
    await press(page, "Space");
    const newer = await save(page);
    await page.close();
    await sees(() => stored(other), newer);
    await press(other, "F9");
    assert.deepEqual(await save(other), newer);
  }));

test("Tab leaves the canvas, and a key that is held meanwhile is let go", () =>
  withPage(async (page) => {
    await open(page, "game=tanks");
    const focused = () => page.evaluate(() => document.activeElement?.id);
    assert.equal(await focused(), "glcanvas");
    await page.keyboard.press("Tab");
    assert.notEqual(await focused(), "glcanvas");

    await page.click("canvas");
    await page.keyboard.down("Backspace");
    await page.click("h1");
    await page.keyboard.up("Backspace");
    await page.click("canvas");
    await passFrames(page, 2);
    // While it rewinds, the game takes no turn.
    await press(page, "Space");
    assert.match((await printed(page, /is at/)) ?? "", /^tank0 is at/);
  }));

test("the game and any message fit the window", () =>
  withPage(async (page) => {
    await open(page, "game=duel");
    await press(page, "KeyP");
    await press(page, "F9");
    await page.locator("#output .error").waitFor();
    for (const [width, height] of [[1024, 560], [800, 600], [390, 700], [1366, 650]]) {
      await page.setViewportSize({ width, height });
      await page.evaluate(() => scrollTo(0, 0));
      assert((await fits(page, "canvas")) && (await fits(page, "#output")), `${width} × ${height}`);
    }
    await page.setViewportSize({ width: 800, height: 600 });
    await open(page, "game=nope");
    assert((await fits(page, "#output .error")) && (await page.evaluate(() => scrollY)) === 0);
  }));

test("words in the address that are not flags are ignored", () =>
  withPage(async (page) => {
    await open(page, "utm_source=x&game=jump&fbclid&=&headless&ticks=5&seed=3");
    assert.equal(await printed(page, /checksum/), native("jump", "--ticks=5", "--seed=3"));
  }));

test("a count that the game cannot take gets the game's own range", () =>
  withPage(async (page) => {
    await open(page, "game=duel&count=-1");
    assert.equal(await printed(page, /checksum/), "error: --count is -1, but duel takes 2 to 4");
    await page.getByRole("button", { name: "count=4" }).click();
    await page.waitForURL("**/?game=duel&count=4");
  }));

test("a file of the page that is missing or damaged is named", () =>
  withPage(async (page) => {
    for (const [file, answer, reason] of /** @type {const} */ ([
      ["arcade.wasm", { status: 404 }, /arcade\.wasm could not be loaded: the server answered 404/],
      ["arcade.wasm", { body: "<html>" }, /arcade\.wasm could not be loaded/],
      ["gl.js", { status: 404 }, /gl\.js could not be loaded/],
      ["storage.js", { status: 404 }, /could not load its scripts/],
    ])) {
      await page.route(`**/${file}`, (route) => route.fulfill(answer));
      await page.goto("/");
      await page.locator("#output", { hasText: reason }).waitFor();
      await page.unrouteAll();
    }
  }, /^Failed to load resource/));

test("a browser without WebGL is told so", () =>
  withPage(async (page) => {
    await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
    await open(page, "game=jump");
    assert.equal(await printed(page, /checksum/), "The game cannot start: this browser offers no WebGL");
  }));
