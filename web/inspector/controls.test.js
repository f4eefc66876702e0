// That each control does one thing, that nothing stale is on show, and that the page fits a phone.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { sees, stop } from "../test/browser.js";
import { card, choose, field, inspect, pauseAt } from "./session.js";

/** @typedef {import("playwright-core").Page} Page */

after(stop);

const TANKS = ["tanks", "--headless"];

/** @type {(page: Page) => Promise<string | null>} */
const chosen = (page) => page.locator("#entity-name").textContent();

/** @type {(page: Page) => Promise<string[]>} */
const chips = (page) => page.locator("#chips button").allTextContents();

/**
 * Whether the window shows both ends of an element, with nothing over them.
 * @param {import("playwright-core").Locator} part
 */
const inView = (part) =>
  part.evaluate((element) => {
    const { left, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(left + 2, y)));
  });

/**
 * A double click, slow enough for the page to change between its halves.
 * @param {import("playwright-core").Locator} button
 */
async function doubleClick(button) {
  const { mouse } = button.page();
  await button.click();
  await button.waitFor({ state: "hidden" });
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

test("a reference takes a name, and one to no entity is refused and costs no history", () =>
  inspect(TANKS, async (page, call) => {
    await pauseAt(page, call, 3);
    await choose(page, "tank0");
    const [before, bullet] = [await call("GET status"), field(page, "turret", "bullet")];
    await bullet.fill("2v7");
    await bullet.press("Enter");
    await card(page, "turret").getByText("2v7 does not exist").waitFor();
    assert.deepEqual(await call("GET status"), before);

    await bullet.fill("bullet1");
    await bullet.press("Enter");
    await sees(() => bullet.inputValue(), (await call("GET entities/bullet1")).id);
  }));

test("a stopped program gets a notice, and is live again as soon as it goes on", () =>
  inspect(TANKS, async (page, _, signal) => {
    await page.clock.install();
    await page.reload();
    const mode = () => page.getByRole("status").textContent();
    await sees(mode, "running");
    signal("SIGSTOP");
    await sees(mode, "not answering");
    // A rest in proportion to this would outlast the test.
    await page.clock.fastForward("30:00");
    signal("SIGCONT");
    for (let update = 0; update < 3; update++) {
      const tick = await page.locator("#tick").inputValue();
      await sees(async () => (await page.locator("#tick").inputValue()) === tick, false);
    }
    await sees(mode, "running");
    await sees(() => page.locator("#problem").textContent(), "");
  }));

test("a double click removes one component, filter or plot", () =>
  inspect(TANKS, async (page, call) => {
    await pauseAt(page, call, 3);
    await choose(page, "tank0");
    await doubleClick(page.getByLabel("Remove track_left"));

    for (const name of ["motion", "turret"]) await page.getByLabel("Filter by component").selectOption(name);
    await doubleClick(page.getByLabel("Stop filtering by motion"));
    for (const name of ["x", "y", "rotation"]) await card(page, "transform").getByTitle(`Plot ${name}`).click();
    await sees(() => page.locator("#legend .series").count(), 3);
    await doubleClick(page.getByLabel("Stop plotting tank0 transform.y"));

    // Once the page shows a later change, it has dealt with the clicks.
    await call("PUT entities/tank0/components/name", "renamed");
    await sees(() => chosen(page), "renamed");
    assert.equal((await call("GET status")).edits, 2);
    assert.deepEqual(await chips(page), ["turret ×"]);
    assert.equal(await page.locator("#legend .series").count(), 2);
  }));

test("keys that move through the list of components make one filter", () =>
  inspect(TANKS, async (page, call) => {
    const { components } = await call("GET types");
    const list = page.getByLabel("Filter by component");
    await sees(() => list.locator("option").count(), components.length + 1);
    for (const name of components.slice(0, 3)) {
      await list.press("ArrowDown");
      await sees(() => chips(page), [`${name} ×`]);
    }
    await list.press("Enter");
    await list.press("ArrowDown");
    await sees(() => chips(page), [`${components[2]} ×`, `${components[0]} ×`]);
    await list.press("Escape");
    await sees(() => chips(page), [`${components[2]} ×`]);
  }));

test("changes up to a tick that is still to come appear when it does", () =>
  inspect(TANKS, async (page, call) => {
    // The page is told that the game runs, while the test decides when the tick comes.
    const { tick } = await call("POST pause");
    const running = async () => ({ ...(await call("GET status")), paused: false });
    await page.route("**/status?", async (route) => route.fulfill({ json: await running() }));
    await page.reload();
    await page.getByLabel("to", { exact: true }).fill(String(tick + 1));
    await page.getByText(`does not hold tick ${tick + 1}`).waitFor();
    await call("POST step");
    await page.locator(".change", { hasText: "tank3" }).waitFor();
    await page.unrouteAll({ behavior: "wait" });
  }));

test("a new component's value is typed as a field's is, and a refusal comes into view", () =>
  inspect(TANKS, async (page, call) => {
    await page.setViewportSize({ width: 1280, height: 500 });
    await pauseAt(page, call, 3);
    await choose(page, "tank0");
    await page.getByLabel("Component to add").selectOption("child_of");
    const value = page.getByLabel("Value of the new component");
    await value.fill("nobody");
    await value.press("Enter");
    await sees(() => inView(page.locator("#add-error", { hasText: "nobody" })), true);
    await value.fill("2v1");
    await value.press("Enter");
    await sees(() => page.locator("#entity-parent").textContent(), "child of bullet1");
  }));

test("an edit at the history's first tick is undone", () =>
  inspect(TANKS, async (page, call) => {
    await pauseAt(page, call, 0);
    await choose(page, "tank0");
    const x = field(page, "transform", "x");
    await x.fill("7");
    await x.press("Enter");
    await sees(() => call("GET entities/tank0/components/transform?field=/x"), 7);
    await page.getByRole("button", { name: "Undo" }).click();
    await sees(() => x.inputValue(), "100");
    await page.getByRole("button", { name: "Undo", disabled: true }).waitFor();
  }));

test("a search finds an index, and overlooks spaces around what is typed", () =>
  inspect(TANKS, async (page) => {
    for (const [typed, name] of [["7", "tank3"], [" 6", "bullet3"], [" tank1 ", "tank1"], [" 4v1", "bullet2"]]) {
      await page.getByRole("searchbox").fill(typed);
      await sees(() => page.locator("#tree .name").allTextContents(), [name]);
    }
  }));

test("the focus stays near what was removed", () =>
  inspect(TANKS, async (page, call) => {
    await pauseAt(page, call, 3);
    await choose(page, "tank0");
    const focused = () => page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.id);
    for (const [removed, heir] of [["track_left", "track_right"], ["turret", "transform"]]) {
      await page.getByLabel(`Remove ${removed}`).press("Enter");
      await sees(focused, heir);
    }
    await page.getByRole("button", { name: "Despawn", exact: true }).press("Enter");
    await sees(focused, "no-entity");
  }));

test("Back and Forward go between the entities that were visited", () =>
  inspect(TANKS, async (page) => {
    await choose(page, "tank1");
    await card(page, "turret").getByTitle("Go to this entity").click();
    await sees(() => chosen(page), "bullet1");
    await page.goBack();
    await sees(() => chosen(page), "tank1");
    await page.goForward();
    await sees(() => chosen(page), "bullet1");
    await page.evaluate(() => history.go(-2));
    await page.getByText("Choose an entity").waitFor();
  }));

test("no number is cut off in a narrow window", () =>
  inspect(TANKS, async (page, call) => {
    await pauseAt(page, call, 3);
    await call("PUT entities/tank0/components/transform?field=/x", -12345.678);
    await choose(page, "tank0");
    await page.getByRole("tab", { name: "Resources" }).click();
    await field(page, "rng", "value").waitFor();
    const clipped = () =>
      [document.documentElement, ...document.querySelectorAll("input")]
        .filter((element) => element.scrollWidth > element.clientWidth)
        .map((element) => element.outerHTML.slice(0, 60));
    for (const width of [320, 390, 620, 900, 950]) {
      await page.setViewportSize({ width, height: 700 });
      assert.deepEqual(await page.evaluate(clipped), [], `${width} px`);
    }
  }));
