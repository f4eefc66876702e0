import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { binary, sees, stop } from "../test/browser.js";
import { card, choose, field, inspect, pauseAt } from "./session.js";

after(stop);

const TANKS = ["tanks", "--headless"];

/**
 * An entity's transform as the game itself dumps it, with no inspector involved.
 * @param {string} name
 * @param {...string} words
 */
function dumped(name, ...words) {
  const scene = execFileSync(binary, [...words, "--headless", "--dump", "-"], { encoding: "utf8", stdio: "pipe" });
  const { entities } = JSON.parse(scene);
  return entities.find((/** @type {{ name?: string }} */ entity) => entity.name === name).components.transform;
}

test("finds the ship, edits it, scrubs back 100 ticks and is told what moved it", () =>
  inspect(["asteroids", "--headless"], async (page, call) => {
    await pauseAt(page, call, 160);
    await choose(page, "ship");
    const x = field(page, "transform", "x");
    const shown = async () => Number(await x.inputValue());
    await sees(shown, dumped("ship", "asteroids", "--ticks=160").x);

    await x.fill("123.5");
    await x.press("Enter");
    await sees(async () => (await call("GET status")).edits, 1);
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download save" }).click();
    const save = `--load=${await (await download).path()}`;
    assert.equal(dumped("ship", "asteroids", save, "--ticks=0").x, 123.5);

    // The game goes on from the edit, just as it does from that save.
    await page.getByRole("button", { name: "Play" }).click();
    await pauseAt(page, call, 170);
    await sees(shown, dumped("ship", "asteroids", save, "--ticks=10").x);

    await page.keyboard.press("t");
    for (let tick = 0; tick < 100; tick++) await page.keyboard.press("ArrowLeft");
    await sees(async () => (await call("GET status")).tick, 70);
    const [before, old] = [69, 70].map((ticks) => dumped("ship", "asteroids", `--ticks=${ticks}`));
    await sees(shown, old.x);

    assert.notEqual(before.y, old.y);
    await card(page, "transform").getByRole("button", { name: "Who wrote this?" }).click();
    const movement = card(page, "transform").locator(".writer", { has: page.getByText("movement", { exact: true }) });
    await movement.getByText(`${before.y} → ${old.y}`).waitFor();
    await card(page, "transform").getByText("In tick 70, changed by").waitFor();
  }));

test("names and values that hold markup are shown as text", () =>
  inspect(TANKS, async (page, call) => {
    const name = `<img id="planted" src="icon.svg" onerror="document.title='run'"><b>&amp;</b>`;
    await pauseAt(page, call, 3);
    const { id } = await call("GET entities/tank0");
    await call("POST entities/bullet0/components/child_of", id);
    await call(`PUT entities/${id}/components/name`, name);

    await choose(page, name);
    await sees(() => page.locator("#tree .name").allTextContents(), [name]);
    await sees(async () => JSON.parse(await field(page, "name", "value").inputValue()), name);
    await page.locator("#changes-list").getByRole("button", { name, exact: true }).waitFor();
    await card(page, "transform").getByTitle("Plot y").click();
    await page.locator("#legend").getByText(`${name} transform.y`).waitFor();
    await field(page, "transform", "x").fill("<i>far</i>");
    await page.keyboard.press("Enter");
    await card(page, "transform").getByRole("alert").getByText("<i>far</i>").waitFor();
    assert.equal(await page.locator("#planted, b, i").count(), 0);
    await choose(page, "bullet0");
    await sees(() => page.locator("#entity-parent").textContent(), `child of ${name}`);
    assert.equal(await page.locator("#planted, b, i").count(), 0);
  }));

test("a bad edit is refused beside its field, and changes nothing", () =>
  inspect(TANKS, async (page, call) => {
    await pauseAt(page, call, 3);
    await choose(page, "tank1");
    const [before, input] = [await call("GET entities/tank1"), field(page, "turret", "reload_time")];
    const shown = await input.inputValue();
    await input.fill("soon");
    await input.press("Enter");
    await sees(() => input.getAttribute("aria-invalid"), "true");
    const reason = page.locator(`#${await input.getAttribute("aria-describedby")}`);
    assert.match((await reason.textContent()) ?? "", /turret\.reload_time.*soon/);
    assert.deepEqual(await call("GET entities/tank1"), before);

    await input.press("Escape");
    assert.equal(await input.inputValue(), shown);
    assert.equal(await reason.isVisible(), false);
  }));

