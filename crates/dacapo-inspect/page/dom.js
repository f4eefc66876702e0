// Building the page. Strings only ever become text nodes, so a name is never read as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * An element of index.html.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} id
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function find(tag, id) {
  const element = document.querySelector(`${tag}#${id}`);
  if (!element) throw new Error(`the page has no ${tag}#${id}`);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/** @param {string} outline */
export function icon(outline) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

/**
 * Leaves equal text alone, so that a selection survives and a screen reader does not repeat it.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Replaces the children only if they would differ, for the same reasons.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function setChildren(parent, children) {
  const old = parent.childNodes;
  const same = old.length === children.length && children.every((child, at) => child.isEqualNode(old[at]));
  if (!same) parent.replaceChildren(...children);
}

/**
 * Returns a function that shows a list in `parent`. An item keeps its element for as long as its key is listed,
 * so focus and half-typed edits outlast every refresh.
 * @template T
 * @param {Element} parent
 * @param {(item: T) => string} keyOf
 * @param {(item: T) => { element: Element, update: (item: T) => void }} create
 * @param {HTMLElement} [refuge] If given, an item that leaves with the focus passes it to the item in its place, or
 * to this if none is left.
 * @returns {(items: T[]) => void}
 */
export function keyedList(parent, keyOf, create, refuge) {
  /** @type {Map<string, ReturnType<typeof create>>} */
  let views = new Map();
  return (items) => {
    const old = views;
    const focused = [...parent.children].findIndex((element) => element.contains(document.activeElement));
    views = new Map();
    for (const item of items) {
      const view = old.get(keyOf(item)) ?? create(item);
      view.update(item);
      views.set(keyOf(item), view);
    }
    for (const [key, view] of old) if (!views.has(key)) view.element.remove();
    let next = parent.firstElementChild;
    for (const { element } of views.values()) {
      if (element === next) next = element.nextElementSibling;
      else parent.insertBefore(element, next);
    }
    if (refuge && focused >= 0 && !parent.contains(document.activeElement)) {
      passFocus(parent.children[focused] ?? parent.lastElementChild ?? refuge);
    }
  };
}

/**
 * Lets the keyboard go on from an element, which need not be a control, and scrolls nothing.
 * @param {Element} heir
 */
export function passFocus(heir) {
  if (!(heir instanceof HTMLElement)) return;
  if (heir.tabIndex < 0) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}

/** Whether the click that began the current run of clicks removed something. */
let removing = false;

/**
 * For a button that goes away with what it removes. The rest of a double click is dropped, since it would land on
 * whatever has moved into that place.
 * @param {HTMLButtonElement} button
 * @param {() => unknown} remove
 */
export function onRemovingClick(button, remove) {
  button.onclick = () => {
    removing = true;
    remove();
  };
  return button;
}

/** @param {MouseEvent} event */
function dropRepeat(event) {
  removing &&= event.detail > 1;
  if (!removing) return;
  event.preventDefault();
  event.stopPropagation();
}

for (const type of /** @type {const} */ (["mousedown", "click"])) addEventListener(type, dropRepeat, { capture: true });

/**
 * @param {HTMLSelectElement} select
 * @param {string} prompt
 * @param {string[]} names
 */
export function setOptions(select, prompt, names) {
  setChildren(select, [new Option(prompt, ""), ...names.map((name) => new Option(name, name))]);
}

/**
 * Returns a function that shows a row of switches, each with a count.
 * @param {HTMLElement} parent
 * @param {(key: string) => void} toggle
 */
export function kindList(parent, toggle) {
  /** @typedef {{ key: string, name: string, amount: string, on: boolean }} Kind */
  return keyedList(
    parent,
    (/** @type {Kind} */ kind) => kind.key,
    ({ key, name }) => {
      const figure = make("span", { className: "muted" });
      const element = make("button", { onclick: () => toggle(key) }, `${name} `, figure);
      /** @param {Kind} kind */
      const update = ({ amount, on }) => {
        setText(figure, amount);
        element.ariaPressed = String(on);
      };
      return { element, update };
    },
    parent,
  );
}

/** @param {number} number */
export function count(number) {
  return number.toLocaleString("en");
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
