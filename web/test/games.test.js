import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { native, open, passFrames, picture, press, printed, stop, withPage } from "./browser.js";

const CHECKSUM = /^tick \d+ checksum [0-9a-f]+$/;
const folder = mkdtempSync(join(tmpdir(), "arcade-"));

after(async () => {
  await stop();
  rmSync(folder, { recursive: true });
});

// The page's own list, so that a new game is tested without being named here.
const games = await withPage(async (page) => {
  await open(page, "headless&ticks=0");
  return page.locator("#games a").evaluateAll((links) => links.map((link) => link.dataset.game ?? ""));
});

test("the page lists the games", () => {
  for (const game of ["tanks", "asteroids", "jump", "swarm", "duel"]) assert(games.includes(game), game);
});

for (const game of games) {
  // A million dots would take minutes on a software renderer.
  const setup = ["seed=7", ...(game === "swarm" ? ["count=30000"] : [])];
  const flags = setup.map((flag) => `--${flag}`);
  const query = [`game=${game}`, ...setup].join("&");

  test(`${game} answers keys`, () =>
    withPage(async (page) => {
      await open(page, `${query}&bot`);
      await press(page, "KeyP");
      await press(page, "F5");
      const paused = await picture(page);
      await passFrames(page, 3);
      assert((await picture(page)) === paused, "the picture moves while paused");

      await press(page, "KeyP", 20);
      await press(page, "KeyP");
      const later = await picture(page);
      assert(later !== paused, "the picture stays the same while running");

      await press(page, "Backspace", 3);
      assert((await picture(page)) !== later, "Backspace changes nothing");

      await press(page, "F9");
      assert((await picture(page)) === paused, "F9 does not bring back what F5 saved");
      assert.equal(await page.locator("#output .error").count(), 0);
    }));

  test(`${game} reaches the native checksum, from the start and from a native save`, () =>
    withPage(async (page) => {
      const expected = native(game, ...flags, "--ticks=600");
      assert.match(expected ?? "", CHECKSUM);
      await open(page, `${query}&headless&ticks=600`);
      assert.equal(await printed(page, CHECKSUM), expected);

      const save = join(folder, `${game}.sav`);
      native(game, ...flags, "--ticks=300", `--save=${save}`);
      await page.locator("#import:enabled").setInputFiles(save);
      await page.locator("#files a").waitFor();
      await open(page, `game=${game}&headless&ticks=300&load=${game}.sav`);
      assert.equal(await printed(page, CHECKSUM), expected);
    }));
}

test("a game played by hand in the browser is saved, downloaded and continued natively", () =>
  withPage(async (page) => {
    await open(page, "game=jump");
    await press(page, "ArrowRight", 10);
    await press(page, "KeyP");
    await press(page, "Period");
    await press(page, "F5");
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#files a")]);
    const dump = join(folder, "dump.json");
    native("jump", `--load=${await download.path()}`, "--ticks=0", `--dump=${dump}`);

    /** @type {{ name: string, components: { transform: { x: number } } }[]} */
    const entities = JSON.parse(readFileSync(dump, "utf8")).entities;
    const player = entities.find(({ name }) => name === "player");
    assert((player?.components.transform.x ?? 0) > 0, "the player did not walk");
  }));

test("a bad address gets an error on the page, as text", () =>
  withPage(async (page) => {
    await page.goto("/?game=<b>pong</b>");
    assert.match((await printed(page, CHECKSUM)) ?? "", /invalid value '<b>pong<\/b>'/);
  }));
