// The parts of the page that lead to a bug: a playtest's replay, finding ticks, events, edges, kinds and the map.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { binary, sees, stop } from "../test/browser.js";
import { card, choose, field, inspectCommand, inspect, pauseAt, photograph } from "./session.js";

/** @import { Page } from "playwright-core" */

after(stop);

const root = join(import.meta.dirname, "../..");
const TOWNS = [process.env.TOWNS_BINARY ?? join(root, "target/debug/examples/towns")];

/** @type {(page: Page, selector: string) => () => Promise<string[]>} */
const texts = (page, selector) => () => page.locator(selector).allTextContents();

/** @type {(page: Page, name: string) => Promise<void>} */
const click = (page, name) => page.getByRole("button", { name }).click();

test("the command in a playtest's report opens the page at the failing tick", async (context) => {
  const cwd = mkdtempSync(join(tmpdir(), "play test "));
  context.after(() => rmSync(cwd, { recursive: true }));
  const words = ["tanks", "--playtest", "--scene", join(root, "arcade/scenes/runaway.json")];
  const { status, stderr } = spawnSync(binary, words, { cwd, encoding: "utf8" });
  assert.equal(status, 1);
  const command = /^open it with: (.*)$/m.exec(stderr)?.[1];
  await inspectCommand(["sh", "-c", `exec env ${command}`], cwd, async (page, call) => {
    await page.getByRole("alert").getByText("check `a position is finite` failed").waitFor();
    await sees(texts(page, "#note-tick"), ["Tick 18"]);
    await choose(page, "runaway");
    await sees(() => field(page, "transform", "y").inputValue(), '"Infinity"');
    await card(page, "transform").getByRole("button", { name: "Who wrote this?" }).click();
    await card(page, "transform").getByText("movement", { exact: true }).waitFor();
    await photograph(page, "replay");

    await page.getByRole("slider").fill("3");
    await sees(async () => (await call("GET status")).tick, 3);
    await click(page, "Play");
    await sees(async () => (await call("GET status")).note?.tick, 18);
    await page.getByRole("alert").getByText("check `a position is finite` failed").waitFor();
  });
});

test("finds where a value changed and crossed a number, and pauses there", () =>
  inspectCommand(TOWNS, root, async (page, call) => {
    // Bath's one road brings 16 every 16 ticks.
    await pauseAt(page, call, 70);
    await choose(page, "Bath");
    await card(page, "gold").getByTitle("Find when the value changes").click();
    const result = texts(page, "#find-result");
    await click(page, "‹ Previous");
    await sees(result, ["Tick 64: 48 → 64"]);
    await page.keyboard.press("[");
    await sees(result, ["Tick 48: 32 → 48"]);
    await sees(() => field(page, "gold", "value").inputValue(), "48");

    await page.getByLabel("What to find").selectOption("crosses");
    await page.getByLabel("The number to cross").fill("20");
    await click(page, "Next ›");
    await sees(result, ["At no later tick of the history."]);
    await click(page, "‹ Previous");
    await sees(result, ["Tick 32: 16 → 32"]);

    await page.getByLabel("The number to cross").fill("90");
    await click(page, "Pause when it does");
    await sees(texts(page, "#watches button"), ["Pauses when Bath gold crosses 90 ×"]);
    await click(page, "Play");
    await sees(texts(page, "#note > *"), ["Tick 96", "Bath gold crossed 90: 80 → 96"]);
    await sees(() => page.getByRole("status").textContent(), "paused");
    await photograph(page, "find");
    await click(page, "Stop pausing");
    await sees(async () => (await call("GET status")).watches, []);
  }));

test("lists a tick's events, whose entities can be followed", () =>
  inspectCommand(TOWNS, root, async (page, call) => {
    await pauseAt(page, call, 30);
    await page.getByRole("tab", { name: "Events" }).click();
    await sees(texts(page, "#events-kinds button"), ["caravan 4"]);
    assert.equal(await page.locator("#events-list .change").count(), 4);
    await page.locator("#events-list").getByRole("button").first().click();
    await sees(texts(page, "#entity-name"), ["Chester"]);
    await photograph(page, "events");
    await click(page, "One tick back");
    await sees(texts(page, "#events-note"), ["Tick 29 sent no registered event."]);
  }));

