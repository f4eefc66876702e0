// Everything that the page shows around the canvas.

/** @typedef {{ name: string, title: string, about: string, keys: [string, string][] }} Game */

const LINES_KEPT = 200;

/** @param {string} id */
export function part(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(Node | string)} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * @param {Game[]} games
 * @param {string} current
 */
export function listGames(games, current) {
  for (const game of games) {
    const link = element("a", game.title);
    link.href = `?game=${game.name}`;
    link.dataset.game = game.name;
    if (game.name === current) link.ariaCurrent = "page";
    const keys = game.keys.flatMap(([key, action]) => [
      element("dt", element("kbd", key)),
      element("dd", action),
    ]);
    part("games").append(element("h2", link), element("p", game.about), element("dl", ...keys));
  }
}

/** @param {Map<string, Uint8Array<ArrayBuffer>>} files */
export function listFiles(files) {
  const list = part("files");
  for (const link of list.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  list.replaceChildren();
  for (const [name, bytes] of files) {
    const link = element("a", name);
    link.href = URL.createObjectURL(new Blob([bytes]));
    link.download = name;
    list.append(element("li", link, ` (${Math.ceil(bytes.length / 1024)} KiB)`));
  }
}

/**
 * @param {string} text
 * @param {"line" | "error"} kind
 */
export function show(text, kind) {
  const output = part("output");
  const line = element("div", text);
  line.className = kind;
  output.append(line);
  if (output.childElementCount > LINES_KEPT) output.firstElementChild?.remove();
  output.scrollTop = output.scrollHeight;
}
