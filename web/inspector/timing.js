// Prints how long the page takes to answer with a million entities: from the key or click to the answer on show.

import { stop } from "../test/browser.js";
import { card, inspect } from "./session.js";

const ROUNDS = 9;

await inspect(["swarm", "--headless"], async (page, call) => {
  /** @type {Map<string, number[]>} */
  const times = new Map();
  /** @type {(name: string, act: () => Promise<unknown>, selector: string, text: string) => Promise<void>} */
  const time = async (name, act, selector, text) => {
    const start = performance.now();
    await act();
    const shows = (/** @type {string[]} */ [selector, text]) =>
      document.querySelector(selector)?.textContent?.includes(text);
    await page.waitForFunction(shows, [selector, text]);
    times.set(name, [...(times.get(name) ?? []), performance.now() - start]);
  };
  const press = (/** @type {string} */ key) => () => page.keyboard.press(key);
  const click = (/** @type {string} */ selector) => () => page.locator(selector).dispatchEvent("click");

  for (let round = 0; round < ROUNDS; round++) {
    // The address names the last round's entity, which may have died since, and the changes would be only its own.
    await page.evaluate(() => history.replaceState(null, "", location.pathname));
    await page.goto("about:blank");
    await time("load the page", () => page.goBack(), "#page-range", "1–100 of");
    await time("turn a page", click("#page-on"), "#page-range", "101–200 of");
    await time("search by name", () => page.getByRole("searchbox").fill("ship"), "#page-range", "No entities");
    await page.getByRole("searchbox").clear();
    await time("filter by component", () => page.locator("#with").selectOption("life"), "#chips", "life");
    await page.getByRole("searchbox").blur();
    await time("memory", press("4"), "#memory", "in all");
    await page.keyboard.press("1");
    await time("pause, and list the changes", press("p"), "#changes-list", "transform");

    const { tick } = await call("GET status");
    const row = page.getByRole("treeitem").nth(round);
    await page.waitForTimeout(500);
    const id = (await row.locator("code").textContent()) ?? "";
    await time("show an entity", () => row.dispatchEvent("click"), "#entity-id", id);
    const who = card(page, "transform").getByRole("button", { name: "Who wrote this?" });
    await time("who wrote this", () => who.dispatchEvent("click"), ".writers:not([hidden])", `tick ${tick}`);
    await who.dispatchEvent("click");
    await time("scrub", () => page.getByRole("slider").fill(String(tick - 1)), "#mode", "1 tick in the past");
    await call("POST play");
  }
  for (const [name, all] of times) {
    all.sort((one, other) => one - other);
    console.log(`${name}: median ${all[ROUNDS >> 1].toFixed(0)} ms, worst ${all[ROUNDS - 1].toFixed(0)} ms`);
  }
});
await stop();
