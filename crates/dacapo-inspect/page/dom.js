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
 * @returns {(items: T[]) => void}
 */
export function keyedList(parent, keyOf, create) {
  /** @type {Map<string, ReturnType<typeof create>>} */
  let views = new Map();
  return (items) => {
    const old = views;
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
  };
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} prompt
 * @param {string[]} names
 */
export function setOptions(select, prompt, names) {
  setChildren(select, [new Option(prompt, ""), ...names.map((name) => new Option(name, name))]);
}

/** @param {number} number */
export function count(number) {
  return number.toLocaleString("en");
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
