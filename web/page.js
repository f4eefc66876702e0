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
 * A heading or a note among a game's keys. A page has no command line, so a flag in it becomes a button.
 * @param {string} text
 * @param {Game} game
 */
function remark(text, game) {
  const parts = text.split(/--count (\d+)/).map((part, at) => {
    if (at % 2 === 0) return part;
    const button = element("button", `count=${part}`);
    button.onclick = () => location.assign(`?game=${game.name}&count=${part}`);
    return button;
  });
  const line = element("dt", ...parts);
  line.className = "remark";
  return line;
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
    const keys = game.keys.flatMap(([key, action]) =>
      key ? [element("dt", element("kbd", key)), element("dd", action)] : [remark(action, game)],
    );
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
  // The first line of an error says the most.
  output.scrollTop = kind === "error" ? line.offsetTop : output.scrollHeight;
  if (kind === "error") output.scrollIntoView({ block: "nearest" });
}
