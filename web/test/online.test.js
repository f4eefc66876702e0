import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { binary, open, printed, sees, stop, withPage } from "./browser.js";

const CHECKSUM = /^tick \d+ checksum [0-9a-f]+$/;
/** Long enough for all that happens, on a slow machine. */
const TICKS = Number(process.env.ARCADE_ONLINE_TICKS ?? 1200);

/** @type {import("node:child_process").ChildProcess[]} */
const children = [];

after(async () => {
  for (const child of children) child.kill("SIGKILL");
  await stop();
});

/**
 * Starts a native Duel with no window.
 * @param {...string} words
 */
function duel(...words) {
  const child = spawn(binary, ["duel", "--headless", "--room=our room", `--ticks=${TICKS}`, ...words]);
  children.push(child);
  let [output, notes] = ["", ""];
  child.stdout.on("data", (text) => (output += text));
  child.stderr.on("data", (text) => (notes += text));
  const closed = once(child, "close");
  return {
    child,
    /**
     * Waits for a note, and returns what the pattern's group matched.
     * @param {RegExp} pattern
     */
    async says(pattern) {
      await sees(async () => pattern.test(notes) || notes, true);
      return notes.match(pattern)?.[1] ?? "";
    },
    async lastLine() {
      assert.deepEqual(await closed, [0, null], notes);
      assert.doesNotMatch(notes, /desync/);
      return output.trimEnd().split("\n").at(-1);
    },
  };
}

test("two processes and a page play Duel, one of each comes back, and all end with one checksum", () =>
  withPage(async (page) => {
    // The first load of the page is the slow one, so it comes before the match.
    await open(page, "game=duel");
    const host = duel("--host=127.0.0.1:0", "--seed=7");
    const join = `--join=${await host.says(/--join (\S+)/)}`;
    const guest = duel(join);
    const token = await guest.says(/--token (\S+)/);
    await open(page, `${await host.says(/with: \?(\S+)/)}&headless&ticks=${TICKS}`);
    await host.says(/player 2 has joined/);

    guest.child.kill("SIGKILL");
    await page.reload();
    assert.equal(await printed(page, /you are/), "you are player 2");
    await host.says(/player 1 has left/);
    const returned = duel(join, `--token=${token}`);
    await host.says(/player 1 has left[^]*player 1 has joined/);

    const last = await printed(page, CHECKSUM);
    assert.match(last ?? "", new RegExp(`^tick ${TICKS} checksum`));
    assert.deepEqual([await host.lastLine(), await returned.lastLine()], [last, last]);
    assert.equal(await page.locator("#output", { hasText: "desync" }).count(), 0);
  }));

test("a link with a wrong password, or to no address, gets an error on the page", () =>
  withPage(async (page) => {
    const host = duel("--host=127.0.0.1:0", "--password=sesame");
    await host.says(/player 0 has joined/);
    const link = await host.says(/with: \?(\S+)/);
    await page.goto(`/?${link}&password=guess`);
    assert.match((await printed(page, CHECKSUM)) ?? "", /the password is wrong/);
    await page.goto("/?game=duel&join=<b>:port");
    assert.match((await printed(page, CHECKSUM)) ?? "", /cannot reach the relay: ws:\/\/<b>:port/);
  }));
