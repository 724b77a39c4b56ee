// Builds the page. Strings only ever become text nodes, so nothing stored can become markup.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {string} selector */
export function find(selector) {
  const found = document.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @param {{title: Child, numeric?: boolean}[]} columns
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  /** @type {(tag: "th" | "td", cells: Child[]) => HTMLElement} */
  const line = (tag, cells) =>
    element("tr", "", ...cells.map((cell, i) => element(tag, columns[i].numeric ? "number" : "", cell)));
  const titles = columns.map((column) => column.title);
  return element(
    "table",
    "",
    element("thead", "", line("th", titles)),
    element("tbody", "", ...rows.map((row) => line("td", row))),
  );
}

/** @param {unknown} error */
export function messageOf(error) {
  if (error instanceof TypeError) return "This node does not answer.";
  return error instanceof Error ? error.message : String(error);
}