test("shows edges in both directions, a page at a time", () =>
  inspectCommand(TOWNS, root, async (page) => {
    await choose(page, "Ely");
    const lines = texts(page, "#edges-list .delta");
    const first = ['roads↔Lincoln{"days": 12}', 'roads↔Oxford{"days": 15}', "supplies←farm0"];
    await sees(async () => (await lines()).slice(0, 3), first);
    await click(page, "More edges");
    await sees(texts(page, "#edges-range"), ["21 to 26 of 26"]);
    await card(page, "Edges").getByRole("button", { name: "farm23" }).click();
    await sees(lines, ["supplies→Ely"]);
    await card(page, "supplies").getByRole("button", { name: "Remove supplies" }).click();
    await card(page, "Edges").waitFor({ state: "hidden" });
  }));

test("adds, shows and edits a component that was defined at run time", () =>
  inspectCommand(TOWNS, root, async (page, call) => {
    await choose(page, "York");
    await page.getByLabel("Component to add").selectOption("fairs/fair");
    await page.getByRole("button", { name: "Add", exact: true }).click();
    const stalls = field(page, "fairs/fair", "stalls");
    await sees(() => stalls.inputValue(), "3");
    await stalls.fill("12");
    await stalls.press("Enter");
    await sees(() => call("GET entities/York/components/fairs%2Ffair"), { stalls: 12 });
  }));

test("counts and filters changes by kind", () =>
  inspect(["duel", "--headless"], async (page, call) => {
    await pauseAt(page, call, 60);
    await page.locator("#from").fill("0");
    const { entities } = await call("GET changes?from=0&to=60");
    const spawned = entities.filter((/** @type {{ change: string }} */ entity) => entity.change === "spawned").length;
    assert(spawned > 0 && spawned < entities.length);
    const listed = () => page.locator("#changes-list .tag").count();
    await sees(listed, entities.length);
    await click(page, `spawned ${spawned}`);
    await sees(texts(page, "#changes-list .tag"), Array(spawned).fill("spawned"));
    await click(page, "gun 2");
    await sees(texts(page, "#changes-note"), ["No change is of that kind."]);
    await click(page, `spawned ${spawned}`);
    await sees(texts(page, "#changes-list .link"), ["turret0", "turret1"]);
    await photograph(page, "kinds");
  }));

test("draws entities on a map by two chosen fields, where a click chooses one", () =>
  inspectCommand(TOWNS, root, async (page, call) => {
    await pauseAt(page, call, 40);
    await page.getByRole("tab", { name: "Map" }).click();
    await sees(texts(page, "#map select option:checked"), ["position.x", "position.y"]);
    await sees(texts(page, "#map-caption"), ["30 entities"]);

    // The points span 15 to 90 and 10 to 96, at one scale, within a margin of 20 pixels.
    const canvas = page.locator("#map-canvas");
    const [width, height] = await canvas.evaluate((it) => [it.clientWidth, it.clientHeight]);
    const scale = Math.min((width - 40) / 75, (height - 40) / 86);
    /** @type {(x: number, y: number) => Promise<void>} */
    const clickAt = (x, y) => canvas.click({ position: { x: width / 2 + (x - 52.5) * scale, y: height / 2 + (y - 53) * scale } });
    await clickAt(15, 35);
    await sees(texts(page, "#entity-name"), ["Chester"]);
    await clickAt(55, 78);
    await sees(texts(page, "#entity-name"), ["Oxford"]);
    await photograph(page, "map");

    await page.getByLabel("Down").selectOption("gold");
    await sees(texts(page, "#map-caption"), ["6 entities"]);
    await page.getByRole("searchbox").fill("York");
    await sees(texts(page, "#map-caption"), ["1 entity"]);
    await canvas.click();
    await sees(texts(page, "#entity-name"), ["York"]);
  }));
