// Games with no window, which compare their own checksum with the one that `cargo test` holds the native build to.
// scripts/build-pinned.sh lists and builds them.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { after, test } from "node:test";
import { dist, stop, withPage } from "./browser.js";

after(stop);

const games = readdirSync(dist).filter((name) => name.endsWith(".pinned.wasm"));

test("the games with pinned checksums were built", () => assert.notEqual(games.length, 0));

for (const game of games) {
  test(`${game} ends with the native checksum`, () =>
    withPage(async (page) => {
      // A blank page that names an icon, so that the browser asks the server for none.
      const body = '<link rel="icon" href="data:,">';
      await page.route("/blank", (route) => route.fulfill({ contentType: "text/html", body }));
      await page.goto("/blank");
      const status = await page.evaluate(async (name) => {
        const { instance } = await WebAssembly.instantiateStreaming(fetch(`/${name}`));
        return /** @type {(count: number, words: number) => number} */ (instance.exports.main)(0, 0);
      }, game);
      assert.equal(status, 0);
    }));
}
