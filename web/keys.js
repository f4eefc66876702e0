// Shares the keyboard between the game and the page. gl.js listens on the canvas alone, and keeps every key there.

/** They save and load wherever the focus is. Left to the browser, F5 would reload the page and lose the game. */
const EVERYWHERE = ["F5", "F9"];

/** @param {HTMLCanvasElement} canvas */
export function routeKeys(canvas) {
  /** The keys that the game believes are down. @type {Set<string>} */
  const held = new Set();
  canvas.addEventListener("keydown", ({ code }) => held.add(code));
  canvas.addEventListener("keyup", ({ code }) => held.delete(code));
  // Their release will go elsewhere.
  canvas.addEventListener("blur", () => {
    for (const code of held) canvas.dispatchEvent(new KeyboardEvent("keyup", { code }));
  });

  /** @param {KeyboardEvent} event */
  const route = (event) => {
    const { code, repeat } = event;
    const plain = !(event.ctrlKey || event.shiftKey || event.altKey || event.metaKey);
    if (code === "Tab") {
      event.stopPropagation();
    } else if (event.target !== canvas && plain && EVERYWHERE.includes(code)) {
      event.preventDefault();
      canvas.focus();
      canvas.dispatchEvent(new KeyboardEvent("keydown", { code, repeat }));
    }
  };
  addEventListener("keydown", route, { capture: true });
  canvas.focus();
}