test("what is being typed outlasts the running game's updates", () =>
  inspect(TANKS, async (page, call) => {
    await choose(page, "tank0");
    await field(page, "transform", "y").focus();
    for (const key of "-900000") {
      await page.keyboard.press(key);
      const tick = await page.locator("#tick").inputValue();
      await sees(async () => (await page.locator("#tick").inputValue()) === tick, false);
    }
    assert.equal(await field(page, "transform", "y").inputValue(), "-900000");
    await page.keyboard.press("Enter");
    await sees(async () => (await call("GET entities/tank0/components/transform?field=/y")) < -800_000, true);
  }));

test("components are disabled, removed and added, and an entity is despawned", () =>
  inspect(TANKS, async (page, call) => {
    await pauseAt(page, call, 3);
    await choose(page, "tank2");
    const motion = async () =>
      (await call("GET entities/tank2")).components.find((/** @type {any} */ item) => item.name === "motion");
    await page.getByLabel("motion is enabled").click();
    await sees(async () => (await motion()).enabled, false);
    await page.getByLabel("Remove motion").click();
    await card(page, "motion").waitFor({ state: "detached" });
    await page.getByLabel("Component to add").selectOption("motion");
    await page.getByLabel("Value of the new component").fill('{"dx": 2}');
    await page.keyboard.press("Enter");
    await sees(async () => (await motion())?.value, { dx: 2, dy: 0 });

    await page.getByRole("button", { name: "Despawn", exact: true }).click();
    await page.getByText("has been despawned").waitFor();
    await page.getByRole("button", { name: "One tick back" }).click();
    await card(page, "turret").waitFor();
  }));

test("the tree is paged, filtered and walked by keyboard", () =>
  inspect([...TANKS, "--count=120"], async (page, call) => {
    await call("POST entities/tank0/components/child_of", (await call("GET entities/bullet0")).id);
    const [range, chosen] = ["#page-range", "#entity-name"].map((id) => () => page.locator(id).textContent());
    await sees(range, "1–100 of 239");
    for (const key of ["/", "ArrowDown"]) await page.keyboard.press(key);
    await sees(chosen, "bullet0");
    await page.keyboard.press("ArrowRight");
    await page.getByRole("treeitem", { level: 2 }).waitFor();
    await page.keyboard.press("ArrowDown");
    await sees(chosen, "tank0");
    await page.keyboard.press("ArrowLeft");
    await sees(chosen, "bullet0");
    await page.keyboard.press("PageDown");
    await sees(range, "101–200 of 239");
    await page.keyboard.press("PageDown");
    await sees(range, "201–239 of 239");
    await page.getByLabel("Filter by component").selectOption("turret");
    await sees(range, "1–100 of 120");
  }));

test("keys pause and step, and the panels show changes, resources, systems and memory", () =>
  inspect(TANKS, async (page, call, end) => {
    await page.getByRole("status").getByText("running").waitFor();
    await page.keyboard.press("p");
    await page.getByRole("status").getByText("paused").waitFor();
    const { tick } = await call("GET status");
    await page.keyboard.press(".");
    await sees(() => page.locator("#tick").inputValue(), String(tick + 1));

    await page.getByLabel("From").fill("0");
    await page.getByLabel("to", { exact: true }).fill(String(tick + 1));
    const { y } = dumped("tank3", "tanks", `--ticks=${tick + 1}`);
    await page.locator(".change", { hasText: "tank3" }).getByText(`0 → ${y}`).last().waitFor();

    await page.getByRole("tab", { name: "Resources" }).click();
    const exact = await (await page.request.get(new URL("api/v1/resources/rng", page.url()).href)).text();
    assert(!Number.isSafeInteger(Number(exact)));
    await sees(() => field(page, "rng", "value").inputValue(), exact);
    await page.keyboard.press("3");
    await sees(() => page.locator("#systems td code").allTextContents(), ["drive", "turret", "movement"]);
    await page.keyboard.press("4");
    await page.getByRole("row", { name: /^motion, transform 4 \d+ B$/ }).waitFor();

    end();
    await page.getByRole("status").getByText("disconnected").waitFor();
  }));

test("a client is told of a wrong token, a foreign origin and an oversized body", () =>
  inspect(TANKS, async (page, call) => {
    const route = new URL("api/v1/entities/tank0/components/name", page.url()).href;
    /** @type {(url: string, body: string, headers?: Record<string, string>) => Promise<number>} */
    const put = async (url, body, headers) => (await fetch(url, { method: "PUT", body, headers })).status;
    assert.equal(await put(route.replace(/[0-9a-f]{32}/, "0".repeat(32)), '"a"'), 403);
    assert.equal(await put(route, '"a"', { origin: "http://other.example" }), 403);
    assert.equal(await put(route, JSON.stringify("a".repeat(4 << 20))), 413);
    assert.equal((await call("GET entities/tank0")).name, "tank0");
  }));
